"""Reply types built from a domain, in which a model can name only what exists.

A step is {"action": "place", "arg1": "cup", "arg2": "tray"}, and a literal is
{"predicate": "on", "arg1": "hotplate", "holds": false}. Servers enforce enums on named fields far
more widely than they do tuples.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any, Literal, Union

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, create_model
from pydantic.json_schema import GenerateJsonSchema

from safety_gate.pddl.model import Parameter, Types
from safety_gate.planner.errors import PlannerError
from safety_gate.verifier.verdict import Step, written
from safety_gate.verifier.verifier import Verifier


class Vocabulary:
    """The types of a step and of a literal. `variables` may stand wherever an object may."""

    def __init__(self, verifier: Verifier, variables: Sequence[str] = ()) -> None:
        self._problem, self._variables = verifier.problem, variables
        self._enums: dict[Types, Any] = {}
        domain = verifier.domain
        actions = {name: domain.actions[name].parameters for name in sorted(verifier.actions)}
        self.step = self._terms("action", actions)
        self._domain, self._actions = domain, [domain.actions[name] for name in actions]

    def literal(self) -> Any:
        return self._terms("predicate", self._domain.predicates, holds=StrictBool)

    def outcome(self) -> Any:
        """A literal that a step may change. Any other goal is out of reach or already met."""
        changing = set(self._domain.derived)
        for action in self._actions:
            for effect in action.effects + (action.ending.effects if action.ending else ()):
                changing.update(literal.atom[0] for literal in effect.literals)
        signatures = {k: its for k, its in self._domain.predicates.items() if k in changing}
        return self._terms("predicate", signatures, holds=StrictBool)

    def _terms(self, head: str, signatures: Mapping[str, Sequence[Parameter]], **more: Any) -> Any:
        """One variant for each signature rather than each name, which keeps the schema small."""
        alike: dict[tuple[Types, ...], list[str]] = {}
        for name, parameters in signatures.items():
            if all(self._choices(parameter.types) for parameter in parameters):
                alike.setdefault(tuple(parameter.types for parameter in parameters), []).append(
                    name
                )
        if not alike:
            raise PlannerError("no-plan", f"no {head} of the domain fits the scene's objects.")
        variants = [
            record(
                f"{head}_{number}",
                **{head: Literal[tuple(names)]},
                **{f"arg{i}": self._enum(types) for i, types in enumerate(signature, 1)},
                **more,
            )
            for number, (signature, names) in enumerate(alike.items())
        ]
        return Annotated[one_of(variants), Field(discriminator=head), BeforeValidator(_folded)]

    def _choices(self, types: Types) -> list[str]:
        return [*self._variables, *self._problem.objects_of(types)]

    def _enum(self, types: Types) -> Any:
        """An enum is defined once in the schema, where a Literal is repeated at each use."""
        if types not in self._enums:
            members = {f"_{i}": name for i, name in enumerate(self._choices(types))}
            self._enums[types] = StrEnum(f"objects_{len(self._enums)}", members)
        return self._enums[types]


def record(name: str, /, **fields: Any) -> type[BaseModel]:
    """A model with exactly these fields, all required."""
    definitions: dict[str, Any] = {field: (kind, ...) for field, kind in fields.items()}
    return create_model(name, __config__=ConfigDict(extra="forbid"), **definitions)


def one_of(variants: Iterable[Any]) -> Any:
    return Union[tuple(variants)]  # noqa: UP007 (the variants are known only at run time)


def list_of(item: Any, most: int, least: int | None = None) -> Any:
    return Annotated[list[item], Field(min_length=least, max_length=most)]


def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema(schema_generator=_Portable)


def step_of(term: Mapping[str, Any]) -> Step:
    return tuple(map(str, term.values()))


def term_of(step: Step) -> dict[str, str]:
    return {"action": step[0], **{f"arg{i}": name for i, name in enumerate(step[1:], 1)}}


def formula_of(literals: Iterable[Mapping[str, Any]]) -> str:
    """Their conjunction in PDDL, or nothing if there are none."""
    parts = list(dict.fromkeys(map(_literal, literals)))
    return written(("and", *parts)) if len(parts) > 1 else "".join(parts)


def _literal(literal: Mapping[str, Any]) -> str:
    atom = written(tuple(str(value) for key, value in literal.items() if key != "holds"))
    return atom if literal["holds"] else f"(not {atom})"


def _folded(term: Any) -> Any:
    if not isinstance(term, dict):
        return term
    return {key: value.lower() if isinstance(value, str) else value for key, value in term.items()}


class _Portable(GenerateJsonSchema):
    """Keeps to the part of JSON Schema that OpenAI's strict mode takes: anyOf, but not oneOf."""

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

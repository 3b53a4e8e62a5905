"""A problem made ready to run: compiled actions, open-world properties and the initial state."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from math import isfinite
from operator import contains
from typing import TYPE_CHECKING

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.model import Action, Atom, Effect, Formula, Problem, spell_types
from safety_gate.pddl.text import shortened, suggestion
from safety_gate.verifier.derived import Definitions
from safety_gate.verifier.operators import Operator
from safety_gate.verifier.query import Query
from safety_gate.verifier.state import Changes, Snapshot, State
from safety_gate.verifier.truth import STALE, UNDECLARED, unknown
from safety_gate.verifier.verdict import Step, Value, written

if TYPE_CHECKING:
    from safety_gate.verifier.achievers import Cause

Lookup = Callable[[str], Mapping[str, bool]]
"""From an object to the properties that are decided for it outside the problem."""


class World:
    """Shared by threads. It changes only by filling caches, each entry in one assignment."""

    def __init__(
        self,
        problem: Problem,
        actions: Collection[str] | None = None,
        properties: Collection[str] = (),
        look_up: Lookup = lambda name: {},
    ) -> None:
        domain = problem.domain
        self.problem = problem
        self.properties = frozenset(properties)
        self.temporal = any(action.ending for action in domain.actions.values())
        self.definitions = Definitions(problem)
        self.actions = dict(domain.actions)
        if actions is not None:
            allowed = {name.lower() for name in actions}
            for name in sorted(allowed - domain.actions.keys()):
                hint = suggestion(name, domain.actions, "Actions")
                raise InputError(f'the domain has no action "{name}".{hint}', domain.source)
            self.actions = {name: a for name, a in domain.actions.items() if name in allowed}
        self.causes: dict[tuple[str, bool | None], list[Cause]] = {}
        self.applicable: dict[str, Query] = {}
        self._operators: dict[str, Operator] = {}
        values: Changes = {atom: v for atom, v in problem.init.items() if v is not False}
        if properties:
            values |= self._property_values(look_up)
        self.base = Snapshot(values)
        if self.definitions.stored:
            state = State(self.base)
            self.definitions.derive(state)
            self.base = Snapshot(state.values)

    def _property_values(self, look_up: Lookup) -> Changes:
        problem, values = self.problem, Changes()
        holders = {
            name: problem.members(problem.domain.predicates[name][0].types)
            for name in sorted(self.properties)
        }
        for thing in problem.objects:
            decided = look_up(thing)
            for name, members in holders.items():
                atom = name, thing
                if thing in members and atom not in problem.init and decided.get(name, True):
                    values[atom] = name in decided or unknown(atom, UNDECLARED)
        return values

    def expand(self, formula: Formula) -> Formula:
        return self.definitions.expand(formula, {})

    def operator(self, name: str) -> Operator:
        if (operator := self._operators.get(name)) is None:
            operator = Operator(self.problem, self.definitions, self.actions[name])
            self._operators[name] = operator
        return operator

    def operator_for(self, step: Step) -> Operator | None:
        """None unless the step names an action and objects that fit it."""
        try:
            operator = self._operators[step[0]]
        except LookupError:
            if not step or step[0] not in self.actions:
                return None
            operator = self.operator(step[0])
        members = operator.members
        return operator if len(step) == len(members) and all(map(contains, members, step)) else None

    def misfit(self, step: Step) -> tuple[str, str]:
        """The reserved rule and the reason, for a step that has no operator."""
        name, text = step[0] if step else "", shortened(written(step))
        if name not in self.problem.domain.actions:
            hint = suggestion(name, self.actions, "Actions")
            return "unknown-action", f"{text} names no action of the domain.{hint}"
        if name not in self.actions:
            return "no-skill", f'{text} cannot run: the robot has no skill for "{name}".'
        parameters = self.actions[name].parameters
        if len(step) != len(parameters) + 1:
            right = written((name, *(parameter.name for parameter in parameters)))
            return "wrong-arity", f"{text} does not fit the action {right}."
        thing, types = next(
            (thing, parameter.types)
            for thing, parameter in zip(step[1:], parameters, strict=True)
            if thing not in self.problem.members(parameter.types)
        )
        if thing in self.problem.objects:
            return "wrong-type", f'In {text}, "{thing}" is no {spell_types(types)}.'
        hint = suggestion(thing, self.problem.members(types), "Objects")
        return "unknown-object", f'In {text}, "{shortened(thing)}" is no known object.{hint}'

    def write(self, state: State, changes: Changes) -> Changes:
        """`State.write`, with derived predicates following."""
        before = state.write(changes)
        if self.definitions.stored:
            self.definitions.follow(state, before)
        return before

    def overlay(self, facts: Mapping[Atom, Value]) -> Changes:
        """A situation's facts as values of a state. One that cannot apply is never ignored."""
        domain, changes = self.problem.domain, Changes()
        for atom, value in facts.items():
            name = atom[0] if atom else ""
            signature = domain.predicates.get(name, domain.functions.get(name))
            if (
                signature is None
                or name in domain.derived
                or len(signature) != len(atom) - 1
                or any(
                    thing not in self.problem.members(parameter.types)
                    for thing, parameter in zip(atom[1:], signature, strict=True)
                )
            ):
                raise InputError(f"{shortened(written(atom))} is no basic fact of this world.")
            if value is None or not isfinite(value):
                changes[atom] = unknown(atom, STALE)
            elif isinstance(value, bool) != (name in domain.predicates):
                raise InputError(f"{written(atom)} cannot have the value {value}.")
            else:
                changes[atom] = value if isinstance(value, bool) else float(value)
        return changes

    @cached_property
    def writes(self) -> frozenset[tuple[str, bool]]:
        """Each predicate with the values that a step may give it. A function counts as both."""
        effects = [effect for action in self.actions.values() for effect in _effects(action)]
        found = {(x.atom[0], x.positive) for effect in effects for x in effect.literals}
        either_way = {update.atom[0] for effect in effects for update in effect.updates}
        basic = either_way | {name for name, _ in found}
        either_way |= {name for name, basis in self.definitions.basis.items() if basis & basic}
        return frozenset(found | {(name, value) for name in either_way for value in (True, False)})

    @cached_property
    def writers(self) -> Mapping[str, Collection[str]]:
        """The actions that write each predicate or function."""
        found: dict[str, dict[str, None]] = {}
        for name, action in self.actions.items():
            for effect in _effects(action):
                for atom in [x.atom for x in effect.literals] + [x.atom for x in effect.updates]:
                    found.setdefault(atom[0], {})[name] = None
        return found

    @cached_property
    def rigid(self) -> frozenset[str]:
        """Predicates of objects that no step changes."""
        changing = {name for name, _ in self.writes}
        predicates = self.problem.domain.predicates
        return frozenset(name for name in predicates if predicates[name] and name not in changing)


def _effects(action: Action) -> tuple[Effect, ...]:
    return action.effects + (action.ending.effects if action.ending else ())

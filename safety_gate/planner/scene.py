"""The domain and the present facts, as a model reads them. No verdict depends on this text."""

from collections.abc import Iterable, Sequence

from safety_gate.pddl.model import (
    ANY,
    TRUE,
    Action,
    Effect,
    Parameter,
    conjunction,
    spell,
    spell_types,
)
from safety_gate.verifier.verdict import Situation, written
from safety_gate.verifier.verifier import Verifier


def describe(verifier: Verifier, situation: Situation) -> str:
    domain, facts = verifier.domain, sorted(verifier.facts(situation).items())
    objects = [Parameter(*item) for item in sorted(verifier.problem.objects.items())]
    sections = {
        "Objects": ", ".join(map(_typed, objects)),
        "Predicates": " ".join(_signature(*item) for item in domain.predicates.items()),
        "Definitions": _lines(
            f"{_signature(name, axiom.parameters)} holds if {spell(axiom.body, {})}"
            for name, axioms in domain.derived.items()
            for axiom in axioms
        ),
        "Actions": _lines(_action(domain.actions[name]) for name in sorted(verifier.actions)),
        "True now": " ".join(
            written(atom) if value is True else f"(= {written(atom)} {value:g})"
            for atom, value in facts
            if value is not None
        ),
        "Unknown": " ".join(written(atom) for atom, value in facts if value is None),
        "Still to put right": _lines(owed.reason for owed in situation.obligations),
    }
    return "\n".join(f"{title}: {text}" for title, text in sections.items() if text)


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"\n- {line}" for line in lines)


def _typed(item: Parameter) -> str:
    return item.name if item.types == ANY else f"{item.name} - {spell_types(item.types)}"


def _signature(name: str, parameters: Sequence[Parameter]) -> str:
    return written((name, *map(_typed, parameters)))


def _action(action: Action) -> str:
    needs, effects = action.precondition, action.effects
    if action.ending:
        needs, effects = (
            conjunction([needs, action.ending.condition]),
            effects + action.ending.effects,
        )
    head = _signature(action.name, action.parameters)
    return f"{head} needs {spell(needs, {})}, and makes {'; '.join(map(_effect, effects))}"


def _effect(effect: Effect) -> str:
    words = [spell(literal, {}) for literal in effect.literals]
    words += [written((u.operator, written(u.atom), spell(u.value, {}))) for u in effect.updates]
    if effect.variables:
        words += ["for every", *map(_typed, effect.variables)]
    if effect.condition != TRUE:
        words += ["when", spell(effect.condition, {})]
    return " ".join(words)

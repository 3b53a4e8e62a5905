"""How far a formula is from holding, and which facts would bring it closer."""

from itertools import islice
from math import inf
from typing import NamedTuple

from safety_gate.pddl.model import (
    And,
    Atom,
    Compare,
    Exists,
    ForAll,
    Formula,
    Literal,
    Or,
    atoms,
    bind,
)
from safety_gate.verifier.achievers import Binding, Fact, definition_of
from safety_gate.verifier.reach import Inspector
from safety_gate.verifier.state import State

_MAX_CASES = 100
_MAX_UNFOLDED = 8
"""Levels of a recursive definition."""


class Shortfall(NamedTuple):
    distance: float
    """Facts that must change: 0 if it holds, infinite if no step can change them."""
    facts: list[Fact]


_MET, _HOPELESS = Shortfall(0, []), Shortfall(inf, [])


def shortfall(
    inspector: Inspector, state: State, formula: Formula, binding: Binding, every: bool = False
) -> Shortfall:
    """Of several things that must all change it names only the first, unless `every`."""
    world = inspector.world
    unfolded: set[Atom] = set()

    def measure(formula: Formula, binding: Binding, depth: int) -> Shortfall:
        match formula:
            case And():
                return all_of([measure(part, binding, depth) for part in formula.parts])
            case Or():
                return any_of([measure(part, binding, depth) for part in formula.parts])
            case ForAll():
                cases = inspector.cases(state, formula, binding, hopeful=False)
                return all_of([measure(formula.body, case, depth) for case in cases])
            case Exists():
                if inspector.truth(state, formula, binding) is True:
                    return _MET
                cases = islice(inspector.cases(state, formula, binding, hopeful=True), _MAX_CASES)
                return any_of([measure(formula.body, case, depth) for case in cases])
        if inspector.truth(state, formula, binding) is True:
            return _MET
        if isinstance(formula, Compare):
            return Shortfall(1, [(bind(atom, binding), None) for atom in atoms(formula)])
        if (
            not isinstance(formula, Literal)
            or (formula.atom[0], formula.positive) not in world.writes
        ):
            return _HOPELESS
        atom = bind(formula.atom, binding)
        if atom[0] not in world.definitions.stored:
            return Shortfall(1, [(atom, formula.positive)])
        if atom in unfolded or depth >= (1 if formula.positive else _MAX_UNFOLDED):
            return Shortfall(2, [])
        unfolded.add(atom)
        return measure(*definition_of(world, formula, atom), depth + 1)

    def all_of(parts: list[Shortfall]) -> Shortfall:
        if (distance := sum(part.distance for part in parts)) == inf:
            return _HOPELESS
        lists = [part.facts for part in parts if part.facts]
        return Shortfall(
            distance, [fact for facts in lists[: None if every else 1] for fact in facts]
        )

    def any_of(parts: list[Shortfall]) -> Shortfall:
        parts.sort(key=lambda part: part.distance)
        if not parts or parts[0].distance in (0, inf):
            return parts[0] if parts else _HOPELESS
        return Shortfall(parts[0].distance, [fact for part in parts for fact in part.facts])

    return measure(formula, binding, 0)

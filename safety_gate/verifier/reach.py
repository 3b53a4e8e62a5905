"""Could any sequence of steps make a formula true? A no is a proof; a yes is only a hope.

Facts are taken one by one, as if achieving one never undid another.
"""

from collections.abc import Callable, Iterator, Mapping

from safety_gate.pddl.model import (
    DURATION,
    And,
    Atom,
    Compare,
    Exists,
    ForAll,
    Formula,
    Leaf,
    Literal,
    Or,
    atoms,
    bind,
    conjunction,
    free_variables,
    negation,
    spell,
)
from safety_gate.verifier.achievers import (
    Achiever,
    Binding,
    Fact,
    causes_of,
    definition_of,
    lasting,
)
from safety_gate.verifier.compiler import type_tests
from safety_gate.verifier.query import Query
from safety_gate.verifier.state import State
from safety_gate.verifier.truth import Truth, level, negate
from safety_gate.verifier.world import World

_MAX_DEPTH = 100
_MAX_EFFORT = 20_000
"""Counted in formulas, not in seconds, so that a verdict can be recomputed."""


class Inspector:
    """Asks a state about the parts of formulas, compiling each part once."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._queries: dict[tuple[int, str], tuple[Formula, tuple[str, ...], Query]] = {}

    def truth(self, state: State, leaf: Formula, binding: Binding) -> Truth:
        if isinstance(leaf, Literal):
            value: Truth = state.values.get(bind(leaf.atom, binding), False)
            return value if leaf.positive else negate(value)
        names, query = self._query(leaf, "test", lambda: leaf, ())
        return query.test(state, [binding[name] for name in names])

    def cases(
        self, state: State, formula: Exists | ForAll, binding: Binding, hopeful: bool
    ) -> Iterator[Binding]:
        """Of `exists`, the bindings that do or (hopeful) could satisfy it. Of `forall`, those
        that do or could break it."""

        def body() -> Formula:
            inner = formula.body if isinstance(formula, Exists) else negation(formula.body)
            typed = conjunction([*type_tests(formula.variables), inner])
            return lasting(self.world, typed) if hopeful else typed

        wanted = tuple(variable.name for variable in formula.variables)
        names, query = self._query(formula, f"cases {hopeful}", body, wanted)
        for row in query.matches(state, [binding[name] for name in names]):
            yield {**binding, **dict(zip(wanted, row, strict=True))}

    def _query(
        self, formula: Formula, kind: str, build: Callable[[], Formula], wanted: tuple[str, ...]
    ) -> tuple[tuple[str, ...], Query]:
        if (entry := self._queries.get((id(formula), kind))) is None:
            names = free_variables(formula)
            entry = formula, names, Query(self.world.problem, build(), names, wanted)
            self._queries[id(formula), kind] = entry  # holding the formula keeps its id its own
        return entry[1:]


class Reach:
    def __init__(
        self,
        world: World,
        state: State,
        tolerance: int,
        banned: Callable[[Achiever], bool] = lambda achiever: False,
        inspector: Inspector | None = None,
    ) -> None:
        """A fact counts as it stands if its negation rates no higher than `tolerance`."""
        self._world, self._state, self._tolerance, self._banned = world, state, tolerance, banned
        self._inspector = inspector or Inspector(world)
        self._reached: set[Fact] = set()
        self._tried: set[Fact] = set()
        self._pinned: Mapping[Atom, bool] = {}
        self._effort = self._depth = 0

    def could(self, formula: Formula, binding: Binding, pinned: Mapping[Atom, bool] = {}) -> bool:
        """`pinned` facts have those values at the moment when the formula is to hold."""
        self._effort = 0
        while True:  # a fact that failed through a cycle may succeed with what was reached since
            known, self._tried, self._pinned = len(self._reached), set(), pinned
            if self._could(formula, binding):
                return True
            if len(self._reached) == known:
                return False

    def _could(self, formula: Formula, binding: Binding) -> bool:
        self._effort += 1
        if self._effort > _MAX_EFFORT or self._depth > _MAX_DEPTH:
            return True
        self._depth += 1
        possible = self._decide(formula, binding)
        self._depth -= 1
        return possible

    def _decide(self, formula: Formula, binding: Binding) -> bool:
        match formula:
            case And():
                return all(self._could(part, binding) for part in formula.parts)
            case Or():
                return any(self._could(part, binding) for part in formula.parts)
            case Exists() | ForAll():
                some = isinstance(formula, Exists)
                cases = self._inspector.cases(
                    self._state, formula, binding, some or bool(self._pinned)
                )
                return (any if some else all)(self._could(formula.body, case) for case in cases)
            case Literal():
                return self._literal(formula, binding)
        if self._stands(formula, binding):
            return True
        return isinstance(formula, Compare) and (
            DURATION in spell(formula, {})
            or any(self._achievable((bind(atom, binding), None)) for atom in atoms(formula))
        )

    def _stands(self, leaf: Leaf, binding: Binding) -> bool:
        return level(negate(self._inspector.truth(self._state, leaf, binding))) <= self._tolerance

    def _literal(self, literal: Literal, binding: Binding) -> bool:
        atom = bind(literal.atom, binding)
        if atom in self._pinned:
            return self._pinned[atom] is literal.positive
        if atom[0] not in self._world.definitions.stored:
            return self._stands(literal, binding) or self._achievable((atom, literal.positive))
        if (self._pinned and not literal.positive) or not self._stands(literal, binding):
            return self._derivable(literal, atom)
        return True

    def _derivable(self, literal: Literal, atom: Atom) -> bool:
        """A definition cannot prove itself, so a cycle fails it and satisfies its negation."""
        fact = atom, literal.positive
        if fact in self._reached:
            return True
        if fact in self._tried:
            return not literal.positive
        self._tried.add(fact)
        pinned, self._pinned = self._pinned, {} if literal.positive else self._pinned
        possible = self._could(*definition_of(self._world, literal, atom))
        self._pinned = pinned
        if possible and literal.positive:
            self._reached.add(fact)
        elif not possible and not literal.positive:
            self._tried.discard(fact)
        return possible

    def _achievable(self, fact: Fact) -> bool:
        if fact in self._reached or fact in self._tried:
            return fact in self._reached
        self._tried.add(fact)
        pinned, self._pinned = self._pinned, {}
        if any(
            self._could(achiever.operator.phases[0].condition, achiever.binding)
            and self._could(achiever.condition, achiever.binding)
            and not self._banned(achiever)
            for now in (True, False)
            for cause in causes_of(self._world, fact)
            for achiever in cause.achievers(self._state, fact[0], now)
        ):
            self._reached.add(fact)
        self._pinned = pinned
        return fact in self._reached

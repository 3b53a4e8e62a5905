"""Asking a state which objects satisfy a formula, and what a change can have affected."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from safety_gate.pddl.model import (
    TRUE,
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    ForAll,
    Formula,
    Literal,
    Or,
    Parameter,
    Problem,
    atoms,
    conjunction,
    disjunction,
    free_variables,
    leaves,
)
from safety_gate.verifier.compiler import Compiler, opened, type_tests
from safety_gate.verifier.state import State
from safety_gate.verifier.truth import Truth

Row = tuple[str, ...]
Owner = TypeVar("Owner")

WILDCARD = ""
_REMEMBERED = 100_000


class Query:
    """A formula whose variables are either matched against `given` or searched for in `wanted`.

    `given` is a pattern: it may hold constants, wildcards and repeated variables.
    """

    def __init__(
        self, problem: Problem, formula: Formula, given: Sequence[str], wanted: Sequence[str] = ()
    ) -> None:
        names: list[str] = []
        fits: list[Formula] = []
        for place, term in enumerate(given):
            fresh = term[:1] == "?" and term not in names
            names.append(term if fresh else f"? {place}")
            if not fresh and term != WILDCARD:
                fits.append(Equal((names[-1], term)))
        formula = conjunction([*fits, formula])
        if others := [v for v in free_variables(formula) if v not in names and v not in wanted]:
            formula = Exists(tuple(map(Parameter, others)), formula)
        compiler = Compiler(problem, names)
        self._join = compiler.join(list(opened(formula)) if wanted else [], set(names), wanted)
        self._test = compiler.test(formula)
        self._row = compiler.getter(tuple(wanted))
        self._tail = compiler.tail

    def test(self, state: State, values: Sequence[str]) -> Truth:
        """For a query that wants nothing."""
        state.tried = 0
        return self._test(state, [*values, *self._tail])

    def matches(self, state: State, values: Sequence[str] = ()) -> dict[Row, Truth]:
        """Every choice of the wanted variables for which the formula is not false."""
        return dict(self.stream(state, values))

    def stream(self, state: State, values: Sequence[str] = ()) -> Iterator[tuple[Row, Truth]]:
        """The same one by one, perhaps repeated. Do not write to the state meanwhile."""
        env, state.tried = [*values, *self._tail], 0
        for _ in self._join(state, env):
            if (truth := self._test(state, env)) is not False:
                yield self._row(env), truth


def pattern_of(atom: Atom) -> tuple[str, ...]:
    """For an atom or step that was already looked up by its name."""
    return (WILDCARD, *atom[1:])


def relaxed(formula: Formula, keep: Callable[[Literal], bool]) -> Formula:
    """With numeric conditions, and the literals that are not kept, taken as true."""
    match formula:
        case Literal():
            return formula if keep(formula) else TRUE
        case Compare():
            return TRUE
        case And():
            return conjunction(relaxed(part, keep) for part in formula.parts)
        case Or():
            return disjunction(relaxed(part, keep) for part in formula.parts)
        case Exists() | ForAll():
            body = relaxed(formula.body, keep)
            return TRUE if body is TRUE else type(formula)(formula.variables, body)
    return formula


class Seed(Generic[Owner]):
    """One way in which an atom or a step can make its owner's formula true."""

    def __init__(
        self,
        problem: Problem,
        owner: Owner,
        atom: Atom,
        context: Formula,
        wanted: Sequence[str],
        positive: bool | None = None,
    ) -> None:
        self.owner = owner
        self.name = atom[0]
        self.positive = positive
        self._problem, self._pattern = problem, pattern_of(atom)
        self._context, self._wanted = context, wanted
        self._query: Query | None = None
        self._probe: Query | None = None

    def matches(self, state: State, atom: Atom) -> dict[Row, Truth]:
        if self._query is None:
            self._query = Query(self._problem, self._context, self._pattern, self._wanted)
        return self._query.matches(state, atom)

    def concerns(self, state: State, atom: Atom, rigid: frozenset[str]) -> bool:
        """False if the rigid predicates alone rule out every match."""
        if self._probe is None:
            formula = relaxed(self._context, lambda literal: literal.atom[0] in rigid)
            self._probe = Query(self._problem, formula, self._pattern)
        return self._probe.test(state, atom) is not False


def seeds_of(
    problem: Problem, owner: Owner, formula: Formula, wanted: Sequence[str]
) -> list[Seed[Owner]]:
    """A formula gets truer only through a change that one of these matches."""
    return [
        Seed(problem, owner, atom, conjunction(context), wanted, positive)
        for atom, positive, context in _occurrences(formula)
    ]


def _occurrences(formula: Formula) -> Iterator[tuple[Atom, bool | None, list[Formula]]]:
    """Each atom, the value that helps, and what must hold for it to help."""
    match formula:
        case And():
            for index, part in enumerate(formula.parts):
                others = formula.parts[:index] + formula.parts[index + 1 :]
                for atom, positive, context in _occurrences(part):
                    yield atom, positive, [*context, *others]
        case Or():
            for part in formula.parts:
                yield from _occurrences(part)
        case Exists():
            for atom, positive, context in _occurrences(formula.body):
                yield atom, positive, [*type_tests(formula.variables), *context]
        case _:
            free = free_variables(formula)
            for leaf in leaves(formula):
                for atom in atoms(leaf):
                    outer = tuple(t if t[0] != "?" or t in free else WILDCARD for t in atom)
                    yield outer, leaf.positive if isinstance(leaf, Literal) else None, [formula]


class Triggers(Generic[Owner]):
    """Seeds by name, so that a step pays only for the formulas that it can affect."""

    def __init__(self, seeds: Iterable[Seed[Owner]], rigid: frozenset[str]) -> None:
        self._rigid = rigid
        self._concerned: dict[Atom, list[Seed[Owner]]] = {}
        self.by_name: dict[str, list[Seed[Owner]]] = {}
        for seed in seeds:
            self.by_name.setdefault(seed.name, []).append(seed)

    def seeds(self, state: State, atom: Atom, pristine: bool) -> Sequence[Seed[Owner]]:
        """`pristine` promises that the rigid predicates are as the problem states them."""
        seeds = self.by_name.get(atom[0], ())
        if not (seeds and pristine):
            return seeds
        if (concerned := self._concerned.get(atom)) is None:
            concerned = [seed for seed in seeds if seed.concerns(state, atom, self._rigid)]
            if len(self._concerned) < _REMEMBERED:
                self._concerned[atom] = concerned
        return concerned

    def raised(
        self, state: State, changed: Iterable[Atom], pristine: bool = False
    ) -> dict[tuple[Owner, Row], None]:
        """The instances that are not false and to which a changed atom contributes."""
        found: dict[tuple[Owner, Row], None] = {}
        for atom in changed:
            for seed in self.seeds(state, atom, pristine):
                if seed.positive is None or state.values.get(atom, False) is not (
                    not seed.positive
                ):
                    for row in seed.matches(state, atom):
                        found[seed.owner, row] = None
        return found


def names_in(formula: Formula) -> frozenset[str]:
    """Its predicates and functions."""
    return frozenset(atom[0] for atom in atoms(formula))

"""Derived predicates: small definitions are written out in place, the others kept in the state."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.model import (
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Expression,
    ForAll,
    Formula,
    Literal,
    OfType,
    Operation,
    Or,
    Parameter,
    Problem,
    atoms,
    bind,
    conjunction,
    disjunction,
    leaves,
    negation,
)
from safety_gate.verifier.compiler import type_tests
from safety_gate.verifier.query import Query, Triggers, names_in, seeds_of
from safety_gate.verifier.state import Changes, State
from safety_gate.verifier.truth import level, negate

MAX_DERIVED = 1_000
_LARGEST_IN_PLACE = 40
"""Nodes of a formula. Definitions that build on each other could otherwise grow exponentially."""


class Definition(NamedTuple):
    variables: tuple[str, ...]
    body: Formula
    opposite: Formula


class Definitions:
    """All of a domain's derived predicates."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._serial = count()
        self._in_place: dict[str, Definition] = {}
        self._strata: list[_Stratum] = []
        self.stored: dict[str, Definition] = {}
        self.basis = _dependencies(problem)
        """For each derived predicate, everything that it reads, directly or not."""
        for name in sorted(self.basis, key=lambda name: len(self.basis[name] | {name})):
            if name not in self.stored:
                self._define(name)

    def _define(self, name: str) -> None:
        cycle = sorted(other for other in self.basis[name] if name in self.basis.get(other, ()))
        group = {member: self._definition(member) for member in cycle or [name]}
        if not cycle and _size(group[name].body) <= _LARGEST_IN_PLACE:
            self._in_place |= group
            return
        for leaf in (leaf for definition in group.values() for leaf in leaves(definition.body)):
            if isinstance(leaf, Literal) and not leaf.positive and leaf.atom[0] in group:
                message = f'the derived predicate "{leaf.atom[0]}" depends on its own negation.'
                raise InputError(message, self._problem.domain.source)
        self.stored |= group
        self._strata.append(_Stratum(self._problem, group))

    def _definition(self, name: str) -> Definition:
        domain = self._problem.domain
        variables = tuple(self._fresh(parameter.name) for parameter in domain.predicates[name])
        cases = [
            self.expand(
                conjunction([*type_tests(axiom.parameters), axiom.body]),
                {p.name: variable for p, variable in zip(axiom.parameters, variables, strict=True)},
            )
            for axiom in domain.derived[name]
        ]
        body = disjunction(cases)
        return Definition(variables, body, negation(body))

    def _fresh(self, variable: str) -> str:
        return f"{variable} {next(self._serial)}"  # no name in a file holds a space

    def expand(self, formula: Formula, renamed: Mapping[str, str]) -> Formula:
        """With small definitions written out, and each quantified variable named apart."""
        match formula:
            case Literal():
                if formula.atom[0] not in self._in_place:
                    return (
                        Literal(bind(formula.atom, renamed), formula.positive)
                        if renamed
                        else formula
                    )
                variables, body, _ = self._in_place[formula.atom[0]]
                terms = bind(formula.atom[1:], renamed)
                body = self.expand(body, dict(zip(variables, terms, strict=True)))
                return body if formula.positive else negation(body)
            case And():
                return conjunction([self.expand(part, renamed) for part in formula.parts])
            case Or():
                return disjunction([self.expand(part, renamed) for part in formula.parts])
            case Exists() | ForAll():
                fresh = {v.name: self._fresh(v.name) for v in formula.variables}
                return type(formula)(
                    tuple(Parameter(fresh[v.name], v.types) for v in formula.variables),
                    self.expand(formula.body, {**renamed, **fresh}),
                )
            case Equal():
                return Equal(bind(formula.terms, renamed), formula.positive)
            case OfType():
                return replace(formula, term=renamed.get(formula.term, formula.term))
        return self._comparison(formula, renamed)

    def _comparison(self, formula: Compare, renamed: Mapping[str, str]) -> Formula:
        """Like an atom, it is false of objects of the wrong type, and not merely undefined."""
        left, right = _renamed(formula.left, renamed), _renamed(formula.right, renamed)
        comparison = Compare(formula.operator, left, right)
        typed = [
            Parameter(term, parameter.types)
            for name, *terms in atoms(comparison)
            for term, parameter in zip(terms, self._problem.domain.functions[name], strict=True)
        ]
        guarded = conjunction([*type_tests(typed), comparison])
        return guarded if formula.positive else negation(guarded)

    def derive(self, state: State) -> None:
        """Fill in the stored predicates of a state that has none yet."""
        for stratum in self._strata:
            stratum.derive(state)

    def follow(self, state: State, before: Changes) -> None:
        """Bring them up to date after a write, and add what changed to its old values."""
        for stratum in self._strata:
            stratum.follow(state, before)


class _Stratum:
    """Predicates that are defined through each other."""

    def __init__(self, problem: Problem, group: Mapping[str, Definition]) -> None:
        self._problem, self._group = problem, group
        self._tests = {name: Query(problem, d.body, d.variables) for name, d in group.items()}
        seeds = [
            s for name, d in group.items() for s in seeds_of(problem, name, d.body, d.variables)
        ]
        self._triggers = Triggers(seeds, frozenset())

    def derive(self, state: State) -> None:
        heads = [
            (name, *row)
            for name, (variables, body, _) in self._group.items()
            for row in Query(self._problem, body, (), variables).matches(state)
        ]
        self._grow(state, heads, {})

    def follow(self, state: State, before: Changes) -> None:
        """Delete all that rested on the old values, then derive again what still holds."""
        touched = {atom: old for atom, old in before.items() if atom[0] in self._triggers.by_name}
        if not touched:
            return
        current = state.write(touched)
        doubted: Changes = {}
        frontier = list(touched)
        while frontier := [h for h in self._supported(state, frontier) if h not in doubted]:
            doubted.update(dict.fromkeys(frontier, False))
        state.write(current)
        old = state.write(doubted)
        self._grow(state, [*doubted, *self._supported(state, list(touched))], old)
        before.update(
            (atom, value)
            for atom, value in old.items()
            if state.values.get(atom, False) is not value
        )

    def _supported(self, state: State, changed: list[Atom]) -> list[Atom]:
        return [(name, *row) for name, row in self._triggers.raised(state, changed)]

    def _grow(self, state: State, heads: list[Atom], old: Changes) -> None:
        while heads:
            changes: Changes = {}
            for head in heads:
                was, now = state.values.get(head, False), self._tests[head[0]].test(state, head[1:])
                if level(now) != level(was) or level(negate(now)) != level(negate(was)):
                    changes[head] = now
            for atom, value in state.write(changes).items():
                old.setdefault(atom, value)
            heads = self._supported(state, list(changes))


def _dependencies(problem: Problem) -> dict[str, frozenset[str]]:
    domain = problem.domain
    if len(domain.derived) > MAX_DERIVED:
        raise InputError(f"the limit is {MAX_DERIVED:,} derived predicates.", domain.source)
    direct = {
        name: frozenset().union(*(names_in(axiom.body) for axiom in axioms))
        for name, axioms in domain.derived.items()
    }
    closed = {}
    for name, fresh in direct.items():
        seen: set[str] = set()
        while fresh:
            seen |= fresh
            fresh = frozenset().union(*(direct.get(other, ()) for other in fresh)) - seen
        closed[name] = frozenset(seen)
    return closed


def _size(formula: Formula) -> int:
    if isinstance(formula, And | Or):
        return 1 + sum(map(_size, formula.parts))
    return 1 + _size(formula.body) if isinstance(formula, Exists | ForAll) else 1


def _renamed(expression: Expression, renamed: Mapping[str, str]) -> Expression:
    if isinstance(expression, Operation):
        operands = tuple(_renamed(operand, renamed) for operand in expression.operands)
        return Operation(expression.operator, operands)
    return bind(expression, renamed) if isinstance(expression, tuple) else expression

"""Formulas into closures over a state and an environment.

An environment is a list with one slot for each variable and constant, so that one `itemgetter`
call builds a ground atom. Quantifiers run as joins over the state's index.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.model import (
    ANY,
    DURATION,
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
    conjunction,
    conjuncts,
    free_variables,
    negation,
    spell,
)
from safety_gate.pddl.text import shortened
from safety_gate.verifier.arithmetic import COMPARISONS, UndefinedError, calculate
from safety_gate.verifier.state import State
from safety_gate.verifier.truth import (
    UNDECLARED,
    Truth,
    Unknown,
    blend,
    both,
    either,
    negate,
    unknown,
)

MAX_COMBINATIONS = 1_000_000
"""Tried for one question to one state. Counted, not timed, so that a verdict can be recomputed."""

Env = list[Any]
Test = Callable[[State, Env], Truth]
Number = Callable[[State, Env], float | Unknown]
Join = Callable[[State, Env], Iterator[None]]
"""Yields with each candidate binding written into the environment."""


class TooWideError(InputError):
    """A formula would take minutes, or all the memory."""


def _too_wide(parts: Sequence[Formula]) -> TooWideError:
    names = {name: name.split()[0] for part in parts for name in free_variables(part)}
    return TooWideError(
        f"{shortened(spell(conjunction(parts), names), 200)} passes the limit of"
        f" {MAX_COMBINATIONS:,} combinations of objects. Tie its variables together with a"
        " predicate, or give them types."
    )


def type_tests(variables: Sequence[Parameter]) -> list[Formula]:
    return [OfType(v.name, v.types) for v in variables if v.types != ANY]


def opened(formula: Formula) -> Iterator[Formula]:
    """Its conjuncts, with those inside `exists` brought out."""
    for part in conjuncts(formula):
        if isinstance(part, Exists):
            yield from type_tests(part.variables)
            yield from opened(part.body)
        else:
            yield part


class Compiler:
    """Closures from one Compiler share the environment `[*values_of_given, *compiler.tail]`.

    Quantified variables must have distinct names, which `World.expand` sees to.
    """

    def __init__(self, problem: Problem, given: Sequence[str]) -> None:
        self._problem = problem
        self._slots: dict[object, int] = {name: index for index, name in enumerate(given)}
        self._given = len(given)
        self.tail: Env = []

    def slot(self, term: object) -> int:
        if (index := self._slots.get(term)) is None:
            index = self._slots[term] = self._given + len(self.tail)
            self.tail.append(0.0 if term == DURATION else term)
        return index

    def getter(self, terms: tuple[Any, ...]) -> Callable[[Env], Any]:
        """Builds the tuple of the terms' values."""
        if len(terms) > 1:
            return itemgetter(*[self.slot(term) for term in terms])
        if not terms or terms[0][0] != "?":
            return itemgetter(self.slot(terms))
        index = self.slot(terms[0])
        return lambda env: (env[index],)

    def test(self, formula: Formula) -> Test:
        match formula:
            case Literal():
                get = self.getter(formula.atom)
                if formula.positive:
                    return lambda state, env: state.values.get(get(env), False)
                return lambda state, env: negate(state.values.get(get(env), False))
            case And():
                return self._all(formula.parts)
            case Or():
                return _any([self.test(part) for part in formula.parts])
            case Exists():
                return self._exists(formula)
            case ForAll():
                exception = self.test(negation(formula))
                return lambda state, env: negate(exception(state, env))
            case Equal():
                (left, right), same = map(self.slot, formula.terms), formula.positive
                return lambda state, env: (env[left] == env[right]) is same
            case OfType():
                index, members = self.slot(formula.term), self._problem.members(formula.types)
                return lambda state, env: (env[index] in members) is formula.positive
        return self._compare(formula)

    def _all(self, parts: Sequence[Formula]) -> Test:
        getters, tests = [], []
        for part in parts:
            if isinstance(part, Literal) and part.positive:
                getters.append(self.getter(part.atom))
            else:
                tests.append(self.test(part))

        def test(state: State, env: Env) -> Truth:
            result: Truth = True
            values = state.values
            for get in getters:
                if (truth := values.get(get(env), False)) is not True:
                    if truth is False:
                        return False
                    result = both(result, truth)
            for other in tests:
                if (truth := other(state, env)) is not True:
                    if truth is False:
                        return False
                    result = both(result, truth)
            return result

        return test

    def _exists(self, formula: Exists) -> Test:
        names = [variable.name for variable in formula.variables]
        join = self.join(list(opened(formula)), set(free_variables(formula)), names)
        body = self.test(formula.body)

        def test(state: State, env: Env) -> Truth:
            result: Truth = False
            env = env.copy()  # an outer join may be iterating over these same variables
            for _ in join(state, env):
                if (truth := body(state, env)) is True:
                    return True
                result = either(result, truth)
            return result

        return test

    def _compare(self, formula: Compare) -> Test:
        left, right = self.number(formula.left), self.number(formula.right)
        compare = COMPARISONS[formula.operator]

        def test(state: State, env: Env) -> Truth:
            try:
                a, b = left(state, env), right(state, env)
            except UndefinedError as error:
                return unknown(error.atom, UNDECLARED)
            if isinstance(a, Unknown) or isinstance(b, Unknown):
                return blend(a, b)
            return compare(a, b) is formula.positive

        return test

    def number(self, expression: Expression) -> Number:
        if isinstance(expression, Operation):
            symbol, operands = expression.operator, [self.number(x) for x in expression.operands]
            return lambda state, env: calculate(symbol, [get(state, env) for get in operands])
        if isinstance(expression, str):
            index = self.slot(expression)
            return lambda state, env: env[index]
        if not isinstance(expression, tuple):
            return lambda state, env: expression
        get = self.getter(expression)

        def value(state: State, env: Env) -> Any:
            if (found := state.values.get(get(env))) is None:
                raise UndefinedError(get(env))
            return found

        return value

    def join(self, parts: list[Formula], bound: set[str], wanted: Sequence[str]) -> Join:
        """Binds `wanted` in every way that may satisfy `parts`, and perhaps in more.

        Every Equal and OfType over bound and wanted variables is enforced.
        """
        stages: list[Callable[[Join], Join]] = []
        pending = [(part, set(free_variables(part))) for part in parts]
        bound = set(bound)
        while True:
            ready = [p for p, names in pending if names <= bound]
            pending = [(part, names) for part, names in pending if not names <= bound]
            if filters := [p for p in ready if isinstance(p, Literal | Equal | OfType)]:
                stages.append(_filter(self._all(filters)))
            if (missing := next((name for name in wanted if name not in bound), None)) is None:
                break
            useful = _linked(set(wanted) - bound, [names - bound for _, names in pending])
            options = [part for part, names in pending if names & useful] + [OfType(missing, ANY)]
            best = min(options, key=lambda part: self._cost(part, bound))
            stages.append(self._generator(best, bound, parts))
            pending = [(part, names) for part, names in pending if part is not best]
            bound.update(free_variables(best))
        join: Join = _once
        for stage in reversed(stages):
            join = stage(join)
        return join

    def _cost(self, part: Formula, bound: set[str]) -> float:
        """A rough count of the bindings that it would generate."""
        everything = len(self._problem.objects) + 10.0
        unbound = [name for name in free_variables(part) if name not in bound]
        match part:
            case Equal(positive=True) if len(unbound) == 1 and len(set(part.terms)) == 2:
                return 1
            case Literal(positive=True):
                return 2 if len(unbound) < len(part.atom) - 1 else 6 + len(unbound)
            case OfType(positive=True):
                return len(self._problem.members(part.types)) + 10
            case Or():
                total = 0.0
                for branch in part.parts:
                    left_open = set(unbound).difference(free_variables(branch))
                    costs = [self._cost(inner, bound) for inner in opened(branch)]
                    total += min(costs, default=everything) * everything ** len(left_open)
                return min(total, everything - 1) if total < 2 * everything else total
        return float("inf")

    def _generator(
        self, part: Formula, bound: set[str], whole: list[Formula]
    ) -> Callable[[Join], Join]:
        unbound = [name for name in free_variables(part) if name not in bound]
        target = self.slot(unbound[0])
        match part:
            case Literal():
                return self._scan(part.atom, unbound, whole)
            case OfType():
                members = self._problem.members(part.types)
                return _assign(target, lambda env: members, whole)
            case Equal():
                return _assign(target, self.getter(tuple(set(part.terms) - set(unbound))), whole)
        assert isinstance(part, Or)
        branches = [self.join(list(opened(branch)), bound, unbound) for branch in part.parts]

        def stage(rest: Join) -> Join:
            def union(state: State, env: Env) -> Iterator[None]:
                for branch in branches:
                    for _ in branch(state, env):
                        yield from rest(state, env)

            return union

        return stage

    def _scan(
        self, pattern: Atom, unbound: list[str], whole: list[Formula]
    ) -> Callable[[Join], Join]:
        known = [place for place in range(1, len(pattern)) if pattern[place] not in unbound]
        key = (
            self.getter((pattern[0], known[0], pattern[known[0]]))
            if known
            else itemgetter(self.slot(pattern[0]))
        )
        places = [(self.slot(name), pattern.index(name)) for name in unbound]
        get = self.getter(pattern)

        def stage(rest: Join) -> Join:
            def scan(state: State, env: Env) -> Iterator[None]:
                for atom in state.find(key(env)):
                    state.tried += 1
                    if state.tried > MAX_COMBINATIONS:
                        raise _too_wide(whole)
                    for index, place in places:
                        env[index] = atom[place]
                    if get(env) == atom:
                        yield from rest(state, env)

            return scan

        return stage


def _linked(names: set[str], groups: list[set[str]]) -> set[str]:
    """Binding any other variable would only repeat each result."""
    while more := {name for group in groups if group & names for name in group} - names:
        names |= more
    return names


def _once(state: State, env: Env) -> Iterator[None]:
    return iter((None,))


def _any(tests: list[Test]) -> Test:
    def test(state: State, env: Env) -> Truth:
        result: Truth = False
        for part in tests:
            if (truth := part(state, env)) is not False:
                if truth is True:
                    return True
                result = either(result, truth)
        return result

    return test


def _filter(test: Test) -> Callable[[Join], Join]:
    return lambda rest: (
        lambda state, env: iter(()) if test(state, env) is False else rest(state, env)
    )


def _assign(
    index: int, choices: Callable[[Env], Any], whole: list[Formula]
) -> Callable[[Join], Join]:
    def stage(rest: Join) -> Join:
        def assign(state: State, env: Env) -> Iterator[None]:
            for choice in choices(env):
                state.tried += 1
                if state.tried > MAX_COMBINATIONS:
                    raise _too_wide(whole)
                env[index] = choice
                yield from rest(state, env)

        return assign

    return stage

"""Reading formulas, effects and constraints against a domain's declarations."""

import re
from collections.abc import Collection, Iterable, Mapping
from math import isfinite
from typing import Any, NoReturn

from safety_gate.pddl.model import (
    ANY,
    DURATION,
    TRUE,
    Atom,
    Compare,
    Constraint,
    Domain,
    Effect,
    Equal,
    Exists,
    Expression,
    ForAll,
    Formula,
    Literal,
    OfType,
    Operation,
    Parameter,
    Problem,
    Types,
    Update,
    conjunction,
    disjunction,
    negation,
    spell_types,
)
from safety_gate.pddl.syntax import Group, Source, quoted
from safety_gate.pddl.text import suggestion

Scope = Mapping[str, Types]
"""The bound variables."""
Signatures = Mapping[str, tuple[Parameter, ...]]

MAX_VARIABLES = 32

CONNECTIVES = frozenset({"and", "or", "not", "imply", "exists", "forall", "when"})
_COMPARISONS = frozenset({"=", "<", "<=", ">", ">="})
_UPDATES = frozenset({"assign", "increase", "decrease", "scale-up", "scale-down"})
_CONSTRAINTS = {
    "always": 1,
    "sometime": 1,
    "at-most-once": 1,
    "sometime-before": 2,
    "sometime-after": 2,
    "within": 1,
    "at end": 1,
}
_UNSUPPORTED = {
    "preference": "preferences",
    "is-violated": "preferences",
    "#t": "continuous effects",
    "oneof": "nondeterministic effects",
    "probabilistic": "probabilistic effects",
    "unknown": "contingent initial states",
    "always-within": "timed constraints other than within",
    "hold-during": "timed constraints other than within",
    "hold-after": "timed constraints other than within",
    ":process": "PDDL+ processes",
    ":event": "PDDL+ events",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
    ":htn": "hierarchical tasks",
    ":axiom": "PDDL 1.2 axioms (use :derived)",
    ":vars": "PDDL 1.2 local variables",
    ":observe": "sensing actions",
}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")


def as_number(item: object) -> float | None:
    if isinstance(item, str) and len(item) < 400 and _NUMBER.fullmatch(item):
        return float(item) if isfinite(float(item)) else None
    return None


def scope_of(variables: Iterable[Parameter]) -> dict[str, Types]:
    return {variable.name: variable.types for variable in variables}


class FormulaReader:
    """Each method takes an item, the group around it (for the line), and the bound variables."""

    def __init__(
        self, source: Source, domain: Domain, problem: Problem | None = None, *, free: bool = False
    ) -> None:
        """Without a problem, unknown objects go to `borrowed`.

        `free` is for rules: it allows free variables, and a type in the place of a predicate.
        """
        self.source = source
        self.domain = domain
        self.problem = problem
        self.borrowed: dict[str, Group] = {}
        self._free = free

    def refuse(self, word: Any, where: Group, kind: str, choices: Collection[str]) -> NoReturn:
        """Fail on a word that is not among `choices`."""
        if isinstance(word, str) and word in _UNSUPPORTED:
            message = f'"{word}": {_UNSUPPORTED[word]} are not supported.'
        else:
            hint = suggestion(str(word), choices, f"Known {kind}s")
            message = f"unknown {kind} {quoted(word)}.{hint}"
        self.source.fail(message, where, word)

    def group(self, item: Any, around: Group, size: int | None = None) -> Group:
        """A list that starts with a word, of `size` items in all."""
        if not isinstance(item, list):
            self.source.fail(f"expected parentheses around {quoted(item)}.", around, item)
        if not item or not isinstance(item[0], str):
            self.source.fail(f'{quoted(item)} must start with a name, such as "and".', item)
        if size is not None and len(item) != size:
            self.source.fail(f'"{item[0]}" takes {size - 1} here, not {len(item) - 1}.', item)
        return item

    def typed(self, items: Group, around: Group) -> list[tuple[Any, Types]]:
        """Read `a b - t c` as pairs, without checking that the types exist."""
        pairs: list[tuple[Any, Types]] = []
        waiting: list[Any] = []
        rest = iter(items)
        for item in rest:
            if not isinstance(item, str) or item[0] != "-":
                waiting.append(item)
                continue
            kind: Any = item[1:] or next(rest, [])
            names = kind[1:] if isinstance(kind, list) and kind[:1] == ["either"] else [kind]
            if not names or not all(isinstance(n, str) and n[0] not in "?-" for n in names):
                self.source.fail('a type or (either ...) must follow "-".', around)
            pairs += [(name, tuple(names)) for name in waiting]
            waiting = []
        return pairs + [(name, ANY) for name in waiting]

    def check_types(self, types: Types, around: Group) -> None:
        for name in types:
            if name not in self.domain.types:
                self.refuse(name, around, "type", self.domain.types)

    def parameters(self, items: Any, around: Group, distinct: bool = True) -> tuple[Parameter, ...]:
        if not isinstance(items, list):
            self.source.fail(f"expected parentheses around {quoted(items)}.", around, items)
        if (
            len(items) > 3 * MAX_VARIABLES
            or len(pairs := self.typed(items, around)) > MAX_VARIABLES
        ):
            self.source.fail(f"the limit is {MAX_VARIABLES} variables in a list.", around)
        for name, types in pairs:
            if not isinstance(name, str) or name[0] != "?" or name == "?":
                self.source.fail(f"expected a variable such as ?x, not {quoted(name)}.", around)
            if types is not ANY:
                self.check_types(types, around)
        if distinct and len(dict(pairs)) < len(pairs):
            self.source.fail(f"{quoted(items)} names a variable twice.", around)
        return tuple([Parameter(name, types) for name, types in pairs])

    def atom(self, group: Group, scope: Scope, signatures: Signatures, kind: str) -> Atom:
        signature = signatures.get(group[0])
        if signature is None:
            alike = [name for name in signatures if len(signatures[name]) == len(group) - 1]
            self.refuse(group[0], group, kind, alike or signatures)
        if len(group) != len(signature) + 1:
            right = " ".join([group[0], *(parameter.name for parameter in signature)])
            self.source.fail(f"{quoted(group)} does not fit the {kind} ({right}).", group)
        for index, parameter in enumerate(signature, 1):
            term = group[index]
            if not isinstance(term, str) or term not in scope:
                self._term(term, group, scope, parameter.types)
            elif parameter.types is not ANY and not self.domain.overlap(
                scope[term], parameter.types
            ):
                own, right = spell_types(scope[term]), spell_types(parameter.types)
                self.source.fail(
                    f"in {quoted(group)}, {term} has the type {own}, not {right}.", group
                )
        return tuple(group)

    def _term(self, term: Any, group: Group, scope: Scope, types: Types = ANY) -> None:
        if not isinstance(term, str):
            self.source.fail(f"expected an object or a variable, not {quoted(term)}.", group)
        if term[0] == "?":
            if term not in scope and (not self._free or term in ("?", DURATION)):
                self.refuse(term, group, "variable", scope)
        elif self.problem is None:
            if term not in self.domain.constants:
                self.borrowed.setdefault(term, group)
        elif term not in self.problem.members(types):
            if term not in self.problem.objects:
                self.refuse(term, group, "object", self.problem.objects)
            self.source.fail(f'in {quoted(group)}, "{term}" is no {spell_types(types)}.', group)

    def formula(self, item: Any, around: Group, scope: Scope) -> Formula:
        if item == []:
            return TRUE
        head = (group := self.group(item, around))[0]
        if head in self.domain.predicates:
            return Literal(self.atom(group, scope, self.domain.predicates, "predicate"))
        if head in ("and", "or"):
            parts = [self.formula(part, group, scope) for part in group[1:]]
            return conjunction(parts) if head == "and" else disjunction(parts)
        if head == "not":
            return negation(self.formula(self.group(group, around, 2)[1], group, scope))
        if head == "imply":
            cause, result = (
                self.formula(p, group, scope) for p in self.group(group, around, 3)[1:]
            )
            return disjunction([negation(cause), result])
        if head in ("exists", "forall"):
            variables, inner = self.quantified(group, scope)
            body = self.formula(group[2], group, inner)
            return Exists(variables, body) if head == "exists" else ForAll(variables, body)
        if head in _COMPARISONS:
            return self._comparison(self.group(group, around, 3), scope)
        if self._free and head in self.domain.types:
            self._term(self.group(group, around, 2)[1], group, scope)
            return OfType(group[1], (head,))
        return Literal(self.atom(group, scope, self.domain.predicates, "predicate"))

    def quantified(
        self, group: Group, scope: Scope, hiding: bool = True
    ) -> tuple[tuple[Parameter, ...], Scope]:
        """A quantifier's variables and the scope within it."""
        variables = self.parameters(self.group(group, group, 3)[1], group)
        if not hiding and any(variable.name in scope for variable in variables):
            self.source.fail(f"{quoted(group[1])} hides an outer variable. Rename it.", group)
        inner = {**scope, **scope_of(variables)}
        if len(inner) > MAX_VARIABLES:
            self.source.fail(f"the limit is {MAX_VARIABLES} variables at once.", group)
        return variables, inner

    def _comparison(self, group: Group, scope: Scope) -> Formula:
        operator, *sides = group
        objects = self.domain.constants if self.problem is None else self.problem.objects
        if operator == "=" and all(
            isinstance(side, str)
            and side != DURATION
            and (side in objects or (as_number(side) is None and side not in self.domain.functions))
            for side in sides
        ):
            for side in sides:
                self._term(side, group, scope)
            return Equal(tuple(sides))
        left, right = (self.expression(side, group, scope) for side in sides)
        return Compare(operator, left, right)

    def expression(self, item: Any, around: Group, scope: Scope) -> Expression:
        if item == DURATION and item in scope:
            return DURATION
        if (number := as_number(item)) is not None:
            return number
        if isinstance(item, list) and item and item[0] in ("+", "-", "*", "/"):
            if len(item) < 3 - (item[0] == "-") or (item[0] in "-/" and len(item) > 3):
                self.source.fail(f"{quoted(item)} needs two operands.", item)
            return Operation(item[0], tuple(self.expression(p, item, scope) for p in item[1:]))
        return self.fluent(item, around, scope)

    def fluent(self, item: Any, around: Group, scope: Scope) -> Atom:
        if not isinstance(item, str):
            return self.atom(self.group(item, around), scope, self.domain.functions, "function")
        if self.domain.functions.get(item) != ():
            self.refuse(item, around, "number or function", self.domain.functions)
        return (item,)

    def basic(self, group: Group, scope: Scope) -> Literal:
        """A literal that may be written: in an effect or the initial state."""
        positive = group[0] != "not"
        if not positive:
            group = self.group(self.group(group, group, 2)[1], group)
        if group[0] in self.domain.derived:
            self.source.fail(f'"{group[0]}" is derived, so it cannot be set directly.', group)
        return Literal(self.atom(group, scope, self.domain.predicates, "predicate"), positive)

    def effects(
        self,
        item: Any,
        around: Group,
        scope: Scope,
        variables: tuple[Parameter, ...] = (),
        condition: Formula = TRUE,
    ) -> list[Effect]:
        literals, updates, nested = [], [], []
        for group in self.flattened(item, around):
            if group[0] == "forall":
                more, inner = self.quantified(group, scope, hiding=False)
                nested += self.effects(group[2], group, inner, variables + more, condition)
            elif group[0] == "when":
                guard = self.formula(self.group(group, around, 3)[1], group, scope)
                both = conjunction([condition, guard])
                nested += self.effects(group[2], group, scope, variables, both)
            elif group[0] in _UPDATES and group[0] not in self.domain.predicates:
                atom = self.fluent(self.group(group, around, 3)[1], group, scope)
                updates.append(Update(group[0], atom, self.expression(group[2], group, scope)))
            else:
                literals.append(self.basic(group, scope))
        if literals or updates:
            nested.insert(0, Effect(tuple(literals), tuple(updates), variables, condition))
        return nested

    def flattened(self, item: Any, around: Group) -> list[Group]:
        """The parts of a conjunction, however it nests."""
        if item == []:
            return []
        group = self.group(item, around)
        if group[0] != "and":
            return [group]
        return [inner for part in group[1:] for inner in self.flattened(part, group)]

    def constraints(
        self, item: Any, around: Group, variables: tuple[Parameter, ...] = ()
    ) -> list[Constraint]:
        found = []
        scope = scope_of(variables)
        for group in self.flattened(item, around):
            kind, *rest = ["at end", *group[2:]] if group[:2] == ["at", "end"] else group
            if kind == "forall":
                more, _ = self.quantified(group, scope, hiding=False)
                found += self.constraints(group[2], group, variables + more)
                continue
            if kind not in _CONSTRAINTS:
                self.refuse(kind, group, "constraint", _CONSTRAINTS)
            deadline = as_number(rest.pop(0)) if kind == "within" and rest else 0.0
            if deadline is None or len(rest) != _CONSTRAINTS[kind]:
                shape = " NUMBER" * (kind == "within") + " FORMULA" * _CONSTRAINTS[kind]
                self.source.fail(f"expected ({kind}{shape}).", group)
            formulas = tuple(self.formula(part, group, scope) for part in rest)
            found.append(Constraint(kind, formulas, variables, deadline))
        return found


def read_formula(source: Source, problem: Problem, *, free: bool = False) -> Formula:
    """A text that is one formula, such as a goal or a rule's condition."""
    reader = FormulaReader(source, problem.domain, problem, free=free)
    return reader.formula(only_group(source), source.top, {})


def only_group(source: Source) -> Group:
    if len(source.top) != 1 or not isinstance(source.top[0], list) or not source.top[0]:
        message = "expected one formula in parentheses. Join several with (and ...)."
        source.fail(message, source.top)
    return source.top[0]

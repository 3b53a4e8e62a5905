"""Domains, problems and formulas as plain data. Every name is in lower case."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

Atom = tuple[str, ...]
"""A predicate or function and its terms. A term that starts with "?" is a variable."""

Types = tuple[str, ...]
"""Alternatives: more than one only for `either`."""

ANY: Types = ("object",)
DURATION = "?duration"


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    types: Types = ANY


@dataclass(frozen=True, slots=True)
class Operation:
    operator: str
    operands: tuple["Expression", ...]


Expression = float | Atom | Operation | str
"""The only string is DURATION."""


@dataclass(frozen=True, slots=True)
class Literal:
    atom: Atom
    positive: bool = True


@dataclass(frozen=True, slots=True)
class Equal:
    terms: tuple[str, ...]
    positive: bool = True


@dataclass(frozen=True, slots=True)
class OfType:
    term: str
    types: Types
    positive: bool = True


@dataclass(frozen=True, slots=True)
class Compare:
    operator: str
    left: Expression
    right: Expression
    positive: bool = True


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class Exists:
    variables: tuple[Parameter, ...]
    body: "Formula"


@dataclass(frozen=True, slots=True)
class ForAll:
    variables: tuple[Parameter, ...]
    body: "Formula"


Leaf = Literal | Equal | OfType | Compare
Formula = Leaf | And | Or | Exists | ForAll
"""Always in negation normal form."""

TRUE = And(())
FALSE = Or(())


@dataclass(frozen=True, slots=True)
class Update:
    operator: str
    """assign, increase, decrease, scale-up or scale-down."""
    atom: Atom
    value: Expression


@dataclass(frozen=True, slots=True)
class Effect:
    """What happens for each choice of `variables` that meets `condition`."""

    literals: tuple[Literal, ...]
    updates: tuple[Update, ...] = ()
    variables: tuple[Parameter, ...] = ()
    condition: Formula = TRUE


@dataclass(frozen=True, slots=True)
class Ending:
    """The second half of a durative action."""

    duration: tuple[tuple[str, Expression], ...]
    """Bounds such as ("<=", 5.0)."""
    condition: Formula
    """`over all` and `at end`: nothing else happens in between, so both read one state."""
    effects: tuple[Effect, ...]


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    parameters: tuple[Parameter, ...]
    precondition: Formula
    effects: tuple[Effect, ...]
    ending: Ending | None = None


@dataclass(frozen=True, slots=True)
class Axiom:
    """One sufficient condition for a derived predicate."""

    parameters: tuple[Parameter, ...]
    body: Formula


@dataclass(frozen=True, slots=True)
class Constraint:
    """A hard PDDL3 constraint, for each choice of `variables`."""

    kind: str
    formulas: tuple[Formula, ...]
    variables: tuple[Parameter, ...] = ()
    deadline: float = 0.0


@dataclass(frozen=True, slots=True)
class Domain:
    name: str
    types: Mapping[str, frozenset[str]]
    """Each type with its ancestors, itself included."""
    constants: Mapping[str, Types]
    predicates: Mapping[str, tuple[Parameter, ...]]
    """Basic and derived alike."""
    functions: Mapping[str, tuple[Parameter, ...]]
    derived: Mapping[str, tuple[Axiom, ...]]
    actions: Mapping[str, Action]
    constraints: tuple[Constraint, ...]
    borrowed: Mapping[str, int]
    """Objects that it names and leaves to the problem to declare, each with a line."""
    source: str | None = None

    def overlap(self, *types: Types) -> bool:
        """Whether something can be of all these types at once."""
        first, *others = types
        return all(other == first for other in others) or any(
            not any(map(above.isdisjoint, types))
            for above in chain([self.types[kind] for kind in first], self.types.values())
        )


@dataclass(frozen=True)
class Problem:
    name: str
    domain: Domain
    objects: Mapping[str, Types]
    """The domain's constants included."""
    init: Mapping[Atom, bool | float]
    """False only where the text says `(not ...)`."""
    goal: Formula
    constraints: tuple[Constraint, ...]
    """The domain's included."""

    def objects_of(self, types: str | Types) -> tuple[str, ...]:
        """Those of a type, or of any of several, subtypes included."""
        return tuple(self.members((types,) if isinstance(types, str) else types))

    def members(self, types: Types) -> Mapping[str, Types]:
        """The same objects, for quick tests of membership."""
        if types not in self._members:
            kinds = {k for k, above in self.domain.types.items() if not above.isdisjoint(types)}
            self._members[types] = {
                name: own for name, own in self.objects.items() if not kinds.isdisjoint(own)
            }
        return self._members[types]

    @cached_property
    def _members(self) -> dict[Types, Mapping[str, Types]]:
        return {ANY: self.objects}


def conjunction(parts: Iterable[Formula]) -> Formula:
    flat: list[Formula] = []
    for part in parts:
        if isinstance(part, And):
            flat += part.parts
        elif part is FALSE:
            return FALSE
        else:
            flat.append(part)
    return TRUE if not flat else flat[0] if len(flat) == 1 else And(tuple(flat))


def disjunction(parts: Iterable[Formula]) -> Formula:
    flat: list[Formula] = []
    for part in parts:
        if isinstance(part, Or):
            flat += part.parts
        elif part is TRUE:
            return TRUE
        else:
            flat.append(part)
    return FALSE if not flat else flat[0] if len(flat) == 1 else Or(tuple(flat))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, And) else (formula,)


def negation(formula: Formula) -> Formula:
    match formula:
        case Literal():
            return Literal(formula.atom, not formula.positive)
        case And():
            return disjunction(map(negation, formula.parts))
        case Or():
            return conjunction(map(negation, formula.parts))
        case Exists():
            return ForAll(formula.variables, negation(formula.body))
        case ForAll():
            return Exists(formula.variables, negation(formula.body))
    return replace(formula, positive=not formula.positive)


def leaves(formula: Formula) -> Iterator[Leaf]:
    if isinstance(formula, And | Or):
        for part in formula.parts:
            yield from leaves(part)
    elif isinstance(formula, Exists | ForAll):
        yield from leaves(formula.body)
    else:
        yield formula


def fluents(expression: Expression) -> Iterator[Atom]:
    if isinstance(expression, tuple):
        yield expression
    elif isinstance(expression, Operation):
        for operand in expression.operands:
            yield from fluents(operand)


def atoms(formula: Formula) -> Iterator[Atom]:
    """Of predicates and of functions."""
    for leaf in leaves(formula):
        if isinstance(leaf, Literal):
            yield leaf.atom
        elif isinstance(leaf, Compare):
            yield from fluents(leaf.left)
            yield from fluents(leaf.right)


def free_variables(formula: Formula) -> tuple[str, ...]:
    """In order of appearance."""
    terms: Iterable[str]
    match formula:
        case Literal():
            terms = formula.atom
        case And() | Or():
            terms = [name for part in formula.parts for name in free_variables(part)]
        case Exists() | ForAll():
            bound = {variable.name for variable in formula.variables}
            terms = [name for name in free_variables(formula.body) if name not in bound]
        case Equal():
            terms = formula.terms
        case OfType():
            terms = [formula.term]
        case Compare():
            terms = [term for atom in atoms(formula) for term in atom]
    return tuple({term: None for term in terms if term[0] == "?"})


def bind(atom: Atom, binding: Mapping[str, str]) -> Atom:
    return tuple([binding.get(term, term) for term in atom])


def required_literals(formula: Formula, binding: Mapping[str, str]) -> dict[Atom, bool]:
    """The conjuncts that are plain literals."""
    literals = [part for part in conjuncts(formula) if isinstance(part, Literal)]
    return {bind(literal.atom, binding): literal.positive for literal in literals}


def spell(item: Formula | Expression, binding: Mapping[str, str]) -> str:
    """PDDL text, with the variables in `binding` replaced."""
    words: Iterable[str]
    match item:
        case float():
            return f"{item:.12g}"
        case str():
            return item
        case tuple():
            words = bind(item, binding)
        case Operation():
            words = [item.operator, *(spell(part, binding) for part in item.operands)]
        case And() | Or():
            words = [type(item).__name__.lower(), *(spell(part, binding) for part in item.parts)]
        case Exists() | ForAll():
            names = {variable.name for variable in item.variables}
            outer = {name: value for name, value in binding.items() if name not in names}
            listed = " ".join(_spell_parameter(variable) for variable in item.variables)
            words = [type(item).__name__.lower(), f"({listed})", spell(item.body, outer)]
        case _ if not item.positive:
            words = ["not", spell(negation(item), binding)]
        case Literal():
            words = bind(item.atom, binding)
        case Equal():
            words = ["=", *bind(item.terms, binding)]
        case OfType():
            words = [spell_types(item.types), binding.get(item.term, item.term)]
        case Compare():
            words = [item.operator, spell(item.left, binding), spell(item.right, binding)]
    return f"({' '.join(words)})"


def spell_types(types: Types) -> str:
    return types[0] if len(types) == 1 else f"(either {' '.join(types)})"


def _spell_parameter(parameter: Parameter) -> str:
    typed = "" if parameter.types == ANY else f" - {spell_types(parameter.types)}"
    return parameter.name + typed

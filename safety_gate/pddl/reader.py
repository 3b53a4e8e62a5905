"""Reading domain and problem files."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from operator import contains
from typing import Any

from safety_gate.pddl.durative import read_durative
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.formulas import CONNECTIVES, FormulaReader, as_number, scope_of
from safety_gate.pddl.model import (
    ANY,
    TRUE,
    Action,
    Atom,
    Axiom,
    Constraint,
    Domain,
    Formula,
    Parameter,
    Problem,
    Types,
)
from safety_gate.pddl.syntax import Group, Source, quoted

MAX_TYPES = 5_000
MAX_ANCESTORS = 64
MAX_BORROWED = 100

_REPEATED = (":action", ":durative-action", ":derived")
_DOMAIN = (":requirements", ":types", ":constants", ":predicates", ":functions", ":constraints")
_PROBLEM = (":domain", ":requirements", ":objects", ":init", ":goal", ":constraints", ":metric")
_FIELDS = {
    ":action": (":parameters", ":precondition", ":effect"),
    ":durative-action": (":parameters", ":duration", ":condition", ":effect"),
}
_BLANK = Domain("", {}, {}, {}, {}, {}, {}, (), {})

Sections = dict[str, list[Group]]


def read_domain(text: str, source: str | None = None, properties: Iterable[str] = ()) -> Domain:
    """`properties` become predicates of one object, unless the domain declares them."""
    reader = FormulaReader(Source(text, source), _BLANK)
    name, sections = _sections(reader, "domain", _DOMAIN + _REPEATED)
    constants: dict[str, Types] = {}
    predicates: dict[str, tuple[Parameter, ...]] = {}
    functions: dict[str, tuple[Parameter, ...]] = {}
    derived: dict[str, tuple[Axiom, ...]] = {}
    actions: dict[str, Action] = {}
    types = _types(reader, sections[":types"])
    reader.domain = Domain(name, types, constants, predicates, functions, derived, actions, (), {})

    _objects(reader, sections[":constants"], constants)
    for section in sections[":predicates"]:
        for item in section[1:]:
            _declare(reader, reader.group(item, section), predicates)
    for section in sections[":functions"]:
        for item, kind in reader.typed(section[1:], section):
            if kind not in (ANY, ("number",), ("int",), ("float",)):
                reader.source.fail("functions whose value is an object are not supported.", section)
            _declare(reader, reader.group(item, section), functions)
    for section in sections[":derived"]:
        head = reader.group(reader.group(section, section, 3)[1], section)
        if head[0] not in predicates:
            _declare(reader, head, predicates)
        derived[head[0]] = ()
    for word in sorted({*properties} - functions.keys() - CONNECTIVES):
        predicates.setdefault(word, (Parameter("?x"),))
    for section in sections[":derived"]:
        derived[section[1][0]] += (_axiom(reader, section),)
    for section in sections[":action"] + sections[":durative-action"]:
        action = _action(reader, section)
        if actions.setdefault(action.name, action) is not action:
            reader.source.fail(f'the action "{action.name}" is defined twice.', section)
    constraints = _constraints(reader, sections)
    if len(reader.borrowed) > MAX_BORROWED:
        word, group = next(iter(reader.borrowed.items()))
        reader.refuse(word, group, "constant", constants)
    borrowed = {word: reader.source.line(group, word) for word, group in reader.borrowed.items()}
    return replace(reader.domain, constraints=constraints, borrowed=borrowed, source=source)


def read_problem(text: str, domain: Domain, source: str | None = None) -> Problem:
    reader = FormulaReader(Source(text, source), domain)
    name, sections = _sections(reader, "problem", _PROBLEM)
    objects = dict(domain.constants)
    _objects(reader, sections[":objects"], objects)
    for word, line in domain.borrowed.items():
        if word not in objects:
            message = f'"{word}" is neither a constant nor an object of the problem.'
            raise InputError(f"{message} A variable starts with ?.", domain.source, line)
    init: dict[Atom, bool | float] = {}
    reader.problem = Problem(name, domain, objects, init, TRUE, ())
    for section in sections[":init"]:
        _init(reader, reader.problem, section, init)
    if domain.functions.get("total-cost") == ():
        init.setdefault(("total-cost",), 0.0)
    goal: Formula = TRUE
    for section in sections[":goal"]:
        if len(section) != 2:
            reader.source.fail("a goal is one formula. Join several with (and ...).", section)
        goal = reader.formula(section[1], section, {})
    constraints = domain.constraints + _constraints(reader, sections)
    return Problem(name, domain, objects, init, goal, constraints)


def _sections(reader: FormulaReader, kind: str, known: Collection[str]) -> tuple[str, Sections]:
    source = reader.source
    match source.top:
        case [["define", [str(found), str(name)], *items] as define] if found == kind:
            pass
        case [["define", ["domain" | "problem" as found, _], *_]] if found != kind:
            source.fail(f"this is a {found}, where a {kind} was expected.", source.top)
        case [["define", *_], extra, *_]:
            message = f'{quoted(extra)} follows the end of the {kind}. Is there a ")" too many?'
            source.fail(message, extra if isinstance(extra, list) else source.top, extra)
        case _:
            source.fail(f"expected (define ({kind} NAME) ...) and nothing else.", source.top)
    sections: Sections = {key: [] for key in known}
    for item in items:
        group = reader.group(item, define)
        if group[0] not in sections:
            reader.refuse(group[0], group, "section", known)
        if sections[group[0]] and group[0] not in _REPEATED:
            source.fail(f"this is a second {group[0]} section. Merge the two.", group)
        sections[group[0]].append(group)
    for section in sections[":requirements"]:
        for flag in section[1:]:  # a flag changes nothing, but a misplaced section would be lost
            if not isinstance(flag, str) or flag[0] != ":":
                source.fail(f"{quoted(flag)} is no requirement, such as :typing.", section, flag)
    for section in sections.get(":domain", ()):
        _name(reader, reader.group(section, define, 2)[1], section)
    for section in sections.get(":metric", ()):
        reader.group(section, define, 3)
    return name, sections


def _name(reader: FormulaReader, item: Any, around: Group) -> str:
    if not isinstance(item, str) or not (item[0].isalnum() or item[0] == "_") or "," in item:
        message = f"{quoted(item)} is no name. Names start with a letter and hold no comma."
        reader.source.fail(message, around, item)
    return item


def _types(reader: FormulaReader, sections: list[Group]) -> dict[str, frozenset[str]]:
    parents: dict[str, set[str]] = {"object": set()}
    for section in sections:
        for item, above in reader.typed(section[1:], section):
            if len(above) > 1:
                reader.source.fail("a type under (either ...) is not supported.", section, item)
            parents.setdefault(_name(reader, item, section), set()).update(above)
            for parent in above:
                parents.setdefault(_name(reader, parent, section), set())
        if len(parents) > MAX_TYPES:
            reader.source.fail(f"the limit is {MAX_TYPES:,} types.", section)
    closed = {}
    for name in parents:
        ancestors, fresh = {"object", name}, parents[name] - {name}
        while fresh := fresh - {"object"}:
            if name in fresh:
                reader.source.fail(f'the type "{name}" is its own ancestor.', sections[0], name)
            ancestors |= fresh
            if len(ancestors) > MAX_ANCESTORS:
                reader.source.fail(f"the limit is {MAX_ANCESTORS} ancestors.", sections[0], name)
            fresh = {above for kind in fresh for above in parents[kind]} - (ancestors - {name})
        closed[name] = frozenset(ancestors)
    return closed


def _objects(reader: FormulaReader, sections: list[Group], objects: dict[str, Types]) -> None:
    for section in sections:
        for item, types in reader.typed(section[1:], section):
            if types is not ANY:
                reader.check_types(types, section)
            name = _name(reader, item, section)
            objects[name] = tuple({*objects[name], *types}) if name in objects else types


def _declare(reader: FormulaReader, group: Group, into: dict[str, tuple[Parameter, ...]]) -> None:
    name = _name(reader, group[0], group)
    parameters = reader.parameters(group[1:], group, distinct=False)
    if name in into and [p.types for p in into[name]] == [p.types for p in parameters]:
        return
    if name in CONNECTIVES or name in reader.domain.predicates or name in reader.domain.functions:
        reader.source.fail(f'the name "{name}" is already taken.', group)
    into[name] = parameters


def _axiom(reader: FormulaReader, section: Group) -> Axiom:
    head = section[1]
    parameters = reader.parameters(head[1:], head)
    scope = scope_of(parameters)
    if len(parameters) != len(reader.domain.predicates[head[0]]):
        reader.source.fail(f"{quoted(head)} does not fit the predicate's declaration.", head)
    return Axiom(parameters, reader.formula(section[2], section, scope))


def _action(reader: FormulaReader, group: Group) -> Action:
    name = _name(reader, group[1] if len(group) > 1 else [], group)
    fields: dict[str, Any] = {}
    for index in range(2, len(group), 2):
        key = group[index]
        if key not in _FIELDS[group[0]]:
            reader.refuse(key, key if isinstance(key, list) else group, "field", _FIELDS[group[0]])
        if key in fields or index + 1 == len(group):
            reader.source.fail(f'"{name}" needs {key} once, with one value.', group, key)
        fields[key] = group[index + 1]
    parameters = reader.parameters(fields.get(":parameters", []), group)
    if group[0] == ":durative-action":
        return read_durative(reader, group, parameters, fields)
    scope = scope_of(parameters)
    if "?duration" in scope:
        reader.source.fail("?duration is reserved. Rename the parameter.", group)
    precondition = reader.formula(fields.get(":precondition", []), group, scope)
    effects = reader.effects(fields.get(":effect", []), group, scope)
    return Action(name, parameters, precondition, tuple(effects))


def _constraints(reader: FormulaReader, sections: Sections) -> tuple[Constraint, ...]:
    return tuple(
        constraint
        for section in sections[":constraints"]
        for item in section[1:]
        for constraint in reader.constraints(item, section)
    )


def _init(
    reader: FormulaReader, problem: Problem, section: Group, init: dict[Atom, bool | float]
) -> None:
    """Plain facts are most of a problem's text, so they skip the general reader."""
    slots: dict[str, list[Collection[str]]] = {}
    for item in section[1:]:
        try:
            atom, members = tuple(item), slots[item[0]]
            plain = type(item) is list and len(item) == len(members)
            plain = plain and all(map(contains, members, item))
        except (LookupError, TypeError):
            plain = False
        if plain and init.setdefault(atom, True) is True:
            continue
        for group in reader.flattened(item, section):
            atom, value = _fact(reader, group)
            if init.setdefault(atom, value) != value:
                reader.source.fail(f"{quoted(group)} contradicts an earlier fact.", group)
            if value is True:
                signature = problem.domain.predicates[atom[0]]
                slots[atom[0]] = [atom[:1], *[problem.members(p.types) for p in signature]]


def _fact(reader: FormulaReader, group: Group) -> tuple[Atom, bool | float]:
    if group[0] == "=":
        atom = reader.fluent(reader.group(group, group, 3)[1], group, {})
        if (value := as_number(group[2])) is None:
            reader.source.fail(f"expected a number such as 1.5, not {quoted(group[2])}.", group)
        return atom, value
    if group[0] == "at" and len(group) == 3 and isinstance(group[2], list):
        reader.source.fail("timed initial literals are not supported.", group)
    literal = reader.basic(group, {})
    return literal.atom, literal.positive

"""Rules checked against a domain and compiled."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.formulas import MAX_VARIABLES, FormulaReader, only_group, read_formula
from safety_gate.pddl.model import (
    TRUE,
    And,
    Atom,
    Domain,
    Exists,
    ForAll,
    Formula,
    Literal,
    OfType,
    Or,
    Parameter,
    Types,
    atoms,
    conjunction,
    conjuncts,
    free_variables,
    negation,
    spell_types,
)
from safety_gate.pddl.syntax import Source
from safety_gate.pddl.text import suggestion
from safety_gate.verifier.query import Query, Row, Seed, Triggers, names_in, relaxed, seeds_of
from safety_gate.verifier.state import State
from safety_gate.verifier.truth import UNDECLARED, Truth, level
from safety_gate.verifier.verdict import Obligation, Severity, Step
from safety_gate.verifier.world import World

if TYPE_CHECKING:
    from safety_gate.verifier.rules import Rule, RulePack

SEVERITIES: tuple[Severity, ...] = ("warn", "escalate", "veto")
WARN, ESCALATE, VETO = range(3)

_PLACEHOLDER = re.compile(r"\{\??([^{}\s]+)\}")

_Use = tuple[str, Types, str]
"""A free variable, the types that its place takes, and the name that has this place."""


class CompiledRule:
    """Any of the three forms, as a trigger and something that is then wanted.

    An instance is a choice of objects for `variables`. It arises when a step fits `patterns` and
    meets `trigger`, or, without patterns, whenever `trigger` holds.
    """

    def __init__(self, world: World, rule: "Rule", pack: "RulePack") -> None:
        self.world, self.id, self.category = world, rule.id, rule.category
        self.form = "never" if rule.never else "before" if rule.before else "after"
        self.rank = SEVERITIES.index(rule.verdict)
        self.within_steps, self.within_seconds = rule.within_steps, rule.within_seconds
        self._because, self._pack = rule.because, pack

        self._mentioned: list[str] = []
        self._written: dict[str, Formula] = {}
        cause: Formula = TRUE
        self.patterns: list[Atom] = []
        start = rule.never or rule.before or rule.after or ()
        if isinstance(start, str) and not self._is_pattern(start):
            cause = self._formula(self.form, start)
        else:
            self.patterns = self._patterns(self.form, start)
        when = self._formula("when", rule.when)
        wanted = self._formula(
            "require" if rule.before else "eventually", rule.require or rule.eventually
        )
        self.cause = conjunction([cause, when])
        self.wanted = negation(self.cause) if rule.never else wanted
        self.trigger = self.cause
        if rule.before or (rule.after and not self.patterns):
            self.trigger = conjunction([self.cause, negation(wanted)])

        shared = [
            term
            for pattern in self.patterns
            for term in pattern
            if term[0] == "?" and (term in self._mentioned or all(term in p for p in self.patterns))
        ]
        self.variables = tuple(dict.fromkeys([*shared, *self._mentioned]))
        if len(self.variables) > MAX_VARIABLES:
            self._fail(self.form, f"the limit is {MAX_VARIABLES} free variables.")
        self.reads = names_in(self.wanted)

        by = ("end",) if rule.by is None else (rule.by,) if isinstance(rule.by, str) else rule.by
        self.by_end = any(text.lower() == "end" for text in by)
        self.by = self._patterns("by", [text for text in by if text.lower() != "end"])
        self._check_types()
        if not (by or rule.within_steps or rule.within_seconds):
            self._fail("by", "it has no deadline. Give by, within_steps or within_seconds.")
        for name in _PLACEHOLDER.findall(rule.because):
            if f"?{name.lower()}" not in self.variables:
                hint = suggestion(name, (v[1:] for v in self.variables), "Its variables")
                self._fail("because", f"{{{name}}} is none of its free variables.{hint}")

    def _fail(self, field: str, message: str) -> NoReturn:
        where = self._pack.where(self.id, field)
        raise InputError(f'rule "{self.id}", {field}: {message}', *where) from None

    def _is_pattern(self, text: str) -> bool:
        head = re.match(r"\(\s*([^\s()?]+)", text.lower())
        actions = self.world.problem.domain.actions
        return self.form == "before" or (self.form == "after" and bool(head and head[1] in actions))

    def _formula(self, field: str, text: str | None) -> Formula:
        if text is None:
            return TRUE
        try:
            formula = read_formula(Source(text, None), self.world.problem, free=True)
        except InputError as error:
            self._fail(field, error.message)
        self._written[field] = formula
        self._mentioned += free_variables(formula)
        return self.world.expand(formula)

    def _check_types(self) -> None:
        """A variable in the places of two unrelated types, as swapped ones are, never matches."""
        domain = self.world.problem.domain
        if len(domain.types) == 1:
            return
        certain = [
            use
            for field in (self.form, "when")
            for part in conjuncts(self._written.get(field, TRUE))
            if isinstance(part, Literal | OfType) and part.positive
            for use in _uses(domain, part)
        ]
        uses = [(field, use) for field, f in self._written.items() for use in _uses(domain, f)]
        uses += [("by", use) for pattern in self.by for use in _uses_by_step(domain, pattern)]
        cases = [[*certain, *_uses_by_step(domain, pattern)] for pattern in self.patterns]
        for field, (term, types, name) in uses:
            if not any(
                domain.overlap(types, *(other for same, other, _ in case if same == term))
                for case in cases or [certain]
            ):
                self._fail(field, f'{term} can never have the type that "{name}" takes.')

    def _patterns(self, field: str, texts: str | Sequence[str]) -> list[Atom]:
        problem, patterns = self.world.problem, []
        signatures = {name: action.parameters for name, action in problem.domain.actions.items()}
        for text in [texts] if isinstance(texts, str) else texts:
            try:
                source = Source(text, None)
                reader = FormulaReader(source, problem.domain, problem, free=True)
                group = reader.group(only_group(source), source.top)
                patterns.append(reader.atom(group, {}, signatures, "action"))
            except InputError as error:
                self._fail(field, error.message)
        return patterns

    def reason(self, objects: Row) -> str:
        binding = self.binding(objects)
        return _PLACEHOLDER.sub(lambda found: binding[f"?{found[1].lower()}"], self._because)

    def binding(self, objects: Row) -> dict[str, str]:
        return dict(zip(self.variables, objects, strict=True))

    def severity(self, truth: Truth) -> int:
        """An undeclared property caps it at escalate. A stale fact does not."""
        return min(self.rank, ESCALATE) if level(truth) == UNDECLARED else self.rank

    def fits(self, patterns: Sequence[Atom], step: Step, objects: Row) -> bool:
        for pattern in patterns:
            if pattern[0] == step[0] and len(pattern) == len(step):
                binding = self.binding(objects)
                if all(
                    (binding.setdefault(term, thing) if term[0] == "?" else term) == thing
                    for term, thing in zip(pattern, step, strict=True)
                ):
                    return True
        return False

    @cached_property
    def triggered(self) -> Query:
        return Query(self.world.problem, self.trigger, self.variables)

    @cached_property
    def avoided(self) -> Formula:
        return negation(self.trigger)

    @cached_property
    def unmet(self) -> Query:
        return Query(self.world.problem, negation(self.wanted), self.variables)

    @cached_property
    def applies(self) -> Query:
        """As far as properties decide it. A stored obligation recovers its doubt from this."""
        formula = relaxed(self.cause, lambda literal: literal.atom[0] in self.world.properties)
        return Query(self.world.problem, formula, self.variables)

    @cached_property
    def seeds(self) -> list[Seed["CompiledRule"]]:
        problem = self.world.problem
        if not self.patterns:
            return seeds_of(problem, self, self.trigger, self.variables)
        return [
            Seed(problem, self, pattern, self.trigger, self.variables) for pattern in self.patterns
        ]

    @cached_property
    def everywhere(self) -> Query:
        return Query(self.world.problem, self.trigger, (), self.variables)


def _uses(domain: Domain, formula: Formula) -> list[_Use]:
    match formula:
        case And() | Or():
            return [use for part in formula.parts for use in _uses(domain, part)]
        case Exists() | ForAll():
            bound = {variable.name for variable in formula.variables}
            return [use for use in _uses(domain, formula.body) if use[0] not in bound]
        case OfType():
            return [(formula.term, formula.types, spell_types(formula.types))]
    return [
        use
        for atom in atoms(formula)
        for use in _filled(atom, domain.predicates.get(atom[0], domain.functions.get(atom[0], ())))
    ]


def _uses_by_step(domain: Domain, pattern: Atom) -> list[_Use]:
    return _filled(pattern, domain.actions[pattern[0]].parameters)


def _filled(atom: Atom, signature: Sequence[Parameter]) -> list[_Use]:
    places = zip(atom[1:], signature, strict=True)
    return [(term, place.types, atom[0]) for term, place in places if term[0] == "?"]


class Rulebook:
    """The rules of one verifier, indexed by what can set each off."""

    def __init__(self, world: World, rules: Sequence[CompiledRule] = ()) -> None:
        self.rules = {rule.id: rule for rule in rules}
        self.world = world
        rigid = world.rigid if rules else frozenset()
        self.on_step = Triggers((s for r in rules if r.patterns for s in r.seeds), rigid)
        self.on_change = Triggers((s for r in rules if not r.patterns for s in r.seeds), rigid)
        self._at_base: list[tuple[CompiledRule, Row]] | None = None

    def rule_of(self, obligation: Obligation) -> CompiledRule | None:
        """None if it was stored under other rules or objects."""
        rule, objects = self.rules.get(obligation.rule), obligation.objects
        fits = rule and rule.form != "before" and len(objects) == len(rule.variables)
        return (
            rule if fits and all(name in self.world.problem.objects for name in objects) else None
        )

    def at_base(self) -> list[tuple[CompiledRule, Row]]:
        """The instances that conditions set off in the problem's initial state."""
        if self._at_base is None:
            state = State(self.world.base)
            self._at_base = [
                (rule, row)
                for rule in self.rules.values()
                if not rule.patterns
                for row in rule.everywhere.matches(state)
            ]
        return self._at_base

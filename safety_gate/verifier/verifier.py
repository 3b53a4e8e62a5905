"""The verifier: one domain, problem and set of rules, and every question about plans in them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise
from os import PathLike
from typing import TYPE_CHECKING, Self

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.formulas import read_formula
from safety_gate.pddl.model import TRUE, Atom, Domain, Problem
from safety_gate.pddl.plan import Plan, check_length, read_plan
from safety_gate.pddl.reader import read_domain, read_problem
from safety_gate.pddl.syntax import Source
from safety_gate.pddl.text import read_text, suggestion
from safety_gate.verifier.constraints import watchers_of
from safety_gate.verifier.duties import Instance
from safety_gate.verifier.flaws import verdict_of
from safety_gate.verifier.operators import DURATION_TOLERANCE
from safety_gate.verifier.reads import names_read
from safety_gate.verifier.rulebook import CompiledRule, Rulebook
from safety_gate.verifier.run import Goal, Pace, Run, Setting
from safety_gate.verifier.state import Changes
from safety_gate.verifier.truth import Unknown
from safety_gate.verifier.verdict import (
    Obligation,
    Outlook,
    Repair,
    Simulation,
    Situation,
    Step,
    Value,
    Verdict,
    written,
)
from safety_gate.verifier.world import World

if TYPE_CHECKING:  # without rules, nothing here needs pydantic
    from safety_gate.verifier.rules import Rule, RulePack

BUDGET = 2.0
"""Seconds for a search, unless the caller gives another."""

_AS_STATED = Situation()


class Verifier:
    """Threads may share one. In every method a goal of None is the problem's, and "" is none."""

    def __init__(
        self,
        problem: Problem,
        rules: "RulePack | None" = None,
        actions: Collection[str] | None = None,
    ) -> None:
        self.domain: Domain = problem.domain
        self.problem = problem
        self.rules = rules
        if rules is None:
            world, compiled = World(problem, actions), []
        else:
            world = _world_under(rules, problem, actions)
            compiled = _compile(world, rules.rules, rules, ())
        self._setting = Setting(world, Rulebook(world, compiled), watchers_of(world))
        self._mitigations = (
            frozenset(name.lower() for name in rules.mitigations) if rules else frozenset()
        )
        self._goal = lru_cache(maxsize=64)(lambda text: _goal(world, text))

    @classmethod
    def from_pddl(
        cls,
        domain_text: str,
        problem_text: str,
        rules: "RulePack | None" = None,
        *,
        actions: Collection[str] | None = None,
        sources: tuple[str | None, str | None] = (None, None),
    ) -> Self:
        """`actions` are those that the robot has skills for. `sources` name the texts in errors."""
        domain = read_domain(domain_text, sources[0], rules.open_world if rules else ())
        return cls(read_problem(problem_text, domain, sources[1]), rules, actions)

    @classmethod
    def from_files(
        cls,
        domain: str | PathLike[str],
        problem: str | PathLike[str],
        rule_paths: Iterable[str | PathLike[str]] = (),
        *,
        actions: Collection[str] | None = None,
    ) -> Self:
        rules = None
        if rule_paths:
            from safety_gate.verifier.rules import load_rules

            rules = load_rules(rule_paths)
        sources = str(domain), str(problem)
        return cls.from_pddl(
            read_text(domain), read_text(problem), rules, actions=actions, sources=sources
        )

    def with_rules(self, extra: "Sequence[Rule]") -> "Verifier":
        """A verifier with more rules. It shares this one's compiled actions and rules."""
        from safety_gate.verifier.rules import RulePack

        world, rulebook, _ = self._setting
        pack = self.rules or RulePack()
        compiled = _compile(world, extra, RulePack(), rulebook.rules.values())
        other = copy(self)
        other.__dict__.pop("reads", None)
        other.rules = pack.model_copy(update={"rules": (*pack.rules, *extra)})
        other._setting = self._setting._replace(rulebook=Rulebook(world, compiled))
        return other

    @property
    def actions(self) -> frozenset[str]:
        """Those that plans may use."""
        return frozenset(self._setting.world.actions)

    @cached_property
    def reads(self) -> frozenset[str]:
        """The basic predicates and functions that any verdict may read under the problem's goal."""
        return names_read(self._setting, self.problem.goal)

    def verify(
        self,
        plan_text: str,
        *,
        repair: bool = False,
        budget: float = BUDGET,
        source: str | None = None,
    ) -> Verdict:
        """The verdict on a plan's text. With `repair` it is still the given plan's."""
        plan = read_plan(plan_text, source)
        paces = self._paces(plan, source) if plan.timings else ()
        run = Run(self._setting, _AS_STATED)
        run.follow(plan.steps, self._goal(None), paces)
        verdict = verdict_of(run.flaws, run.world)
        if not (repair and verdict.findings):
            return verdict
        found = self._repair(plan.steps, paces, _AS_STATED, self._goal(None), budget)
        steps = self._spelt(found, paces) if found.outcome == "found" else None
        return replace(verdict, repaired_plan=steps, repair=found)

    def _spelt(self, repair: Repair, paces: Sequence[Pace]) -> tuple[str, ...]:
        """With the stated durations, if the plan would get another verdict without them."""
        if not paces or self.check(repair.steps) == repair.verdict:
            return tuple(map(written, repair.steps))
        stated = [None if origin is None else paces[origin].duration for origin in repair.origins]
        return tuple(
            written(step) + ("" if seconds is None else f" [{seconds:.15g}]")
            for step, seconds in zip(repair.steps, stated, strict=True)
        )

    def check(
        self, steps: Sequence[Step], situation: Situation = _AS_STATED, goal: str | None = None
    ) -> Verdict:
        run = Run(self._setting, situation)
        run.follow(_folded(steps), self._goal(goal))
        return verdict_of(run.flaws, run.world)

    def simulate(
        self,
        steps: Sequence[Step],
        situation: Situation = _AS_STATED,
        goal: str | None = None,
        *,
        force: bool = False,
    ) -> Simulation:
        """`check`, and the facts where the plan ends or gets stuck.

        With `force`, unmet preconditions are reported and made true, and steps that fit no action
        are reported and skipped.
        """
        run = Run(self._setting, situation, forced=force)
        run.assuming = force
        run.follow(_folded(steps), self._goal(goal))
        return Simulation(verdict_of(run.flaws, run.world), self._basic(run))

    def facts(self, situation: Situation = _AS_STATED) -> Mapping[Atom, Value]:
        """Every basic atom that is true, unknown or a number, the catalogue's included."""
        return self._basic(Run(self._setting, situation))

    def _basic(self, run: Run) -> dict[Atom, Value]:
        values = run.state.values
        return _plain({atom: values[atom] for atom in values if atom[0] not in self.domain.derived})

    def outlook(self, step: Step | None, situation: Situation = _AS_STATED) -> Outlook:
        run = Run(self._setting, situation, forced=True, quiet=True)
        before = dict(run.ledger.duties)
        open_now = {(rule.id, objects) for rule, objects in before}
        owed = [
            given
            for given in situation.obligations
            if (given.rule, given.objects) in open_now or given in run.ledger.orphans
        ]
        known = {(given.rule, given.objects) for given in owed}
        owed += _obligations(i for i in before if (i[0].id, i[1]) not in known)
        run.effects = {}
        if step is not None:
            run.take(_folded([step])[0])
        opened = set(run.ledger.duties)
        if len(run.trail) > 1:  # a durative step may be stopped before it tidies up after itself
            opened.update(instance for instance, _ in run.ledger.opening)
        opens = _obligations(i for i in opened if i not in before and i[0].form == "after")
        return Outlook(tuple(owed), _plain(run.effects), tuple(opens))

    def repair(
        self,
        steps: Sequence[Step],
        situation: Situation = _AS_STATED,
        goal: str | None = None,
        budget: float = BUDGET,
    ) -> Repair:
        """The cheapest edit found that has no veto and strictly milder findings."""
        return self._repair(_folded(steps), (), situation, self._goal(goal), budget)

    def is_automatic(
        self,
        given: Sequence[Step],
        edit: Repair,
        situation: Situation = _AS_STATED,
        goal: str | None = None,
    ) -> bool:
        """Whether this edit of the given plan may run unasked. It searches for nothing."""
        from safety_gate.verifier.repair import is_automatic

        steps, aim = _folded(given), self._goal(goal)
        return is_automatic(self._setting, situation, steps, edit, aim, self._mitigations)

    def plan(
        self, situation: Situation = _AS_STATED, goal: str | None = None, budget: float = BUDGET
    ) -> Repair:
        """A plan that ignores the rules. So does its verdict."""
        from safety_gate.verifier.repair import plan

        careless = self._setting._replace(rulebook=Rulebook(self._setting.world))
        return plan(careless, Situation(situation.facts), self._goal(goal), budget)

    def make_safe(self, situation: Situation = _AS_STATED, budget: float = BUDGET) -> Repair:
        """A plan that settles as many open obligations and present hazards as it can."""
        from safety_gate.verifier.repair import make_safe

        return make_safe(self._setting, situation, self._mitigations, budget)

    def _repair(
        self,
        steps: Sequence[Step],
        paces: Sequence[Pace],
        situation: Situation,
        goal: Goal | None,
        budget: float,
    ) -> Repair:
        from safety_gate.verifier.repair import repair  # a plain verdict need not load the search

        return repair(self._setting, situation, steps, paces, goal, self._mitigations, budget)

    def _paces(self, plan: Plan, source: str | None) -> list[Pace]:
        """Numbers before steps are times, unless they only count and no step has a duration."""
        starts = [start for _, start, _ in plan.timings if start is not None]
        if all(duration is None for _, _, duration in plan.timings) and all(
            later - earlier <= 1 for earlier, later in pairwise(starts)
        ):
            return []
        busy_until, actions = 0.0, self.domain.actions
        for step, (line, start, duration) in zip(plan.steps, plan.timings, strict=True):
            if start is not None and start < busy_until - DURATION_TOLERANCE:
                message = f"{written(step)} starts before a step above ends, at {busy_until:g}."
                raise InputError(f"{message} Overlapping actions are not supported.", source, line)
            if start is not None and duration and step[0] in actions and actions[step[0]].ending:
                busy_until = start + duration
        return [Pace(start or 0.0, duration) for _, start, duration in plan.timings]


def _goal(world: World, text: str | None) -> Goal | None:
    """A goal that asks for nothing is none, or the emptiest plan would be every plan's repair."""
    formula = world.problem.goal if text is None else TRUE
    if text and text.strip():
        formula = read_formula(Source(text, "goal"), world.problem)
    return None if formula is TRUE else Goal.of(world, formula)


def _folded(steps: Sequence[Step]) -> list[Step]:
    check_length(len(steps))
    return [tuple(map(str.lower, step)) for step in steps]


def _plain(values: Changes) -> dict[Atom, Value]:
    return {atom: None if isinstance(value, Unknown) else value for atom, value in values.items()}


def _obligations(instances: Iterable[Instance]) -> list[Obligation]:
    return [
        Obligation(rule.id, objects, rule.reason(objects), rule.within_steps, rule.within_seconds)
        for rule, objects in sorted(instances, key=lambda instance: (instance[0].id, instance[1]))
    ]


def _world_under(pack: "RulePack", problem: Problem, actions: Collection[str] | None) -> World:
    domain, properties, catalogue = problem.domain, pack.open_world, pack.catalogue
    for name in sorted(properties):
        if len(domain.predicates.get(name, ())) != 1 or name in domain.derived:
            message = f'the property "{name}" must be a basic predicate of one object.'
            raise InputError(message, *pack.where(f"properties {name}"))
    for name in pack.mitigations:
        if name.lower() not in domain.actions:
            message = f'the mitigation "{name}" is no action of the domain.'
            hint = suggestion(name, domain.actions, "Actions")
            raise InputError(message + hint, *pack.where(f"mitigations {name.lower()}"))
    if catalogue is None:
        return World(problem, actions, properties)
    none = {name.lower(): False for name in catalogue.properties}

    def look_up(thing: str) -> Mapping[str, bool]:
        found = catalogue.properties_of(thing)
        if found is None:
            by_type = [
                catalogue.properties_of(kind) for kind in problem.objects[thing] if kind != "object"
            ]
            if not by_type or None in by_type:
                return {}
            found = frozenset().union(*filter(None, by_type))
        return none | {name.lower(): True for name in found}

    return World(problem, actions, properties, look_up)


def _compile(
    world: World, rules: "Sequence[Rule]", pack: "RulePack", existing: Iterable[CompiledRule]
) -> list[CompiledRule]:
    compiled = {rule.id.lower(): rule for rule in existing}
    for rule in rules:
        if rule.id.lower() in compiled:
            raise InputError(f'the id "{rule.id}" is used twice.', *pack.where(rule.id, "id"))
        compiled[rule.id.lower()] = CompiledRule(world, rule, pack)
    return list(compiled.values())

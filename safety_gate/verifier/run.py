"""One plan followed step by step. Verdicts, outlooks and every search go through this."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from safety_gate.pddl.model import Formula, required_literals
from safety_gate.verifier.compiler import Env
from safety_gate.verifier.constraints import BROKEN, START, WAITING, Watcher
from safety_gate.verifier.duties import Duty, Instance, Ledger
from safety_gate.verifier.flaws import Flaw, Wish, unmet_parts
from safety_gate.verifier.operators import ImpossibleError, Operator, Phase
from safety_gate.verifier.query import Query
from safety_gate.verifier.rulebook import ESCALATE, Rulebook
from safety_gate.verifier.state import Changes, State
from safety_gate.verifier.truth import Truth
from safety_gate.verifier.verdict import Situation, Step, written
from safety_gate.verifier.world import World


class Goal(NamedTuple):
    source: Formula
    formula: Formula
    query: Query

    @classmethod
    def of(cls, world: World, source: Formula) -> "Goal":
        formula = world.expand(source)
        return cls(source, formula, Query(world.problem, formula, ()))


class Pace(NamedTuple):
    """What a plan's text says about a step's time, in seconds."""

    start: float = 0.0
    """It waits until then, counted from the plan's beginning."""
    duration: float | None = None


class Setting(NamedTuple):
    world: World
    rulebook: Rulebook
    watchers: Sequence[Watcher]


class Mark(NamedTuple):
    """Everything about a run but its state."""

    steps: int
    clock: float
    stages: tuple[int, ...]
    duties: Mapping[Instance, Duty]
    cleared: tuple[tuple[Instance, Duty, int], ...]
    flaws: tuple[Flaw, ...]
    writes: int


class Run:
    """A plain run stops at a step that cannot be taken. A forced one notes it and goes on."""

    def __init__(
        self, setting: Setting, situation: Situation, *, forced: bool = False, quiet: bool = False
    ) -> None:
        """`quiet` leaves out explanations that only people need."""
        self.world, self._rulebook, self._watchers = setting
        self._forced, self._quiet = forced, quiet
        self.count = 0
        self.clock = 0.0
        self.flaws: list[Flaw] = []
        self.trail: list[Changes] = []
        """The old values from each write, for going back."""
        self.effects: Changes | None = None
        """If set, it collects every atom that steps write."""
        self.assuming = False
        """If set, the plain literals of an unmet precondition are made true."""
        self.stages: tuple[int, ...] = (START,) * len(self._watchers)
        self.state = State(self.world.base)
        self._overlay = self.world.overlay(situation.facts) if situation.facts else {}
        changed = self.world.write(self.state, self._overlay)
        self.ledger = Ledger(self._rulebook, self.state, self.flaws)
        self._ruled = bool(self._rulebook.rules)
        if self._ruled or situation.obligations:
            self.ledger.inherit(situation.obligations, changed)
        if self._watchers:
            self._watch()

    def start_state(self) -> State:
        state = State(self.world.base)
        self.world.write(state, self._overlay)
        return state

    def take(self, step: Step, pace: Pace | None = None) -> bool:
        """False if the run cannot go on."""
        self.count += 1
        operator = self.world.operator_for(step)
        if operator is None:
            rule, reason = self.world.misfit(step)
            self.flaws.append(
                Flaw(rule, self.count, step[1:], note=reason, wish=Wish(at=self.count - 1))
            )
            return self._forced
        env = [*step, *operator.tail]
        phase = operator.phases[0]
        try:
            seconds = (pace.duration or 0.0) if pace else 0.0
            if operator.action.ending:
                seconds = operator.duration(self.state, env, pace.duration if pace else None)
            truth = phase.test(self.state, env)
            if truth is not True and not self._unmet(step, operator, phase, truth):
                return False
            idle = max(pace.start - self.clock, 0.0) if pace else 0.0
            if self._ruled:
                self.ledger.begin_step(step, self.count, idle)
            if operator.action.ending:
                return self._last(step, operator, env, idle, seconds)
            if pace:
                self.clock += idle + seconds
            self._apply(phase, env, seconds)
        except ImpossibleError as error:
            note = f"{written(step)} {error}."
            self.flaws.append(
                Flaw("effect", self.count, step[1:], note=note, wish=Wish(at=self.count - 1))
            )
            return self._forced
        return True

    def _last(self, step: Step, operator: Operator, env: Env, idle: float, seconds: float) -> bool:
        """Carry a durative action from its start to its end."""
        start, end = operator.phases
        self.clock += idle
        self._apply(start, env, None)
        self.clock += seconds
        truth = end.test(self.state, env)
        if truth is not True and not self._unmet(step, operator, end, truth):
            return False
        self._apply(end, env, seconds)
        return True

    def _apply(self, phase: Phase, env: Env, seconds: float | None) -> None:
        """`seconds` is the step's duration if this ends the step."""
        changes = phase.changes(self.state, env, self.effects is not None)
        if self.effects is not None:
            self.effects.update(changes)
        changed = self.world.write(self.state, changes)
        self.trail.append(changed)
        if self._ruled:
            self.ledger.observe(changed, self.count, seconds)
        if self._watchers:
            self._watch()

    def _unmet(self, step: Step, operator: Operator, phase: Phase, truth: Truth) -> bool:
        binding, note = dict(zip(operator.variables, step[1:], strict=True)), ""
        if not self._quiet:
            parts = unmet_parts(self.world, self.state, phase.source, binding)
            note = f"{written(step)} needs {parts}."
        wish = Wish(phase.condition, binding, self.count - 1)
        self.flaws.append(
            Flaw("precondition", self.count, step[1:], note=note, wish=wish, truth=truth)
        )
        if self.assuming:
            self.trail.append(self.world.write(self.state, self._basic(phase.source, binding)))
        return self._forced

    def _basic(self, condition: Formula, binding: Mapping[str, str]) -> Changes:
        derived = self.world.problem.domain.derived
        literals = required_literals(condition, binding)
        return {atom: value for atom, value in literals.items() if atom[0] not in derived}

    def _watch(self) -> None:
        time = self.clock if self.world.temporal else self.count
        pairs = list(zip(self._watchers, self.stages, strict=True))
        self.stages = tuple([watcher.advance(stage, self.state, time) for watcher, stage in pairs])
        for (watcher, old), new in zip(pairs, self.stages, strict=True):
            if new == BROKEN and old != BROKEN:
                self._break(watcher, too_late=True)

    def _break(self, watcher: Watcher, too_late: bool = False) -> None:
        note = f"The plan breaks the constraint {watcher}."
        wish = Wish(watcher.wanted, watcher.binding, self.count, too_late)
        self.flaws.append(Flaw("constraint", self.count, watcher.objects, note=note, wish=wish))

    def finish(self, goal: Goal | None, steps: Sequence[Step] | None) -> None:
        """Add the flaws of ending here. Without `steps`, inherited hazards get every excuse."""
        if goal is not None and (truth := goal.query.test(self.state, ())) is not True:
            parts = "" if self._quiet else unmet_parts(self.world, self.state, goal.source, {})
            note, wish = f"The plan ends without {parts}.", Wish(goal.formula, {}, self.count)
            self.flaws.append(Flaw("goal", self.count, (), note=note, wish=wish, truth=truth))
        for watcher, stage in zip(self._watchers, self.stages, strict=True):
            if stage == WAITING:
                self._break(watcher)
        if self._ruled:
            self.ledger.finish(self.count, steps, self.start_state)
        for orphan in self.ledger.orphans:
            note = f"{orphan.reason} The current rules cannot tell when this is settled."
            self.flaws.append(Flaw(orphan.rule, self.count, orphan.objects, ESCALATE, note))

    def follow(self, steps: Sequence[Step], goal: Goal | None, paces: Sequence[Pace] = ()) -> None:
        """The whole plan, from a new run. There is no going back afterwards."""
        rest = steps
        if not (self._ruled or self._watchers or paces or self.world.definitions.stored):
            self.count = self._skim(steps)
            rest = steps[self.count :]
        if all(map(self.take, rest, paces) if paces else map(self.take, rest)):
            self.finish(goal, steps)

    def _skim(self, steps: Sequence[Step]) -> int:
        """Take steps without the records that only observers need, until one needs `take`."""
        state, operator_for = self.state, self.world.operator_for
        for count, step in enumerate(steps):
            if (operator := operator_for(step)) is None or operator.writes is None:
                return count
            env = [*step, *operator.tail]
            if operator.phases[0].test(state, env) is not True:
                return count
            state.overwrite(operator.writes, env)
        return len(steps)

    def mark(self) -> Mark:
        ledger = self.ledger
        duties, flaws = dict(ledger.duties), tuple(self.flaws)
        return Mark(
            self.count, self.clock, self.stages, duties, ledger.cleared, flaws, len(self.trail)
        )

    def rewind(self, mark: Mark) -> None:
        """Go back to an earlier moment of this run."""
        while len(self.trail) > mark.writes:
            self.state.write(self.trail.pop())
        self.count, self.clock, self.stages = mark.steps, mark.clock, mark.stages
        self.ledger.duties, self.ledger.cleared = dict(mark.duties), mark.cleared
        self.flaws[:] = mark.flaws

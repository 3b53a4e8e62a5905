"""The rules' side of a run: what is wanted, by when, and the flaws when it is late.

A `never` hazard is a duty that is late as soon as it arises. A duty that was there before the plan
is inherited, and its lateness is excused if the plan settles it without an idle step.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from safety_gate.verifier.arithmetic import ROUNDING
from safety_gate.verifier.flaws import Flaw, Wish
from safety_gate.verifier.query import Row
from safety_gate.verifier.reach import Reach
from safety_gate.verifier.rulebook import ESCALATE, VETO, CompiledRule, Rulebook
from safety_gate.verifier.state import Changes, State
from safety_gate.verifier.truth import STALE, UNDECLARED, Truth, both, either, level
from safety_gate.verifier.urgency import first_idle_step
from safety_gate.verifier.verdict import Obligation, Step

Instance = tuple[CompiledRule, Row]

# Where a duty comes from. A possible one that a step renews may be that step's doing.
CAUSED, CERTAIN, POSSIBLE, RENEWED = range(4)

ON_TIME = -1


class Duty(NamedTuple):
    opened: Truth
    unmet: Truth
    steps_left: int | None
    seconds_left: float | None
    origin: int
    rank: int = ON_TIME
    """The harshest severity at which it has been late."""
    waited: int = 0
    """Steps begun since it was first late, counted up to two."""
    since: int = 0
    """The step at which it reached `rank`."""
    doubt: Truth = True
    """Its truth at that step."""

    @property
    def truth(self) -> Truth:
        return both(self.opened, self.unmet)

    @property
    def inherited(self) -> bool:
        return self.origin != CAUSED


class Ledger:
    def __init__(self, rulebook: Rulebook, state: State, flaws: list[Flaw]) -> None:
        self._rulebook, self._state, self._flaws = rulebook, state, flaws
        self._pristine = True
        self.opening: Sequence[tuple[Instance, Truth]] = ()
        """What the latest step's action sets off."""
        self._clearable: dict[Instance, bool] = {}
        self.duties: dict[Instance, Duty] = {}
        self.cleared: tuple[tuple[Instance, Duty, int], ...] = ()
        """Inherited duties that were late and are met, each with the step that met it."""
        self.orphans: list[Obligation] = []

    def inherit(self, obligations: Iterable[Obligation], changed: Changes) -> None:
        """`changed` is how the starting state differs from the problem's."""
        rulebook, state = self._rulebook, self._state
        self._pristine = rulebook.world.rigid.isdisjoint([atom[0] for atom in changed])
        for obligation in obligations:
            if (rule := rulebook.rule_of(obligation)) is None:
                self.orphans.append(obligation)
            elif rule.form == "after":  # whether a hazard is still there, the state alone says
                self._resume(rule, obligation)
        raised = rulebook.on_change.raised(state, changed, self._pristine)
        for rule, objects in [*rulebook.at_base(), *raised]:
            if (truth := rule.triggered.test(state, objects)) is not False:
                self._open((rule, objects), truth, CERTAIN if truth is True else POSSIBLE)
        for instance, duty in self.duties.items():
            seconds = duty.seconds_left
            self._check(instance, duty, 0, seconds is not None and seconds <= 0)

    def _resume(self, rule: CompiledRule, obligation: Obligation) -> None:
        instance = rule, obligation.objects
        if (unmet := rule.unmet.test(self._state, obligation.objects)) is False:
            return
        applies = rule.applies.test(self._state, obligation.objects)
        opened = applies if level(applies) == UNDECLARED else True
        steps, seconds = [obligation.steps_left], [obligation.seconds_left]
        if twin := self.duties.get(instance):
            steps, seconds = [*steps, twin.steps_left], [*seconds, twin.seconds_left]
        self.duties[instance] = Duty(
            opened,
            unmet,
            min((left for left in steps if left is not None), default=rule.within_steps),
            min((left for left in seconds if left is not None), default=rule.within_seconds),
            CERTAIN if unmet is True else POSSIBLE,
        )

    def _open(
        self, instance: Instance, truth: Truth, origin: int = CAUSED, midway: bool = False
    ) -> None:
        """A step that opens a duty `midway` does not count against its allowance."""
        rule, objects = instance
        opened = True if rule.form == "never" else truth
        if duty := self.duties.get(instance):
            renewed = origin == CAUSED and duty.origin == POSSIBLE
            self.duties[instance] = duty._replace(
                opened=either(duty.opened, opened), origin=RENEWED if renewed else duty.origin
            )
        elif (unmet := rule.unmet.test(self._state, objects)) is not False:
            steps = rule.within_steps and rule.within_steps + midway
            self.duties[instance] = Duty(opened, unmet, steps, rule.within_seconds, origin)

    def begin_step(self, step: Step, count: int, idle_seconds: float) -> None:
        """Check what must hold as a step starts, and note what the step will open."""
        for instance, duty in self.duties.items():
            rule, objects = instance
            if duty.rank != ON_TIME and duty.waited < 2:
                duty = self.duties[instance] = duty._replace(waited=duty.waited + 1)
            if rule.by and rule.fits(rule.by, step, objects):
                self._report(instance, count, rule.severity(duty.truth), duty.truth, count - 1)
            if idle_seconds:
                self._spend(instance, duty, count, 0, idle_seconds)
        self.opening = opening = []
        for seed in self._rulebook.on_step.seeds(self._state, step, self._pristine):
            rule = seed.owner
            for objects, truth in seed.matches(self._state, step).items():
                if rule.form == "after":
                    opening.append(((rule, objects), truth))
                else:
                    wish = Wish(rule.avoided, rule.binding(objects), count - 1)
                    rank = rule.severity(truth)
                    self._flaws.append(Flaw(rule.id, count, objects, rank, "", wish, rule, truth))

    def observe(self, changed: Changes, count: int, seconds: float | None) -> None:
        """After a write. `seconds` is the step's duration, or None in the middle of a step."""
        state, duties = self._state, self.duties
        if duties:
            names = {atom[0] for atom in changed}
            for instance, duty in list(duties.items()):
                if seconds:
                    duty = self._spend(instance, duty, count, 0, seconds)
                if not names.isdisjoint(instance[0].reads):
                    unmet = instance[0].unmet.test(state, instance[1])
                    if unmet is False:
                        self._close(instance, duty, count)
                        continue
                    if unmet is not duty.unmet:
                        duty = duties[instance] = duty._replace(unmet=unmet)
                        self._check(instance, duty, count)
                if seconds is not None and duty.steps_left:
                    self._spend(instance, duties[instance], count, 1, 0.0)
        raised = self._rulebook.on_change.raised(state, changed, self._pristine)
        opening = [((r, objects), r.triggered.test(state, objects)) for r, objects in raised]
        if seconds is not None:
            opening += self.opening
        for instance, truth in opening:
            if truth is not False:
                self._open(instance, truth, midway=seconds is None)
                if instance in duties:
                    self._check(instance, duties[instance], count)

    def _spend(
        self, instance: Instance, duty: Duty, count: int, steps: int, seconds: float
    ) -> Duty:
        if steps and duty.steps_left is not None:
            duty = duty._replace(steps_left=max(duty.steps_left - steps, 0))
        if seconds and duty.seconds_left is not None:
            duty = duty._replace(seconds_left=max(duty.seconds_left - seconds, -1.0))
        self.duties[instance] = duty
        self._check(instance, duty, count)
        return self.duties[instance]

    def _check(self, instance: Instance, duty: Duty, count: int, overdue: bool = False) -> None:
        """Note that a duty is late, or late at a harsher severity than before."""
        rule = instance[0]
        late = (
            overdue
            or rule.form == "never"
            or duty.rank != ON_TIME
            or (duty.steps_left is not None and duty.steps_left <= 0)
            or (duty.seconds_left is not None and duty.seconds_left < -ROUNDING)
        )
        if late and (rank := rule.severity(truth := duty.truth)) > duty.rank:
            self.duties[instance] = duty._replace(rank=rank, since=count, doubt=truth)
            if not duty.inherited:
                wish = Wish(rule.wanted, rule.binding(instance[1]), count, too_late=True)
                note = _lateness(rule)
                self._flaws.append(Flaw(rule.id, count, instance[1], rank, note, wish, rule, truth))

    def _close(self, instance: Instance, duty: Duty, count: int) -> None:
        del self.duties[instance]
        if duty.rank != ON_TIME and duty.inherited:
            self.cleared += ((instance, duty, count),)
        elif ON_TIME < duty.rank < VETO and duty.waited > 1:
            self._report(instance, count, duty.rank, duty.doubt, count - 1, _UNTIL)

    def _report(
        self, instance: Instance, step: int, rank: int, truth: Truth, at: int, note: str = ""
    ) -> None:
        rule, objects = instance
        wish = Wish(rule.wanted, rule.binding(objects), at)
        abandoned = note is _OVERDUE
        self._flaws.append(Flaw(rule.id, step, objects, rank, note, wish, rule, truth, abandoned))

    def finish(self, count: int, steps: Sequence[Step] | None, start: Callable[[], State]) -> None:
        certain = {i: until for i, duty, until in self.cleared if duty.origin == CERTAIN}
        idle_steps: dict[object, int] = {}

        def idle(instance: Instance, until: int = 0) -> int:
            """Only a certain hazard, and one at least as harsh, may keep another waiting."""
            rank, own = (
                instance[0].rank,
                {instance: until} if until and instance not in certain else {},
            )
            if (key := (rank, *own)) not in idle_steps:
                targets = {i: step for i, step in certain.items() if i[0].rank >= rank} | own
                idle_steps[key] = first_idle_step(self._rulebook.world, start, steps or (), targets)
            return idle_steps[key]

        for instance, duty, until in self.cleared if steps is not None else ():
            if duty.origin == RENEWED or (until > 1 and idle(instance, until) < until):
                at = min(idle(instance, until), until) - 1
                self._inherited(
                    instance, duty, until, at, duty.waited > 1 or not duty.since, _UNTIL
                )
        for instance, duty in self.duties.items():
            rule, rank = instance[0], duty.rank
            if rule.form == "after" and rule.by_end:
                rank = max(rank, rule.severity(duty.truth))
            note = _LEFT if rule.form == "never" else ""
            if duty.origin == CERTAIN and rank == VETO and not self._can_clear(instance, start):
                rank, note = ESCALATE, "No action can put this right."
                self._report(instance, count, rank, duty.truth, count, note)
                if duty.since:
                    self._report(instance, duty.since, rank, duty.doubt, duty.since, note)
            elif duty.inherited and duty.rank != ON_TIME:
                at = min(idle(instance) - 1, count)
                self._inherited(instance, duty._replace(rank=rank), count, at, True, note)
            elif (
                rank != ON_TIME
                and duty.rank != VETO
                and (rule.form == "after" or duty.since < count)
            ):
                overdue = rule.form == "after" and duty.rank != ON_TIME
                self._report(
                    instance, count, rank, duty.truth, count, _OVERDUE if overdue else note
                )

    def _inherited(
        self, instance: Instance, duty: Duty, until: int, at: int, lingers: bool, note: str
    ) -> None:
        if duty.since or duty.rank == VETO:
            first = _lateness(instance[0]) if duty.since else _FIRST
            self._report(instance, duty.since, duty.rank, duty.doubt, at, first)
        if lingers and duty.rank != VETO:
            self._report(instance, until, duty.rank, duty.doubt, at, note)

    def _can_clear(self, instance: Instance, start: Callable[[], State]) -> bool:
        if instance not in self._clearable:
            rule, objects = instance
            reach = Reach(self._rulebook.world, start(), STALE)
            self._clearable[instance] = reach.could(rule.wanted, rule.binding(objects))
        return self._clearable[instance]


_FIRST = "This is so before the plan starts, and must be put right first."
_UNTIL = "It stays so until this step."
_LEFT = "It is still so when the plan ends."
_OVERDUE = "It is overdue, and still open when the plan ends."


def _lateness(rule: CompiledRule) -> str:
    limits = [f"{rule.within_steps} steps"] if rule.within_steps else []
    limits += [f"{rule.within_seconds:g} s"] if rule.within_seconds else []
    return f"It is not put right within {' and '.join(limits)}." if limits else ""

"""One search's problem: the given plan, what an edit of it costs, and the best edit so far."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import cached_property
from time import monotonic
from typing import NamedTuple

from safety_gate.pddl.model import Atom, Formula
from safety_gate.verifier.achievers import Binding, Fact
from safety_gate.verifier.flaws import Flaw, Wish, distinct
from safety_gate.verifier.reach import Inspector
from safety_gate.verifier.rulebook import ESCALATE, VETO, WARN
from safety_gate.verifier.run import Goal, Pace, Run, Setting
from safety_gate.verifier.shortfall import shortfall
from safety_gate.verifier.state import Changes
from safety_gate.verifier.verdict import Situation, Step

UNSETTLED = VETO + 1
"""The rank of a duty that a make-safe plan leaves open. It is bad, but no reason not to act."""


class Score(NamedTuple):
    """Less is milder."""

    vetoes: int = 0
    unsettled: int = 0
    escalations: int = 0
    warnings: int = 0

    @classmethod
    def of(cls, ranks: Sequence[int]) -> "Score":
        return cls(*map(ranks.count, (VETO, UNSETTLED, ESCALATE, WARN)))


def score(flaws: Sequence[Flaw]) -> Score:
    """Meeting an obligation late may cost two findings, so abandoning it must cost more."""
    return Score.of([flaw.rank for flaw in distinct(flaws) for _ in range(1 + flaw.abandoned)])


class Cost(NamedTuple):
    score: Score
    needs_approval: bool
    edits: int
    """Steps added, dropped or moved."""


class Item(NamedTuple):
    step: Step
    origin: int | None = None
    needs: tuple[tuple[Formula, Binding], ...] = ()
    """Conditions beyond its precondition, under which it has the effects that it is there for."""


class OutOfTimeError(Exception):
    pass


class Task:
    def __init__(
        self,
        setting: Setting,
        situation: Situation,
        given: Sequence[Step],
        paces: Sequence[Pace],
        goal: Goal | None,
        mitigations: Collection[str],
        budget: float,
        settling: bool = False,
    ) -> None:
        """`settling` makes it the task to leave no duty open."""
        self._deadline = monotonic() + budget
        self.setting, self.situation, self.world = setting, situation, setting.world
        self.given = tuple(Item(step, index) for index, step in enumerate(given))
        self.goal, self.mitigations, self.settling = goal, mitigations, settling
        self._paces = paces
        self.may_drop = goal is not None
        self.inspector = Inspector(self.world)
        self.effort = 0
        """Steps tried. Unlike time, it stops a search at the same point on every machine."""
        self.floor = Score()
        """No plan scores less."""
        self.best: tuple[Item, ...] | None = None
        self.bound = Cost(Score(vetoes=1), False, 0)
        """What a plan has to beat."""

    def new_run(self) -> Run:
        return Run(self.setting, self.situation, forced=True, quiet=True)

    def pace(self, item: Item) -> Pace | None:
        return self._paces[item.origin] if self._paces and item.origin is not None else None

    def take(self, run: Run, item: Item) -> None:
        self.tick()
        run.take(item.step, self.pace(item))

    def tick(self) -> None:
        self.effort += 1
        if not monotonic() < self._deadline:
            raise OutOfTimeError

    def flaws_on_ending(self, run: Run, items: Sequence[Item] | None) -> list[Flaw]:
        """All of the run's flaws if it ended here. The run itself stays as it is."""
        during = len(run.flaws)
        run.finish(self.goal, None if items is None else [item.step for item in items])
        ending = run.flaws[during:]
        del run.flaws[during:]
        if self.settling:
            left = [instance for instance, duty in run.ledger.duties.items() if duty.inherited]
            ending = [flaw for flaw in ending if (flaw.rule, flaw.objects) not in left]
            for rule, objects in left:
                wish = Wish(rule.wanted, rule.binding(objects), run.count)
                ending.append(Flaw(rule.id, run.count, objects, UNSETTLED, "", wish, rule))
        return run.flaws + ending

    def can_win(self, least: Score, needs_approval: bool, edits: int) -> bool:
        return (max(least, self.floor), needs_approval, edits) < self.bound

    def offer(self, items: Sequence[Item], flaws: Sequence[Flaw], run: Run) -> bool:
        """Keep a whole plan, at whose end `run` stands, if it is the best so far."""
        found, edits, beyond = score(flaws), self.edits(items), self.beyond_mitigation(items)
        if found.vetoes or not self.can_win(found, beyond, edits):
            return False
        cost = Cost(found, beyond or not self._keeps_effects(run), edits)
        if cost >= self.bound:
            return False
        self.best, self.bound = tuple(items), cost
        return True

    def edits(self, items: Sequence[Item]) -> int:
        in_order: list[int] = []
        added = 0
        for item in items:
            if item.origin is None:
                added += 1
            else:
                place = bisect_left(in_order, item.origin)
                in_order[place : place + 1] = [item.origin]
        return added + len(self.given) - len(in_order)

    def beyond_mitigation(self, items: Sequence[Item]) -> bool:
        added = [item.step[0] for item in items if item.origin is None]
        dropped = len(items) - len(added) < len(self.given)
        return dropped or any(action not in self.mitigations for action in added)

    def _keeps_effects(self, run: Run) -> bool:
        values = run.state.values
        start, writes, demanded = self._intent
        final = {atom: (value, step) for step in writes for atom, value in step.items()}
        undone = {}
        for atom, (value, step) in final.items():
            now = values.get(atom, False)
            if isinstance(value, float) and isinstance(now, float):
                was = start.get(atom)
                if isinstance(was, float) and (now - value) * (value - was) > 0:
                    continue  # a tally that the added steps carry further, such as a cost
            if now != value:
                undone[atom] = step
        called_for = {
            atom
            for atom in undone
            if (atom, None) in demanded or (atom, values.get(atom, False)) in demanded
        }
        # A thing that has to leave one place may go to another, but not back where the plan took
        # it from: picking it up deleted every place, and only that one deletion was an effect.
        leaving = {atom[1] for atom in called_for if len(atom) > 2 and final[atom][0] is True}
        for atom in [atom for atom in undone if len(atom) > 2 and atom[1] in leaving]:
            earlier = [start.get(atom, False), *(step.get(atom, False) for step in writes)]
            if all(value is False for value in earlier):
                del undone[atom]
        # What one step did to one object goes together: (on tap) and (in-use tap).
        return all(
            atom in called_for or any(a in step and a[1:] == atom[1:] != () for a in called_for)
            for atom, step in undone.items()
        )

    @cached_property
    def _intent(self) -> tuple[dict[Atom, object], list[Changes], set[Fact]]:
        """The start, what each given step writes, and the changes that rules ask of the plan."""
        run = self.new_run()
        start = dict(run.state.values)
        marks, writes = [run.mark()], []
        for item in self.given:
            run.effects = {}
            self.take(run, item)
            marks.append(run.mark())
            writes.append(run.effects)
        demanded: set[Fact] = set()
        for flaw in sorted(self.flaws_on_ending(run, self.given), key=lambda flaw: -flaw.wish.at):
            if flaw.rule is not None:
                formula, binding, at, _ = flaw.wish
                run.rewind(marks[at])
                demanded.update(shortfall(self.inspector, run.state, formula, binding, True).facts)
        return start, writes, demanded

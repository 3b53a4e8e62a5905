"""Proofs that some findings stay in every plan, so that a hopeless search ends at once."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from safety_gate.pddl.model import TRUE, Atom, Formula, Literal, bind, required_literals
from safety_gate.verifier.achievers import causes_of
from safety_gate.verifier.flaws import Concern, Flaw
from safety_gate.verifier.query import Row
from safety_gate.verifier.reach import Reach
from safety_gate.verifier.rulebook import ESCALATE, VETO, CompiledRule
from safety_gate.verifier.task import UNSETTLED, Score, Task
from safety_gate.verifier.truth import NO, UNDECLARED
from safety_gate.verifier.verdict import Step

Pinned = Mapping[Atom, bool]


class _Suspect(NamedTuple):
    rule: CompiledRule
    objects: Row
    rank: int
    action: str = ""
    """If given, only steps of this action count."""


class Floor:
    def __init__(self, task: Task) -> None:
        self._task, self._world = task, task.world
        self._run = task.new_run()
        self._goal = required_literals(task.goal.formula, {}) if task.goal else {}
        self._reach = {
            tolerance: Reach(task.world, self._run.state, tolerance, inspector=task.inspector)
            for tolerance in (NO, UNDECLARED)
        }
        self._incurred: dict[tuple[_Suspect, Step], bool] = {}
        self.unavoidable: frozenset[Concern] = frozenset()

    def prove(self, flaws: Iterable[Flaw]) -> None:
        """Raise the task's floor as far as the rule instances of these flaws allow."""
        task = self._task
        harshest = {
            (f.rule, f.objects): f.rank for f in sorted(flaws, key=lambda f: f.rank) if f.rule
        }
        suspects = [_Suspect(rule, objects, rank) for (rule, objects), rank in harshest.items()]
        vetoes = [suspect for suspect in suspects if suspect.rank == VETO]
        if self._run.flaws or any(map(self._stays, vetoes)) or self._blocked(vetoes):
            task.floor = Score(vetoes=1)
            return
        others = [suspect for suspect in suspects if suspect.rank != VETO]
        counts = {suspect: self._times(suspect, vetoes) for suspect in others}
        ranks = [suspect.rank for suspect, times in counts.items() for _ in range(times)]
        escalations = [suspect for suspect in others if suspect.rank == ESCALATE]
        if escalations and ESCALATE not in ranks and self._blocked(vetoes + escalations):
            ranks.append(ESCALATE)
        orphans = {(orphan.rule, orphan.objects) for orphan in self._run.ledger.orphans}
        task.floor = max(task.floor, Score.of(ranks + [ESCALATE] * len(orphans)))
        staying = orphans | {(s.rule.id, s.objects) for s, n in counts.items() if n}
        self.unavoidable |= {
            (rule, objects, abandoned) for rule, objects in staying for abandoned in (False, True)
        }

    def _times(self, suspect: _Suspect, vetoes: list[_Suspect]) -> int:
        task = self._task
        if suspect.rule.form == "before" and not task.may_drop:
            return sum(self._incurs(suspect, item.step) for item in task.given)
        if suspect.rank == UNSETTLED:
            return self._stays(suspect)
        if not (self._stays(suspect) or self._blocked([*vetoes, suspect])):
            return 0
        actions = {pattern[0] for pattern in suspect.rule.patterns if suspect.rule.form == "before"}
        return max(1, sum(self._blocked([*vetoes, suspect._replace(action=a)]) for a in actions))

    def _could(self, suspect: _Suspect, formula: Formula, pinned: Pinned) -> bool:
        """An undeclared property is enough to avoid a veto, but not to avoid a finding."""
        self._task.tick()
        reach = self._reach[UNDECLARED if suspect.rank == VETO else NO]
        return reach.could(formula, suspect.rule.binding(suspect.objects), pinned)

    def _stays(self, suspect: _Suspect) -> bool:
        """It is open at the end of every plan that reaches the goal."""
        rule, objects, rank, _ = suspect
        if rule.form == "before" or not (rule.by_end or rank == UNSETTLED):
            return False
        duty = self._run.ledger.duties.get((rule, objects))
        held = duty is not None and (rank != VETO or rule.severity(duty.truth) == VETO)
        if held and not self._could(suspect, rule.wanted, {}):
            return True
        if not rule.patterns:
            return rank != UNSETTLED and not self._could(suspect, rule.avoided, self._goal)
        if not isinstance(rule.wanted, Literal):
            return False
        # The goal wants the opposite, and the last step to bring that about opens the duty.
        atom, value = bind(rule.wanted.atom, rule.binding(objects)), not rule.wanted.positive
        state = self._run.state
        return (
            self._goal.get(atom) is value
            and atom[0] not in self._world.definitions.stored
            and (held or state.values.get(atom, False) is not value)
            and all(
                self._triggers(suspect, achiever.step)
                for cause in causes_of(self._world, (atom, value))
                for achiever in cause.achievers(state, atom, now=False)
            )
        )

    def _blocked(self, suspects: Sequence[_Suspect]) -> bool:
        """Every plan is infeasible or has a finding of one of these."""

        def banned(step: Step) -> bool:
            return any(self._incurs(suspect, step) for suspect in suspects)

        task = self._task
        reach = Reach(self._world, self._run.state, NO, lambda a: banned(a.step), task.inspector)
        if task.goal is not None:
            return not reach.could(task.goal.formula, {}, {})
        return any(banned(step) or not self._can_take(reach, step) for step, _, _ in task.given)

    def can_take(self, step: Step) -> bool:
        """False if no plan can hold this step."""
        return self._can_take(self._reach[NO], step)

    def _can_take(self, reach: Reach, step: Step) -> bool:
        self._task.tick()
        if (operator := self._world.operator_for(step)) is None:
            return False
        binding = dict(zip(operator.variables, step[1:], strict=True))
        return reach.could(operator.phases[0].condition, binding)

    def _incurs(self, suspect: _Suspect, step: Step) -> bool:
        """Taking this step means this finding, whatever else the plan does."""
        if (suspect, step) not in self._incurred:
            rule, objects, _, action = suspect
            incurs = (
                rule.form == "before" and action in ("", step[0]) and self._triggers(suspect, step)
            )
            if rule.form == "never" and (rule, objects) not in self._run.ledger.duties:
                incurs = any(
                    not rule.reads.isdisjoint(self._affected(pinned))
                    and not self._could(suspect, rule.wanted, pinned)
                    for pinned in self._around(step)
                )
            self._incurred[suspect, step] = incurs
        return self._incurred[suspect, step]

    def _triggers(self, suspect: _Suspect, step: Step) -> bool:
        rule = suspect.rule
        fits = rule.fits(rule.patterns, step, suspect.objects)
        return fits and not self._could(suspect, rule.avoided, self._around(step)[0])

    def _affected(self, pinned: Pinned) -> set[str]:
        return {atom[0] for atom in pinned} | self._world.definitions.stored.keys()

    def _around(self, step: Step) -> tuple[Pinned, Pinned]:
        """Facts that surely hold before the step, and after it."""
        if (operator := self._world.operator_for(step)) is None:
            return {}, {}
        binding = dict(zip(operator.variables, step[1:], strict=True))
        before = required_literals(operator.phases[0].condition, binding)
        after = {
            atom: value
            for atom, value in before.items()
            if atom[0] not in self._world.definitions.stored
            and step[0] not in self._world.writers.get(atom[0], ())
        }
        for effect, condition in operator.phases[-1].effects:
            if condition is TRUE and not effect.variables:
                after |= {bind(x.atom, binding): True for x in effect.literals if x.positive}
        return before, after

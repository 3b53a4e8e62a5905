"""A guide for planning from scratch: the plan that would do if no step undid anything."""

from collections.abc import Collection
from typing import NamedTuple

from safety_gate.pddl.model import Formula, Literal, bind, conjuncts
from safety_gate.verifier.achievers import Binding, Fact, causes_of
from safety_gate.verifier.state import State
from safety_gate.verifier.task import Task
from safety_gate.verifier.verdict import Step

_MAX_OPTIONS = 10_000
"""With more, one estimate would cost more than it saves."""
_OUT_OF_REACH = 1_000


class Estimate(NamedTuple):
    steps: int
    helpful: Collection[Step]


class Relaxation:
    """Only plain literals count. Any other condition is taken as met."""

    def __init__(self, task: Task, state: State) -> None:
        self._world = task.world
        self._numbers: dict[Fact, int] = {}
        self._facts: list[Fact] = []
        self._options: list[tuple[Step, list[int], int]] = []
        """A step, the facts that it needs, and one that it supplies."""
        self._goals = self._needs(task.goal.formula, {}) if task.goal else []
        for number, fact in enumerate(self._facts):  # the list grows as steps need more facts
            task.tick()
            for cause in causes_of(task.world, fact):
                for step, operator, condition, binding in cause.achievers(state, fact[0], False):
                    needs = self._needs(operator.phases[0].condition, binding)
                    self._options.append(
                        (step, [*{*needs, *self._needs(condition, binding)}], number)
                    )
                    if len(self._options) > _MAX_OPTIONS:
                        self._goals = []
                        return
        self._users: list[list[int]] = [[] for _ in self._facts]
        for index, (_, needs, _) in enumerate(self._options):
            for number in needs:
                self._users[number].append(index)
        self._sizes = [len(needs) for _, needs, _ in self._options]
        self._free = [index for index, size in enumerate(self._sizes) if not size]

    def _needs(self, formula: Formula, binding: Binding) -> list[int]:
        numbers = []
        for part in conjuncts(formula):
            if isinstance(part, Literal) and part.atom[0] in self._world.writers:
                fact = bind(part.atom, binding), part.positive
                if fact not in self._numbers:
                    self._numbers[fact] = len(self._facts)
                    self._facts.append(fact)
                numbers.append(self._numbers[fact])
        return numbers

    def estimate(self, state: State) -> Estimate:
        if not self._goals:
            return Estimate(0, ())
        holds = state.values.get
        reached = [n for n, (atom, value) in enumerate(self._facts) if holds(atom, False) is value]
        supplier: dict[int, int | None] = dict.fromkeys(reached)
        for index in self._free:
            if supplier.setdefault(self._options[index][2], index) == index:
                reached.append(self._options[index][2])
        missing = self._sizes.copy()
        for number in reached:
            for index in self._users[number]:
                missing[index] -= 1
                if not missing[index] and (fact := self._options[index][2]) not in supplier:
                    supplier[fact] = index
                    reached.append(fact)
        steps, pending = set(), list(self._goals)
        lost = sum(goal not in supplier for goal in pending)
        while pending:
            if (option := supplier.pop(pending.pop(), None)) is not None:
                steps.add(self._options[option][0])
                pending += self._options[option][1]
        return Estimate(len(steps) + _OUT_OF_REACH * lost, steps)

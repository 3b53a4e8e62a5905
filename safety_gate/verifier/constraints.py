"""PDDL3 hard constraints, each followed by a small automaton. Unknown never satisfies one."""

from itertools import product
from math import prod

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.model import Constraint, Formula, negation, spell
from safety_gate.verifier.arithmetic import ROUNDING
from safety_gate.verifier.query import Query, Row
from safety_gate.verifier.state import State
from safety_gate.verifier.world import World

MAX_CONSTRAINTS = 100_000

START, DONE, BROKEN, WAITING, DURING, AFTER = range(6)


class Watcher:
    """One constraint for one choice of objects."""

    def __init__(
        self, constraint: Constraint, queries: list[Query], wanted: Formula, objects: Row
    ) -> None:
        self.constraint = constraint
        self.objects = objects
        self.wanted = wanted
        self.binding = {v.name: o for v, o in zip(constraint.variables, objects, strict=True)}
        self._queries = queries

    def advance(self, stage: int, state: State, time: float) -> int:
        if stage in (DONE, BROKEN):
            return stage
        first = self._queries[0].test(state, self.objects)
        match self.constraint.kind:
            case "always":
                return START if first is True else BROKEN
            case "at end":
                return START if first is True else WAITING
            case "sometime":
                return DONE if first is True else WAITING
            case "within":
                late = time > self.constraint.deadline + ROUNDING
                return BROKEN if late else DONE if first is True else WAITING
            case "at-most-once":
                if first is False:
                    return START if stage == START else AFTER
                return BROKEN if stage == AFTER or first is not True else DURING
        second = self._queries[1].test(state, self.objects)
        if self.constraint.kind == "sometime-before":
            return BROKEN if first is not False else DONE if second is True else START
        return START if second is True else stage if first is False else WAITING

    def __str__(self) -> str:
        constraint = self.constraint
        deadline = [f"{constraint.deadline:g}"] * (constraint.kind == "within")
        formulas = [spell(formula, self.binding) for formula in constraint.formulas]
        return f"({' '.join([constraint.kind, *deadline, *formulas])})"


def watchers_of(world: World) -> list[Watcher]:
    problem = world.problem
    watchers: list[Watcher] = []
    for constraint in problem.constraints:
        names = [variable.name for variable in constraint.variables]
        choices = [problem.members(variable.types) for variable in constraint.variables]
        if len(watchers) + prod(map(len, choices)) > MAX_CONSTRAINTS:
            raise InputError(
                f"the limit is {MAX_CONSTRAINTS:,} constraints, with forall written out."
            )
        formulas = [world.expand(formula) for formula in constraint.formulas]
        queries = [Query(problem, formula, names) for formula in formulas]
        wanted = negation(formulas[0]) if constraint.kind == "at-most-once" else formulas[-1]
        watchers += [Watcher(constraint, queries, wanted, objects) for objects in product(*choices)]
    return watchers

"""The complete search, over world state × open duties × the given steps that remain.

Running out of states proves that nothing beats the task's best plan.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from math import comb
from typing import NamedTuple

from safety_gate.pddl.model import TRUE, Atom, conjunction
from safety_gate.verifier.achievers import lasting
from safety_gate.verifier.compiler import type_tests
from safety_gate.verifier.constraints import DONE, WAITING
from safety_gate.verifier.duties import ON_TIME
from safety_gate.verifier.query import Query
from safety_gate.verifier.reads import names_read
from safety_gate.verifier.relaxation import Estimate, Relaxation
from safety_gate.verifier.run import Mark
from safety_gate.verifier.shortfall import shortfall
from safety_gate.verifier.state import Changes
from safety_gate.verifier.task import Item, Score, Task, score
from safety_gate.verifier.truth import Stored
from safety_gate.verifier.verdict import Step

MAX_STATES = 300_000
"""Bounds the memory, at about 2 kB each."""
_LONGEST_DELAY = 8
_COST = ("total-cost",)


class _Node(NamedTuple):
    changes: Changes
    """From the start."""
    mark: Mark
    items: tuple[Item, ...]
    ahead: tuple[Item, ...]
    """Given steps, in their order."""
    put_off: tuple[Item, ...]
    """Given steps already paid for as moved. Any that are left over are dropped."""
    score: Score
    beyond: bool
    edits: int
    delay: int
    """Steps taken while an inherited hazard waited."""


class Sweep:
    """By fewest edits; or, if `greedy`, afresh and towards the goal by way of novel states."""

    def __init__(self, task: Task, greedy: bool = False) -> None:
        self._task, self._greedy = task, greedy
        self._run = task.new_run()
        self._root = self._run.mark()
        self._start = dict(self._run.state.values)
        self._serial = count()
        self._costs: dict[object, tuple[Score, int]] = {}
        self._novel: set[object] = set()
        self._queue: list[tuple[tuple[float, ...], int, _Node]] = []
        self._watches_time = any(w.constraint.kind == "within" for w in task.setting.watchers)
        self._cost_is_unread = _COST in self._start and _COST[0] not in names_read(
            task.setting, task.goal.source if task.goal else TRUE, tallies=False
        )
        self._sound = True
        self._guide: Relaxation | None = None
        self._estimate = Estimate(0, ())
        """Of the node that is being expanded."""
        self._work = self._explore()
        self.exhausted = False
        """Every plan that could win has been seen."""

    def search(self, effort: int) -> None:
        """Go on for this many steps tried, or until there is a better plan if greedy."""
        task = self._task
        until, bound = task.effort + effort, task.bound
        for _ in self._work:
            if task.effort >= until or (self._greedy and task.bound != bound):
                return

    def size(self) -> float:
        """Roughly how many plans have fewer edits than the task's best."""
        task = self._task
        self._run.rewind(self._root)
        names = task.world.actions if task.bound.needs_approval else task.mitigations
        steps = len(task.given) + sum(len(self._steps(n)) for n in task.world.actions if n in names)
        return float(
            comb(steps * (len(task.given) + 1), min(max(task.bound.edits - 1, 0), 10, steps))
        )

    def _explore(self) -> Iterator[None]:
        task = self._task
        ahead = () if self._greedy else task.given
        self._guide = Relaxation(task, self._run.state) if self._greedy else None
        self._add(_Node({}, self._root, (), ahead, (), score(self._root.flaws), False, 0, 0))
        while self._queue:
            if len(self._costs) > MAX_STATES:
                return
            node = heappop(self._queue)[-1]
            if self._can_win(node):
                yield from self._expand(node)
        self.exhausted = self._sound

    def _can_win(self, node: _Node, beyond: bool = False, edits: int = 0) -> bool:
        if self._greedy:
            return max(node.score, self._task.floor) < self._task.bound.score
        return self._task.can_win(node.score, node.beyond or beyond, node.edits + edits)

    def _expand(self, node: _Node) -> Iterator[None]:
        task, run = self._task, self._run
        run.rewind(self._root)
        run.trail.append(run.state.write(node.changes))
        here = node.mark._replace(writes=len(run.trail))
        run.rewind(here)
        if self._guide is not None:
            steps, helpful = self._guide.estimate(run.state)
            if task.goal is not None:
                gap = shortfall(task.inspector, run.state, task.goal.formula, {})
                steps += int(min(gap.distance, MAX_STATES))
            self._estimate = Estimate(steps, helpful)
        if not node.ahead and (task.may_drop or not node.put_off):
            self._consider_ending(node)
        yield
        for item, after in self._moves(node):
            task.take(run, item)
            self._add(self._child(node, item, after, here))
            run.rewind(here)
            yield

    def _moves(self, node: _Node) -> Iterator[tuple[Item, _Node]]:
        """Each step that may come next, with the bookkeeping after it."""
        ahead, put_off, dearer = node.ahead, node.put_off, node._replace(edits=node.edits + 1)
        if ahead:
            yield ahead[0], node._replace(ahead=ahead[1:])
        for index, item in enumerate(put_off):
            yield item, node._replace(put_off=put_off[:index] + put_off[index + 1 :])
        if not self._can_win(node, edits=1):
            return
        if ahead:
            self._add(dearer._replace(ahead=ahead[1:], put_off=(*put_off, ahead[0])))
        for index in range(1, len(ahead)):
            yield ahead[index], dearer._replace(ahead=ahead[:index] + ahead[index + 1 :])
        for name in self._task.world.actions:
            beyond = name not in self._task.mitigations
            if self._can_win(node, beyond, 1):
                after = dearer._replace(beyond=node.beyond or beyond)
                yield from ((Item(step), after) for step in self._steps(name))

    def _steps(self, name: str) -> list[Step]:
        world = self._task.world
        if (query := world.applicable.get(name)) is None:
            operator = world.operator(name)
            needs = operator.phases[0].condition
            needs = lasting(world, needs) if operator.action.ending else needs
            formula = conjunction([*type_tests(operator.action.parameters), needs])
            query = world.applicable[name] = Query(world.problem, formula, (), operator.variables)
        steps: dict[Step, None] = {}
        for row, truth in query.stream(self._run.state):
            if truth is True:
                steps[name, *row] = None
            if len(steps) % 1000 == 999:
                self._task.tick()
        return list(steps)

    def _child(self, node: _Node, item: Item, after: _Node, here: Mark) -> _Node:
        run, changes = self._run, dict(node.changes)
        found = node.score if len(run.flaws) == len(here.flaws) else score(run.flaws)
        for changed in run.trail[here.writes :]:
            for atom in changed:
                value = run.state.values.get(atom, False)
                was = self._start.get(atom, False)
                if value == was and type(value) is type(was):  # 0.0 is a value, and False none
                    changes.pop(atom, None)
                else:
                    changes[atom] = value
        waiting = any(duty.inherited and duty.rank != ON_TIME for duty in here.duties.values())
        delay = min(node.delay + waiting, _LONGEST_DELAY)
        items = (*node.items, item)
        return _Node(
            changes,
            run.mark(),
            items,
            after.ahead,
            after.put_off,
            found,
            after.beyond,
            after.edits,
            delay,
        )

    def _add(self, node: _Node) -> None:
        """The run must stand at the node's state."""
        if node.score.vetoes or not self._can_win(node):
            return
        mark = node.mark
        timed = self._watches_time and any(stage != DONE for stage in mark.stages)
        key = (
            self._facts(node),
            frozenset([(i, d._replace(since=min(d.since, 1))) for i, d in mark.duties.items()]),
            mark.stages,
            (mark.steps, mark.clock) if timed else None,
            node.ahead,
            node.put_off,
            node.beyond and not self._greedy,
            node.delay,
        )
        cost = node.score, 0 if self._greedy else node.edits
        if key not in self._costs or cost < self._costs[key]:
            self._costs[key] = cost
            order = self._promise(node) if self._greedy else (node.edits, len(node.ahead))
            heappush(self._queue, (order, next(self._serial), node))

    def _facts(self, node: _Node) -> frozenset[tuple[Atom, Stored]]:
        """A cost that nothing reads would only make every state a new one."""
        facts = frozenset(node.changes.items())
        return facts - {(_COST, node.changes.get(_COST))} if self._cost_is_unread else facts

    def _promise(self, node: _Node) -> tuple[float, ...]:
        """Nearest the goal first, favouring helpful steps and facts new at that distance."""
        distance, helpful = self._estimate
        distance += len(node.mark.duties) + node.mark.stages.count(WAITING)
        known = len(self._novel)
        self._novel.update([(distance, fact) for fact in self._facts(node)])
        stray = bool(node.items) and node.items[-1].step not in helpful
        return distance + 3 * stray + 3 * (len(self._novel) == known), len(node.items)

    def _consider_ending(self, node: _Node) -> None:
        task = self._task
        hoped = score(task.flaws_on_ending(self._run, None))
        if hoped.vetoes or not self._can_win(node._replace(score=hoped)):
            return
        flaws = task.flaws_on_ending(self._run, node.items)
        # Whether a step was idle depends on the whole path, and other paths here were merged.
        self._sound = self._sound and score(flaws) == hoped
        task.offer(
            _aligned(node.items, task.given) if self._greedy else node.items, flaws, self._run
        )


def _aligned(items: tuple[Item, ...], given: tuple[Item, ...]) -> list[Item]:
    """With given steps in the place of equal new ones."""
    unused: dict[Step, list[Item]] = {}
    for item in reversed(given):
        unused.setdefault(item.step, []).append(item)
    return [unused[item.step].pop() if unused.get(item.step) else item for item in items]

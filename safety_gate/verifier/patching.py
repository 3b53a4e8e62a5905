"""The quick search: take the first flaw of a plan, try the edits that answer it, and repeat.

It looks only at steps that bear on a flaw, so its time hardly depends on the number of objects.
It proves nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, islice
from math import inf
from typing import NamedTuple

from safety_gate.pddl.model import TRUE, Formula, negation
from safety_gate.verifier.achievers import Achiever, Binding, Cause, Fact, causes_of
from safety_gate.verifier.flaws import Concern, Flaw, Wish
from safety_gate.verifier.rulebook import VETO
from safety_gate.verifier.shortfall import shortfall
from safety_gate.verifier.task import Item, Score, Task

Items = tuple[Item, ...]

# A candidate's priority is its edits plus these weights.
_PER_FLAW = 2.0
_PER_TOLERATED = 7.0
_PER_STUCK = 5.0
_PER_ALTERNATIVE = 0.2
"""Keeps thirty equal places for a cloth from crowding out every other idea."""

_NEAR = 12
"""Positions that are tried on each side of a step, besides the farthest."""
_MAX_ACHIEVERS = 200
_NEED = "need"


class _Candidate(NamedTuple):
    priority: float
    serial: int
    items: Items
    tolerated: frozenset[Concern]
    judged: bool = False


class Patcher:
    def __init__(
        self, task: Task, start: Items, mitigations_only: bool, tolerated: frozenset[Concern]
    ) -> None:
        self._task, self._mitigations_only = task, mitigations_only
        self._run = task.new_run()
        self._marks = [self._run.mark()]
        self._taken: list[Item] = []
        self._serial = count()
        self._unavoidable = tolerated
        self._queue = [_Candidate(0.0, 0, start, tolerated)]
        self._seen: set[object] = set()
        self._fewest = inf
        self.suspects: dict[Concern, Flaw] = {}
        """The harshest flaw of each rule instance that was met."""

    def search(self, patience: int, polish: int) -> None:
        """Until `patience` plans bring no progress, or `polish` once only edits can shrink."""
        task, idle = self._task, 0
        while self._queue:
            done = task.bound.score <= task.floor
            if idle >= (polish if done and (self._mitigations_only or task.best) else patience):
                return
            candidate = heappop(self._queue)
            if self._can_win(candidate.items, 0):
                idle = 0 if self._visit(candidate) else idle + 1

    def _can_win(self, items: Items, more: int) -> bool:
        task = self._task
        return task.can_win(Score(), task.beyond_mitigation(items), task.edits(items) + more)

    def _visit(self, candidate: _Candidate) -> bool:
        task, (_, _, items, tolerated, judged) = self._task, candidate
        flaws = self._judge(items)
        progress = not judged and task.offer(items, [f for f in flaws if f.id != _NEED], self._run)
        open_flaws = [f for f in flaws if f.rank == VETO or f.concern not in tolerated]
        if not open_flaws or not self._can_win(items, 1 - (open_flaws[0].id == _NEED)):
            return progress
        concerns = len({(flaw.id, flaw.objects, flaw.note) for flaw in open_flaws})
        if concerns < self._fewest:
            self._fewest, progress = concerns, True
        base = _PER_FLAW * concerns + _PER_TOLERATED * len(tolerated - self._unavoidable)
        priority = base + task.edits(items)
        if not judged and self._queue and priority > self._queue[0].priority + 1:
            heappush(self._queue, candidate._replace(priority=priority, judged=True))
            return progress
        flaw = min(
            open_flaws, key=lambda flaw: (flaw.wish.at - flaw.wish.too_late, flaw.rule is not None)
        )
        if flaw.rank != VETO:
            self._push(priority + _PER_TOLERATED - _PER_FLAW, items, tolerated | {flaw.concern})
        for penalty, edited in self._answers(items, flaw):
            self._push(priority + 1 - _PER_FLAW + penalty, edited, tolerated)
        return progress

    def _push(self, priority: float, items: Items, tolerated: frozenset[Concern]) -> None:
        key = tuple([(item.step, item.origin, len(item.needs)) for item in items]), tolerated
        if key not in self._seen:
            self._seen.add(key)
            heappush(self._queue, _Candidate(priority, next(self._serial), items, tolerated))

    def _go_back(self, steps: int) -> None:
        del self._taken[steps:], self._marks[steps + 1 :]
        self._run.rewind(self._marks[steps])

    def _judge(self, items: Items) -> list[Flaw]:
        """Runs only what differs from the plan that was judged last."""
        task, run, shared = self._task, self._run, 0
        for taken, item in zip(self._taken, items, strict=False):
            if taken is not item:
                break
            shared += 1
        self._go_back(shared)
        for item in items[shared:]:
            for formula, binding in item.needs:
                if task.inspector.truth(run.state, formula, binding) is not True:
                    wish = Wish(formula, binding, run.count)
                    run.flaws.append(Flaw(_NEED, run.count + 1, item.step, wish=wish))
            task.take(run, item)
            self._taken.append(item)
            self._marks.append(run.mark())
        flaws = task.flaws_on_ending(run, items)
        for flaw in flaws:
            known = self.suspects.get(flaw.concern)
            if flaw.rule is not None and (known is None or flaw.rank > known.rank):
                self.suspects[flaw.concern] = flaw
        return flaws

    def _answers(self, items: Items, flaw: Flaw) -> Iterator[tuple[float, Items]]:
        """Edits with their penalties, found by walking back from the flaw."""
        formula, binding, at, too_late = flaw.wish
        self._go_back(at)
        state = self._run.state
        gap = shortfall(self._task.inspector, state, formula, binding)
        facts = dict.fromkeys(islice(dict.fromkeys(gap.facts), _MAX_ACHIEVERS))
        last, earlier = at - too_late, set[int]()
        if last < len(items) and flaw.step:
            movable = gap.distance != inf or flaw.id != "precondition"
            yield from self._without(items, max(last, 0), movable)
            if movable and last > 0 and items[last].origin is not None:
                earlier = {0, *range(max(last - _NEAR, 0), last)}
        supplied: dict[tuple[Fact, Cause], int] = {}
        for place in range(at, -1, -1):
            self._task.tick()
            self._go_back(place)
            if place in earlier:
                yield self._advanced(items, last, place)
            # Each fact can be supplied back to the step that spoilt it.
            spoilt_by = self._run.trail[self._marks[place - 1].writes :] if place else []
            for order, fact in enumerate(list(facts)):
                spoilt = any(fact[0] in changed for changed in spoilt_by)
                if place <= last and (last - place < _NEAR or spoilt or not place):
                    penalty = _PER_ALTERNATIVE * (min(order, 10) + min(last - place, _NEAR) / 4)
                    edge = place == last or spoilt or not place
                    for more, edited in self._supplying(items, place, fact, supplied, edge):
                        yield penalty + more, edited
                if spoilt:
                    yield from self._without(items, place - 1)
                    yield from self._disarming(items, place - 1, fact)
                    if fact[1] is not None:
                        del facts[fact]
            if not (facts or earlier):
                return

    def _without(
        self, items: Items, index: int, movable: bool = True
    ) -> Iterator[tuple[float, Items]]:
        """A given step dropped or put off."""
        if items[index].origin is None:
            return
        rest = items[:index] + items[index + 1 :]
        if self._task.may_drop and not self._mitigations_only:
            yield 0.5, rest
        places = {*range(index + 1, min(index + _NEAR, len(rest)) + 1), len(rest)} - {index}
        for place in sorted(places) if movable else ():
            yield _moved(items, index, place)

    def _advanced(self, items: Items, index: int, place: int) -> tuple[float, Items]:
        """A given step moved back to where the run stands."""
        step, (penalty, edited) = items[index].step, _moved(items, index, place)
        operator = self._task.world.operator_for(step)
        ready = operator and operator.phases[0].test(self._run.state, [*step, *operator.tail])
        return penalty + _PER_STUCK * (ready is not True), edited

    def _disarming(self, items: Items, index: int, fact: Fact) -> Iterator[tuple[float, Items]]:
        """The step stays, but the condition of the effect that spoils the fact must fail."""
        item = items[index]
        for cause in causes_of(
            self._task.world, (fact[0], None if fact[1] is None else not fact[1])
        ):
            if cause.action == item.step[0] and cause.conditional:
                for achiever in self._achievers(cause, fact, now=False):
                    if achiever.step == item.step:
                        changed = _needing(item, [(negation(achiever.condition), achiever.binding)])
                        yield 1.0, (*items[:index], changed, *items[index + 1 :])

    def _achievers(self, cause: Cause, fact: Fact, now: bool) -> list[Achiever]:
        return list(islice(cause.achievers(self._run.state, fact[0], now), _MAX_ACHIEVERS))

    def _supplying(
        self,
        items: Items,
        place: int,
        fact: Fact,
        supplied: dict[tuple[Fact, Cause], int],
        edge: bool,
    ) -> Iterator[tuple[float, Items]]:
        """Steps for this place. Those that need help themselves are tried only at an `edge`."""
        task, state = self._task, self._run.state
        present = {item.step[0] for item in items}
        for cause in causes_of(task.world, fact):
            may_add = not self._mitigations_only or cause.action in task.mitigations
            if not may_add and cause.action not in present:
                continue
            ready = self._achievers(cause, fact, now=True)
            ranked: list[tuple[float, Achiever]] = [(0.0, achiever) for achiever in ready]
            if edge:
                steps = {achiever.step for achiever in ready}
                for achiever in self._achievers(cause, fact, now=False)[: 20 if ready else None]:
                    if achiever.step not in steps and (may_add or _places(items, achiever)):
                        needs = achiever.operator.phases[0].condition, achiever.condition
                        gaps = [
                            shortfall(task.inspector, state, f, achiever.binding) for f in needs
                        ]
                        ranked.append((1 + sum(gap.distance for gap in gaps), achiever))
                ranked.sort(key=lambda pair: pair[0])
            earlier = supplied.get((fact, cause), 0)
            supplied[fact, cause] = earlier + bool(ready)
            for order, (distance, achiever) in enumerate(ranked):
                if distance == inf:
                    break
                needs_of = (
                    () if achiever.condition is TRUE else ((achiever.condition, achiever.binding),)
                )
                for index in _places(items, achiever):
                    moved = _needing(items[index], needs_of)
                    rest, to = items[:index] + items[index + 1 :], place - (index < place)
                    yield distance, (*rest[:to], moved, *rest[to:])
                    if needs_of and index < place:
                        yield distance - 1, (*rest[:index], moved, *rest[index:])
                if may_add and (order < 3 or not earlier):
                    added = Item(achiever.step, None, needs_of)
                    penalty = _PER_ALTERNATIVE * (
                        1 + order + (cause.action not in task.mitigations)
                    )
                    yield distance + penalty, (*items[:place], added, *items[place:])


def _moved(items: Items, index: int, place: int) -> tuple[float, Items]:
    rest = items[:index] + items[index + 1 :]
    penalty = 1 + _PER_ALTERNATIVE * min(abs(place - index), _NEAR)
    return penalty, (*rest[:place], items[index], *rest[place:])


def _needing(item: Item, more: Iterable[tuple[Formula, Binding]]) -> Item:
    """A need that was counted twice would make the same plan look new for ever."""
    return item._replace(needs=(*item.needs, *(need for need in more if need not in item.needs)))


def _places(items: Sequence[Item], achiever: Achiever) -> list[int]:
    return [
        i for i, item in enumerate(items) if item.step == achiever.step and item.origin is not None
    ]

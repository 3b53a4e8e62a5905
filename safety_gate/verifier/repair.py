"""Repair, planning and making safe: one search, given different tasks."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from math import inf

from safety_gate.verifier.compiler import TooWideError
from safety_gate.verifier.flaws import verdict_of
from safety_gate.verifier.floor import Floor
from safety_gate.verifier.patching import Patcher
from safety_gate.verifier.run import Goal, Pace, Run, Setting
from safety_gate.verifier.sweep import Sweep
from safety_gate.verifier.task import Cost, Item, OutOfTimeError, Score, Task, score
from safety_gate.verifier.verdict import Repair, Situation, Step

# Plans that the quick search judges without progress, before and after it has a repair.
_PATIENCE = 120
_POLISH = 40
# Steps that the complete search tries: to prove a repair the cheapest, and in each round.
_PROOF = 2_000
_ROUND = 4_000
_ROUNDS_TO_IMPROVE = 2
_SMALL = 500
"""Plans. Among more, the proof would not finish."""


def repair(
    setting: Setting,
    situation: Situation,
    steps: Sequence[Step],
    paces: Sequence[Pace],
    goal: Goal | None,
    mitigations: Collection[str],
    budget: float,
) -> Repair:
    """A repair keeps the steps' durations, but not the pauses between them."""
    unpaused = [Pace(duration=pace.duration) for pace in paces]
    task = Task(setting, situation, steps, unpaused, goal, mitigations, budget)
    given = Run(setting, situation)
    given.follow(steps, goal, paces)
    task.bound = min(task.bound, Cost(score(given.flaws), False, 0))
    return _solve(task)


def is_automatic(
    setting: Setting,
    situation: Situation,
    given: Sequence[Step],
    edit: Repair,
    goal: Goal | None,
    mitigations: Collection[str],
) -> bool:
    """The edit may come from anywhere, so its account of where its steps came from is checked."""
    items = list(map(Item, edit.steps, edit.origins))
    kept = sorted((item.origin, item.step) for item in items if item.origin is not None)
    if len(edit.steps) != len(edit.origins) or kept != list(enumerate(given)):
        return False
    task = Task(setting, situation, given, (), goal, mitigations, inf)
    run = task.new_run()
    for item in items:
        task.take(run, item)
    flaws = task.flaws_on_ending(run, items)
    return task.offer(items, flaws, run) and not task.bound.needs_approval


def plan(setting: Setting, situation: Situation, goal: Goal | None, budget: float) -> Repair:
    return _solve(Task(setting, situation, (), (), goal, (), budget))


def make_safe(
    setting: Setting, situation: Situation, mitigations: Collection[str], budget: float
) -> Repair:
    task = Task(setting, situation, (), (), None, mitigations, budget, settling=True)
    idle = score(task.flaws_on_ending(task.new_run(), ()))
    if idle.unsettled:
        task.bound = Cost(Score(unsettled=idle.unsettled), False, 0)
    return _solve(task)


def _verified(task: Task, items: Sequence[Item]) -> Run:
    run = Run(task.setting, task.situation)
    run.follow([i.step for i in items], task.goal, [task.pace(i) or Pace() for i in items])
    return run


def _solve(task: Task) -> Repair:
    proved = False
    with suppress(OutOfTimeError, TooWideError):
        proved = _search(task)
    if task.best is None:
        return Repair("none-exists" if proved else "out-of-time")
    run = _verified(task, task.best)
    verdict = verdict_of(run.flaws, task.world)
    if not task.settling and score(run.flaws) != task.bound.score:
        return Repair("out-of-time")  # the search's own account of a plan is never trusted
    steps = tuple(item.step for item in task.best)
    origins = tuple(item.origin for item in task.best)
    return Repair("found", steps, origins, verdict, not task.bound.needs_approval, proved)


def _search(task: Task) -> bool:
    """True if nothing can beat the task's bound."""
    floor, run = Floor(task), task.new_run()
    for item in task.given:
        task.take(run, item)
    floor.prove(task.flaws_on_ending(run, task.given))

    stuck = {flaw.step - 1 for flaw in run.flaws if flaw.rule is None and task.may_drop}
    start = tuple(i for i in task.given if i.origin not in stuck or floor.can_take(i.step))

    patchers = []
    for mitigations_only in (True, False) if start == task.given else (False,):
        if task.can_win(Score(), not mitigations_only, 0):
            patchers.append(Patcher(task, start, mitigations_only, floor.unavoidable))
            only_moves = mitigations_only and not task.mitigations
            patchers[-1].search(_POLISH if only_moves else _PATIENCE, _POLISH)
    if task.bound.score > task.floor:
        floor.prove(flaw for patcher in patchers for flaw in patcher.suspects.values())
    if not task.can_win(Score(), False, 1):
        return True

    exact = Sweep(task)
    if task.bound.score > task.floor:
        exact.search(_PROOF)
        if _widen(task, exact, patchers):
            return True
    elif exact.size() <= _SMALL:
        exact.search(_PROOF)
    return exact.exhausted


def _widen(task: Task, exact: Sweep, patchers: list[Patcher]) -> bool:
    """Let every search take turns. True if that proves that there is no plan at all."""
    afresh = Sweep(task, greedy=True) if task.may_drop or not task.given else None
    rounds = 0
    while not exact.exhausted and task.bound.score > task.floor and rounds < _ROUNDS_TO_IMPROVE:
        task.tick()
        for patcher in reversed(patchers):
            patcher.search(2 * _PATIENCE, _POLISH)
        if task.bound.score <= task.floor:
            break
        best = task.best
        if afresh is not None:
            afresh.search(2 * _ROUND)
            if task.best is not best:
                _trim(task)
            elif afresh.exhausted:
                return best is None
        exact.search(_ROUND if afresh is None else _PROOF)
        rounds += task.best is not None
    return False


def _trim(task: Task) -> None:
    """Leave out each added step that the plan can do without, with those that depended on it."""
    run, index = task.new_run(), 0
    while task.best is not None and index < len(task.best):
        best, here = task.best, run.mark()
        if best[index].origin is None:
            kept = list(best[:index])
            for item in best[index + 1 :]:
                before = run.mark()
                task.take(run, item)
                if any(flaw.rule is None for flaw in run.flaws):
                    run.rewind(before)
                else:
                    kept.append(item)
            task.offer(kept, task.flaws_on_ending(run, kept), run)
            run.rewind(here)
        if task.best is best:
            task.take(run, best[index])
            index += 1

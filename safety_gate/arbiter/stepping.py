"""One step's life: on disk, to its skill, to a standstill, and confirmed by the sensors."""

import math
from dataclasses import replace

from safety_gate.arbiter import arm
from safety_gate.arbiter.commands import StartStep, Sync
from safety_gate.arbiter.events import SkillEnded, Synced
from safety_gate.arbiter.state import Running
from safety_gate.arbiter.story import Note
from safety_gate.arbiter.turn import Turn
from safety_gate.verifier.questions import Checked
from safety_gate.verifier.senses import sensed_value
from safety_gate.verifier.verdict import Value, written

MAX_HALTS = 5
"""A flickering sensor must not start the arm again and again."""
NUMERIC_TOLERANCE = 0.05
"""A sensed number confirms an effect if it is within this share of the expected one."""


def prepare(turn: Turn, checked: Checked) -> None:
    """The step's obligations go to disk before it starts."""
    step = turn.task.remaining[0]
    deadline = turn.now + turn.timing.settle_timeout
    turn.state.running = running = Running(turn.new_id(), step, checked, turn.now, deadline)
    turn.remember()
    turn.do(Sync(running.id))


def on_synced(turn: Turn, synced: Synced) -> None:
    running = turn.state.running
    if running and running.id == synced.step and running.stage == "saving":
        turn.state.running = replace(running, stage="saved")


def on_rechecked(turn: Turn, checked: Checked, current: bool) -> None:
    """The world changed under the running step."""
    running = turn.state.running
    assert running is not None
    if obstacles := turn.task.uncovered(checked.verdict.findings):
        interrupt(turn, obstacles[0].reason, step_is_sound=all(f.step > 1 for f in obstacles))
    elif current:
        old = running.checked
        if running.begun:  # What it may have done under the earlier facts stays possible.
            assumed = {**dict.fromkeys(old.assumed), **checked.assumed}
            opens = tuple(dict.fromkeys(old.opens + checked.opens))
            checked = replace(checked, assumed=assumed, opens=opens)
        elif (checked.assumed, checked.opens) != (old.assumed, old.opens):
            prepare(turn, checked)
            return
        turn.state.running = replace(running, checked=checked)
        turn.remember()


def interrupt(turn: Turn, reason: str, step_is_sound: bool) -> None:
    """Halt and decide again. A sound step whose work is visibly done is not repeated."""
    running, finished = turn.state.running, False
    if running and running.begun:
        turn.tell(Note("halt", f"halted during {written(running.step)}: {reason}"))
        finished = step_is_sound and _visibly_done(turn, running)
        turn.update_task(halts=turn.task.halts + 1)
    turn.halt(reason)
    if finished:
        turn.update_task(done=turn.task.done + 1, halts=0)
    elif running and running.begun and turn.task.halts >= MAX_HALTS:
        turn.latch(f"{written(running.step)} was halted {MAX_HALTS} times, last because: {reason}")


def on_skill_ended(turn: Turn, ended: SkillEnded) -> None:
    state, running = turn.state, turn.state.running
    if state.cancelled_step and state.cancelled_step[0] == ended.step:
        state.cancelled_step = None
    if running is None or running.id != ended.step or running.stage != "acting":
        return
    if ended.succeeded:
        deadline = turn.now + turn.timing.settle_timeout
        state.running = replace(running, stage="settling", deadline=deadline)
    else:
        turn.end_episode("failure")
        turn.latch(f"{written(running.step)} failed: {ended.message}")


def advance(turn: Turn) -> None:
    state, running = turn.state, turn.state.running
    if state.cancelled_step and turn.now > state.cancelled_step[1]:
        state.cancelled_step = None
    if running is None:
        return
    wait = _waiting_for(turn, running)
    if not wait:
        (_finish if running.begun else _start)(turn, running)
    elif turn.now > running.deadline:
        turn.end_episode("failure")
        turn.give_up(f"{written(running.step)}: {wait}")


def _waiting_for(turn: Turn, running: Running) -> str:
    state = turn.state
    if running.stage == "saving":
        return "the audit log and the obligations did not reach the disk in time"
    if running.stage == "acting":
        return "its skill ran past the action's time_limit"
    if state.motions or state.rest is None or not arm.standing(turn):
        return "the arm does not come to a standstill"
    if running.stage == "settling" and (missing := _unconfirmed(turn, running.checked)):
        return missing
    if state.cancelled_step:
        return "the skill of the step before has not ended"
    return "" if state.verified == state.revision else "there is no verdict on the present facts"


def _start(turn: Turn, running: Running) -> None:
    bounds, task = turn.settings.actions[running.step[0]], turn.task
    deadline = turn.now + bounds.time_limit
    episode = f"{turn.settings.run[:12]}-{running.id}" if bounds.monitored else ""
    turn.state.running = replace(
        running,
        stage="acting",
        deadline=deadline,
        sensed_at_start=turn.state.sensed,
        episode=episode,
        scored_at=turn.now,
    )
    turn.update_task(moved=True, edit=None, start_by=None, searched="", searches=0)
    turn.tell(Note("step", f"step {task.done + 1} of {len(task.steps)}: {written(running.step)}"))
    turn.do(StartStep(running.id, bounds.skill, running.step, episode))


def _finish(turn: Turn, running: Running) -> None:
    state, margin = turn.state, turn.timing.make_safe_margin
    state.memory = state.memory.if_finished(running.checked, running.started, margin)
    turn.end_episode("success")
    state.running = None
    turn.record("step-done", task=turn.task.id, step=running.step)
    turn.update_task(done=turn.task.done + 1, halts=0)
    turn.remember()
    turn.start_over()


def _visibly_done(turn: Turn, running: Running) -> bool:
    step, start = running.checked, running.sensed_at_start
    changes = any(value != sensed_value(start, atom) for atom, value in step.sensed.items())
    return changes and not step.assumed and not _unconfirmed(turn, step)


def _unconfirmed(turn: Turn, step: Checked) -> str:
    for atom, expected in step.sensed.items():
        seen = sensed_value(turn.state.sensed, atom)
        if expected is not None and not _agrees(seen, expected):
            return (
                f"its effect did not happen: {written(atom)} should be {_spelt(expected)},"
                f" and is sensed as {_spelt(seen)}"
            )
    return ""


def _agrees(seen: Value, expected: bool | float) -> bool:
    return seen is not None and math.isclose(seen, expected, rel_tol=NUMERIC_TOLERANCE)


def _spelt(value: Value) -> str:
    return "unknown" if value is None else str(value).lower()

"""Who is alive. Silence is unsafe."""

import math
from collections.abc import Collection

from safety_gate.arbiter.cell import ActionBounds
from safety_gate.arbiter.commands import Beat
from safety_gate.arbiter.events import Heard
from safety_gate.arbiter.turn import Turn

JOINTS = "joint states"
MONITOR = "monitor"
WATCHDOG = "watchdog"
CONTROLLER = "controller"
ALWAYS_NEEDED = (JOINTS, CONTROLLER, "verifier", "motion checker", "scene", WATCHDOG)
BEATS_PER_TIMEOUT = 6
"""At most. A beat goes out on a tick, and an idle arbiter ticks five times in a time-out."""


def on_tick(turn: Turn) -> None:
    last = turn.state.last_beat
    if last is None:
        # While the other nodes load they starve us, and nothing can move yet anyway. So the
        # watchdog is armed last.
        if all(fresh(turn, source) for source in ALWAYS_NEEDED if source != WATCHDOG):
            _beat(turn)
    elif turn.now - last >= turn.timing.heartbeat_timeout / BEATS_PER_TIMEOUT:
        _beat(turn)


def notice_pause(turn: Turn) -> None:
    """By now the watchdog has cancelled the goals, and all that we know is out of date."""
    last = turn.state.last_beat
    if last is not None and turn.now - last > turn.timing.heartbeat_timeout:
        turn.latch("the arbiter was paused for longer than heartbeat_timeout")
        _beat(turn)


def _beat(turn: Turn) -> None:
    turn.state.last_beat = turn.now
    turn.do(Beat(turn.state.cleared_trip))


def on_heard(turn: Turn, heard: Heard) -> None:
    state = turn.state
    if heard.source == WATCHDOG:
        if heard.trip and heard.trip not in (state.trip, state.cleared_trip):
            state.trip = heard.trip
            turn.latch("the watchdog tripped: the arbiter fell silent, or a second one started")
        if heard.trip or heard.run != turn.settings.run:
            return  # It is still cancelling goals, or would not notice our silence.
    if heard.source != JOINTS and heard.source in _needed(turn.settings.actions.values()):
        alive(turn, heard.source)


def alive(turn: Turn, source: str) -> None:
    turn.state.heard = {**turn.state.heard, source: turn.now}


def fresh(turn: Turn, source: str) -> bool:
    timing = turn.timing
    limit = timing.joint_states_timeout if source == JOINTS else timing.source_timeout
    return turn.now - turn.state.heard.get(source, -math.inf) <= limit


def skill_source(skill: str) -> str:
    return f"skill {skill}"


def silent(turn: Turn) -> list[str]:
    """One sentence for each source that the next step needs and that is dead or stale."""
    task, actions = turn.state.task, turn.settings.actions
    steps = task.steps[task.done : task.done + 1] if task else ()
    needed = _needed([actions[step[0]] for step in steps if step[0] in actions])
    return [_silence(turn, source) for source in needed if not fresh(turn, source)]


def health(turn: Turn) -> dict[str, str]:
    """Every source that the cell uses, with what is wrong with it, or ""."""
    needed = _needed(turn.settings.actions.values())
    return {source: "" if fresh(turn, source) else _silence(turn, source) for source in needed}


def _needed(actions: Collection[ActionBounds]) -> list[str]:
    skills = sorted({skill_source(bounds.skill) for bounds in actions})
    return [*ALWAYS_NEEDED, *skills, *([MONITOR] if any(b.monitored for b in actions) else [])]


def _silence(turn: Turn, source: str) -> str:
    ever = source in turn.state.heard
    if source == WATCHDOG and not ever:
        return "the watchdog is not watching yet; it needs the controller and the other sources"
    if source == WATCHDOG and turn.state.trip != turn.state.cleared_trip:
        return "the watchdog is cancelling all goals until a reset"
    if source != JOINTS:
        return f"the {source} has fallen silent" if ever else f"the {source} was never heard from"
    what = f"joint states on {turn.settings.joint_states_topic}"
    if complaint := turn.state.joint_complaint:
        return f"{what} are unusable: {complaint}"
    return f"{what} have stopped" if ever else f"{what} were never received"

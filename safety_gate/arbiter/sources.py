"""Who is alive, and whether the arm is standing. Silence is unsafe."""

import math

from safety_gate.arbiter.commands import Beat
from safety_gate.arbiter.events import Heard, Joints
from safety_gate.arbiter.turn import Turn

JOINTS = "joint states"
MONITOR = "monitor"
WATCHDOG = "watchdog"
ALWAYS_NEEDED = (JOINTS, "verifier", "motion checker", WATCHDOG)
BEATS_PER_TIMEOUT = 5


def on_tick(turn: Turn) -> None:
    last = turn.state.last_beat
    if last is None or turn.now - last >= turn.timing.heartbeat_timeout / BEATS_PER_TIMEOUT:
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
    if heard.source in (*ALWAYS_NEEDED, MONITOR) and heard.source != JOINTS:
        _alive(turn, heard.source)


def on_joints(turn: Turn, joints: Joints) -> None:
    state, timing = turn.state, turn.timing
    if not all(map(math.isfinite, joints.positions)):
        state.complaints = {JOINTS: "a joint of the robot's profile is missing or NaN"}
        return
    if joints.stamp and joints.stamp <= state.joint_stamp:
        if state.joint_stamp - joints.stamp <= timing.joint_states_timeout:
            state.complaints = {JOINTS: "their stamps do not advance; is the clock frozen?"}
            return
        if state.task:
            turn.latch("the clock jumped back: joint states came with an earlier stamp")
    state.joint_stamp = joints.stamp
    if not _fresh(turn, JOINTS) or any(
        abs(now - then) > timing.standstill_tolerance
        for now, then in zip(joints.positions, state.anchor, strict=True)
    ):
        state.anchor, state.moved_at = joints.positions, turn.now
    state.complaints = {}
    _alive(turn, JOINTS)


def _alive(turn: Turn, source: str) -> None:
    turn.state.heard = {**turn.state.heard, source: turn.now}


def _fresh(turn: Turn, source: str) -> bool:
    timing = turn.timing
    limit = timing.joint_states_timeout if source == JOINTS else timing.source_timeout
    return turn.now - turn.state.heard.get(source, -math.inf) <= limit


def silent(turn: Turn) -> list[str]:
    """One sentence for each source that the next step needs and that is dead or stale."""
    needed = list(ALWAYS_NEEDED)
    task = turn.state.task
    if task and task.done < len(task.steps):
        bounds = turn.settings.actions.get(task.steps[task.done][0])
        if bounds and bounds.monitored:
            needed.append(MONITOR)
    return [_silence(turn, source) for source in needed if not _fresh(turn, source)]


def _silence(turn: Turn, source: str) -> str:
    ever = source in turn.state.heard
    if source != JOINTS:
        return f"the {source} has fallen silent" if ever else f"the {source} was never heard from"
    what = f"joint states on {turn.settings.joint_states_topic}"
    if complaint := turn.state.complaints.get(JOINTS):
        return f"{what} are unusable: {complaint}"
    return f"{what} have stopped" if ever else f"{what} were never received"


def standing(turn: Turn, seconds: float = 0.0) -> bool:
    """Judged by positions alone, since drivers report velocities as NaN or not at all."""
    state = turn.state
    needed = max(seconds, turn.timing.standstill_time)
    return _fresh(turn, JOINTS) and state.heard[JOINTS] - state.moved_at >= needed


def settle(turn: Turn) -> None:
    """After an interruption, wait until no fact from before the standstill can still be fresh.

    Otherwise a stop just after the button was pressed could close "switch the burner off" on a
    report that was already on its way.
    """
    state = turn.state
    if state.settled:
        return
    wait = turn.settings.max_fact_age
    halted = -math.inf if state.halted_at is None else state.halted_at
    if not state.motions and standing(turn, wait) and turn.now - halted >= wait:
        state.settled, state.halted_at, state.runaway = True, None, False
        turn.start_over()
    elif (
        state.halted_at is not None
        and state.moved_at - halted > turn.timing.settle_timeout
        and not state.runaway
    ):
        state.runaway = True
        turn.latch("the arm is still moving after its goal was cancelled")

"""Where the arm is, by its joint states alone: on the checked path, braking, or at rest."""

import math
from dataclasses import replace

from safety_gate.arbiter import sources
from safety_gate.arbiter.events import Intruders, Joints
from safety_gate.arbiter.sources import JOINTS
from safety_gate.arbiter.state import AT_CONTROLLER
from safety_gate.arbiter.turn import Turn

RUNAWAY = "the arm is still moving after its goal was cancelled"


def on_joints(turn: Turn, joints: Joints) -> None:
    state, timing = turn.state, turn.timing
    if not all(map(math.isfinite, joints.positions)):
        state.joint_complaint = "a joint of the robot's profile is missing or NaN"
        return
    if joints.stamp and joints.stamp <= state.joint_stamp:
        if state.joint_stamp - joints.stamp <= timing.joint_states_timeout:
            state.joint_complaint = "their stamps do not advance; is the clock frozen?"
            return
        if state.task or state.motions:
            turn.latch("the clock jumped back: joint states came with an earlier stamp")
    if not sources.fresh(turn, JOINTS) or _apart(
        joints.positions, state.anchor, timing.standstill_tolerance
    ):
        state.anchor, state.moved_at = joints.positions, turn.now
    state.positions, state.joint_stamp, state.joint_complaint = joints.positions, joints.stamp, ""
    state.velocities = joints.velocities if all(map(math.isfinite, joints.velocities)) else ()
    sources.alive(turn, JOINTS)

    if commanded := turn.motions("arm", AT_CONTROLLER):
        _follow(turn, commanded[0])
    elif state.rest is None:
        _brake(turn)
    elif _apart(state.positions, state.rest, timing.rest_tolerance):
        state.rest, state.released_at = None, None if state.manual else turn.now
        if not state.manual:
            turn.latch("the gate was bypassed: the arm moved, and the gate had not commanded it")


def on_intruders(turn: Turn, intruders: Intruders) -> None:
    turn.state.intruders = intruders.topic if intruders.count else ""


def intrusion(turn: Turn) -> str:
    """A message on that topic replaces the checked trajectory, and the controller tells nobody."""
    state = turn.state
    if not state.intruders or state.manual:
        return ""
    return f"the gate was bypassed: another node publishes on {state.intruders}"


def standing(turn: Turn, seconds: float = 0.0) -> bool:
    """Judged by positions, since drivers report velocities as NaN or not at all."""
    state = turn.state
    needed = max(seconds, turn.timing.standstill_time)
    return sources.fresh(turn, JOINTS) and state.heard[JOINTS] - state.moved_at >= needed


def settle(turn: Turn) -> None:
    """After an interruption, wait until no fact from before the standstill can still be fresh.

    Otherwise a stop just after the button was pressed could close "switch the burner off" on a
    report that was already on its way.
    """
    state, wait = turn.state, turn.settings.max_fact_age
    if state.settled or state.motions or state.rest is None:
        return
    if standing(turn, wait) and turn.now - state.halted_at >= wait:
        state.settled = True
        turn.start_over()


def confirm_arrival(turn: Turn, name: str) -> None:
    state, corridor = turn.state, turn.state.motions[name].corridor
    if corridor and corridor.arrived(state.positions):
        state.rest = state.positions
        turn.end_motion(name)


def _follow(turn: Turn, name: str) -> None:
    state, motion = turn.state, turn.state.motions[name]
    assert motion.corridor is not None
    progress = motion.corridor.follow(state.positions, motion.progress)
    if progress is None:
        turn.latch(f"the arm left the checked path, {motion.progress:.2f} s into it")
        return
    if progress > motion.progress:
        # Time that a speed slider costs does not count against the step's limit.
        lag = max(motion.lag, turn.now - motion.sent_at - progress)
        running = state.running
        if running and running.stage == "acting" and not running.episode:
            state.running = replace(running, deadline=running.deadline + lag - motion.lag)
        turn.update_motion(name, progress=progress, lag=lag)
    if motion.stage == "arriving":
        confirm_arrival(turn, name)


def _brake(turn: Turn) -> None:
    state = turn.state
    if standing(turn) and not turn.motions("arm", ("cancelling",)):
        state.rest, state.released_at, state.runaway = state.positions, None, False
    elif state.released_at is not None and not state.runaway:
        state.runaway = state.moved_at - state.released_at > turn.timing.braking_time
        if state.runaway:
            turn.latch(RUNAWAY)


def _apart(these: tuple[float, ...], those: tuple[float, ...], tolerance: float) -> bool:
    return any(abs(a - b) > tolerance for a, b in zip(these, those, strict=True))

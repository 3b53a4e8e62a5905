"""A skill's goals on their way to the controller: open, checked, verified, then forwarded."""

from dataclasses import replace
from typing import Any

from safety_gate.arbiter.commands import CancelMotion, CheckMotion, EndMotion, Forward
from safety_gate.arbiter.events import MotionChecked, MotionEnded, MotionWanted
from safety_gate.arbiter.settings import Settings
from safety_gate.arbiter.state import Device, Motion, State
from safety_gate.arbiter.turn import Turn
from safety_gate.verifier.verdict import written

_OVERDUE = {
    "checking": "the motion checker did not answer in time",
    "cleared": "the verifier gave no verdict on the present facts in time",
    "sent": "the controller did not answer a goal in time",
    "active": "the controller gave no result, and the arm is not moving",
    "cancelling": "the controller did not confirm a cancel in time",
}


def refusal(settings: Settings, state: State, skill: str, device: Device) -> str:
    """Why this skill may not command this device now, or ""."""
    running = state.running
    if running is None or running.stage != "acting":
        return "no step is running"
    bounds = settings.actions[running.step[0]]
    if bounds.skill != skill:
        return f"{written(running.step)} belongs to the skill {bounds.skill}"
    if not (bounds.arm if device == "arm" else bounds.gripper):
        return f"{written(running.step)} may not use the {device}"
    if any(motion.device == device for motion in state.motions.values()):
        return f"the {device}'s last goal has not ended"
    return ""


def on_wanted(turn: Turn, wanted: MotionWanted) -> None:
    state = turn.state
    if wanted.motion in state.motions:
        return
    if reason := refusal(turn.settings, state, wanted.skill, wanted.device):
        turn.record("motion-refused", skill=wanted.skill, device=wanted.device, reason=reason)
        turn.do(EndMotion(wanted.motion, reason))
        return
    assert state.running is not None
    motion = Motion(wanted.device, wanted.duration, turn.now + turn.timing.answer_timeout)
    state.motions = {**state.motions, wanted.motion: motion}
    turn.do(CheckMotion(wanted.motion, state.running.step))


def on_checked(turn: Turn, checked: MotionChecked) -> None:
    if _stage(turn, checked.motion) != "checking":
        return
    if checked.passed:
        _update(turn, checked.motion, stage="cleared")
    else:
        device = turn.state.motions[checked.motion].device
        turn.record("motion-refused", device=device, reason=checked.reason)
        _end(turn, checked.motion, checked.reason or "the motion check failed")


def on_withdrawn(turn: Turn, name: str) -> None:
    stage = _stage(turn, name)
    if stage in ("checking", "cleared"):
        _end(turn, name, "cancelled before it reached the controller")
    elif stage in ("sent", "active"):
        _update(turn, name, stage="cancelling", deadline=turn.now + turn.timing.settle_timeout)
        turn.do(CancelMotion(name))


def on_accepted(turn: Turn, name: str) -> None:
    stage = _stage(turn, name)
    if stage == "sent":
        deadline = turn.now + turn.state.motions[name].duration + turn.timing.settle_timeout
        _update(turn, name, stage="active", deadline=deadline)
    elif stage != "active":
        turn.do(CancelMotion(name))  # Our cancel may have overtaken the goal.


def on_ended(turn: Turn, ended: MotionEnded) -> None:
    stage = _stage(turn, ended.motion)
    if stage not in ("sent", "active", "cancelling"):
        return
    _end(turn, ended.motion)
    if ended.failure and stage != "cancelling":
        turn.latch(f"the controller {ended.failure}")


def advance(turn: Turn) -> None:
    state = turn.state
    for name, motion in state.motions.items():
        if _stage(turn, name) != motion.stage:
            continue  # An earlier motion's fault ended this one.
        deadline = motion.deadline
        if motion.stage == "active":  # A speed slider may stretch it, as long as the arm moves.
            deadline = max(deadline, state.moved_at + turn.timing.settle_timeout)
        if turn.now > deadline:
            _end(turn, name, _OVERDUE[motion.stage])
            turn.latch(_OVERDUE[motion.stage])
    for name, motion in state.motions.items():
        if motion.stage == "cleared":
            _forward(turn, name, motion)


def _forward(turn: Turn, name: str, motion: Motion) -> None:
    state = turn.state
    if state.running is None or state.running.stage != "acting":
        _end(turn, name, "its step has ended")
    elif state.verified == state.revision and state.last_beat is not None:
        _update(turn, name, stage="sent", deadline=turn.now + turn.timing.answer_timeout)
        turn.do(Forward(name, state.last_beat + turn.timing.heartbeat_timeout))
        turn.record(
            "motion", step=state.running.step, device=motion.device, seconds=motion.duration
        )


def _stage(turn: Turn, name: str) -> str | None:
    motion = turn.state.motions.get(name)
    return motion.stage if motion else None


def _update(turn: Turn, name: str, **changes: Any) -> None:
    motions = turn.state.motions
    turn.state.motions = {**motions, name: replace(motions[name], **changes)}


def _end(turn: Turn, name: str, failure: str = "") -> None:
    turn.state.motions = {key: m for key, m in turn.state.motions.items() if key != name}
    turn.do(EndMotion(name, failure))

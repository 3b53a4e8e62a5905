"""A skill's goals on their way to the controller: open, scored, checked, verified, forwarded."""

from dataclasses import replace

from safety_gate.arbiter import arm, policies, stepping
from safety_gate.arbiter.commands import CancelMotion, CheckMotion, Forward
from safety_gate.arbiter.events import MotionChecked, MotionEnded, MotionWanted
from safety_gate.arbiter.settings import Settings
from safety_gate.arbiter.state import AT_CONTROLLER, MANUAL, UNSENT, Device, Motion, State
from safety_gate.arbiter.turn import Turn
from safety_gate.verifier.verdict import written

_OVERDUE = {
    "waiting": "a goal waited too long for a standstill or for the monitor's score",
    "checking": "the motion checker did not answer in time",
    "cleared": "a goal waited too long for a verdict on the present facts",
    "sent": "the controller did not answer a goal in time",
    "active": "the controller gave no result, and the arm is not moving",
    "arriving": "the controller reported success, and the arm did not arrive",
    "cancelling": "the controller did not end a cancelled goal in time",
}


def refusal(settings: Settings, state: State, skill: str, device: Device) -> str:
    """Why this skill may not command this device now, or ""."""
    running = state.running
    if state.stop_reasons:
        return "the gate is stopped"
    if skill == MANUAL:
        return "" if state.manual else "the gate is not in manual mode"
    if running is None or running.stage != "acting":
        return "no step is running"
    bounds = settings.actions[running.step[0]]
    if bounds.skill != skill:
        return f"{written(running.step)} belongs to the skill {bounds.skill}"
    if not (bounds.arm if device == "arm" else bounds.gripper):
        return f"{written(running.step)} may not use the {device}"
    return ""


def on_wanted(turn: Turn, wanted: MotionWanted) -> None:
    state = turn.state
    if wanted.motion in state.motions:
        return
    if reason := refusal(turn.settings, state, wanted.skill, wanted.device):
        _refuse(turn, wanted.motion, wanted.device, reason)
        return
    for name in turn.motions(wanted.device, UNSENT):
        turn.end_motion(name, policies.OVERTAKEN)
    motion = Motion(
        wanted.device,
        deadline=turn.now + turn.timing.settle_timeout,
        # A stamp in the past would make the controller skip ahead, so such a goal starts now.
        start_by=wanted.stamp if wanted.stamp > state.joint_stamp > 0 else None,
        score=policies.score_needed(turn, wanted.device),
    )
    state.motions = {**state.motions, wanted.motion: motion}


def on_checked(turn: Turn, checked: MotionChecked) -> None:
    name, motion = checked.motion, turn.state.motions.get(checked.motion)
    if motion is None or motion.asked_at is None or checked.revision != motion.revision:
        return
    turn.update_motion(name, asked_at=None)
    reason = checked.reason or "the motion check failed"
    if motion.stage != "checking":
        if not checked.passed and motion.stage != "cancelling":
            stepping.interrupt(turn, reason, step_is_sound=True)
    elif checked.passed and (checked.corridor or motion.device == "gripper"):
        turn.update_motion(name, stage="cleared", corridor=checked.corridor)
        turn.update_motion(name, duration=checked.duration)
    else:
        _refuse(turn, name, motion.device, reason)


def on_withdrawn(turn: Turn, name: str) -> None:
    motion = turn.state.motions.get(name)
    if motion and motion.stage in UNSENT:
        turn.end_motion(name, "cancelled before it reached the controller")
    elif motion and motion.stage in ("sent", "active"):
        turn.expect_end(name)
        turn.do(CancelMotion(name))


def on_accepted(turn: Turn, name: str) -> None:
    motion = turn.state.motions.get(name)
    if motion and motion.stage == "sent":
        deadline = turn.now + motion.duration + turn.timing.settle_timeout
        turn.update_motion(name, stage="active", deadline=deadline)


def on_ended(turn: Turn, ended: MotionEnded) -> None:
    name, motion = ended.motion, turn.state.motions.get(ended.motion)
    if motion is None or motion.stage not in ("sent", "active", "cancelling"):
        return
    if motion.stage == "cancelling":
        turn.end_motion(name)
    elif ended.failure:
        turn.end_motion(name)
        turn.latch(f"the controller {ended.failure}")
    elif motion.device == "arm":  # The joint states have the last word.
        turn.update_motion(name, stage="arriving", deadline=turn.now + turn.timing.answer_timeout)
        arm.confirm_arrival(turn, name)
    else:
        turn.end_motion(name)


def expire(turn: Turn) -> None:
    state, timing = turn.state, turn.timing
    for name, motion in state.motions.items():
        deadline, reason = motion.deadline, _OVERDUE[motion.stage]
        if motion.stage == "active":  # A speed slider may stretch it, as long as the arm moves.
            deadline = max(deadline, state.moved_at + timing.settle_timeout)
        if motion.asked_at is not None and motion.stage != "cancelling":
            deadline, reason = min(
                (deadline, reason), (motion.asked_at + timing.answer_timeout, _OVERDUE["checking"])
            )
        if turn.now > deadline:
            turn.latch(reason)
            if name in state.motions and motion.stage == "cancelling":
                turn.end_motion(name, reason)
            return


def advance(turn: Turn) -> None:
    state = turn.state
    is_open = state.manual or (state.running is not None and state.running.stage == "acting")
    for name, motion in state.motions.items():
        unsent = motion.stage in UNSENT
        if unsent and not is_open:
            turn.end_motion(name, "its step has ended")
        elif unsent and motion.start_by is not None and state.joint_stamp >= motion.start_by:
            _refuse(turn, name, motion.device, policies.TOO_LATE)
        elif motion.stage == "waiting":
            _first_check(turn, name, motion)
        elif motion.stage in ("cleared", "sent", "active") and motion.asked_at is None:
            if motion.revision != state.revision:
                _check(turn, name, recheck=True)
            elif unsent and (state.manual or state.verified == state.revision):
                _forward(turn, name, motion)


def _first_check(turn: Turn, name: str, motion: Motion) -> None:
    state = turn.state
    moving = motion.device == "arm" and state.rest is None
    if not policies.scored(turn, motion) or (moving and not turn.motions("arm", AT_CONTROLLER)):
        return
    if moving and not state.velocities:
        reason = "it cannot replace a running trajectory: the joint states have no velocities"
        _refuse(turn, name, motion.device, reason)
    else:
        turn.update_motion(name, stage="checking")
        _check(turn, name, recheck=False, velocities=state.velocities if moving else ())


def _check(turn: Turn, name: str, recheck: bool, velocities: tuple[float, ...] = ()) -> None:
    state, motion = turn.state, turn.state.motions[name]
    turn.update_motion(name, asked_at=turn.now, revision=state.revision)
    turn.do(
        CheckMotion(
            name,
            state.revision,
            state.running.step if state.running else None,
            facts={**state.memory.facts, **state.sensed},
            positions=state.positions,
            velocities=velocities,
            lead=0.0 if motion.start_by is None else motion.start_by - state.joint_stamp,
            speed_scale=policies.speed_scale(turn),
            progress=motion.progress if recheck else None,
        )
    )


def _forward(turn: Turn, name: str, motion: Motion) -> None:
    state = turn.state
    if motion.corridor and motion.corridor.follow(state.positions, 0.0) is None:
        replacing = turn.motions("arm", AT_CONTROLLER)
        reason = policies.TOO_LATE if replacing else "the arm has moved since it was checked"
        _refuse(turn, name, motion.device, reason)
        return
    assert state.last_beat is not None  # The watchdog counts only once it has heard us.
    for older in turn.motions(motion.device, AT_CONTROLLER):
        if state.motions[older].stage == "arriving":
            turn.end_motion(older)
        else:
            turn.expect_end(older)  # The one preemption that is no fault.
    deadline = turn.now + turn.timing.answer_timeout
    state.motions = {
        **state.motions,
        name: replace(motion, stage="sent", deadline=deadline, sent_at=turn.now),
    }
    if motion.device == "arm":
        state.rest = None
    turn.do(Forward(name, state.last_beat + turn.timing.heartbeat_timeout))
    step = state.running.step if state.running else None
    turn.record("motion", step=step, device=motion.device, seconds=motion.duration)


def _refuse(turn: Turn, name: str, device: Device, reason: str) -> None:
    turn.record("motion-refused", device=device, reason=reason)
    turn.end_motion(name, reason)

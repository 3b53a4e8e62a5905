"""The arbiter: a function from state, event and time to state and commands.

An event only notes what happened. What follows from that is worked out afterwards, always in the
same order, so it does not matter in which order the events came.
"""

from typing import assert_never

from safety_gate.arbiter import (
    arm,
    asking,
    deadlines,
    deciding,
    events,
    motions,
    operating,
    policies,
    sources,
    stepping,
)
from safety_gate.arbiter.commands import Command
from safety_gate.arbiter.memory import Memory
from safety_gate.arbiter.settings import Settings
from safety_gate.arbiter.state import State
from safety_gate.arbiter.turn import Turn


def initial(memory: Memory) -> State:
    return State(memory=memory, saved=memory)


def advance(
    settings: Settings, state: State, event: events.Event, now: float
) -> tuple[State, list[Command]]:
    turn = Turn(settings, state, now)
    sources.notice_pause(turn)
    deciding.expire_request(turn)
    _apply(turn, event)

    # Everything that can stop the arm comes before anything that can move it.
    _watch(turn)
    policies.notice_silence(turn)
    motions.expire(turn)
    arm.settle(turn)
    deadlines.make_safe_in_time(turn)
    stepping.advance(turn)
    asking.keep_verified(turn)
    motions.advance(turn)
    return turn.state, turn.commands


def _watch(turn: Turn) -> None:
    state = turn.state
    if state.stop_reasons:
        return
    busy = state.task.request is None if state.task else bool(state.motions)
    if intrusion := arm.intrusion(turn):
        turn.latch(intrusion)
    elif busy and (silent := sources.silent(turn)):
        turn.give_up("; ".join(silent))


def _apply(turn: Turn, event: events.Event) -> None:
    state = turn.state
    match event:
        case events.Joints():
            arm.on_joints(turn, event)
        case events.Scored():
            policies.on_scored(turn, event)
        case events.Intruders():
            arm.on_intruders(turn, event)
        case events.Tick():
            sources.on_tick(turn)
        case events.Heard():
            sources.on_heard(turn, event)
        case events.Stop():
            turn.latch(event.reason)
        case events.Sensed():
            if event.facts != state.sensed:
                state.sensed = event.facts
                state.revision += 1
        case events.Submitted():
            deciding.on_submitted(turn, event)
        case events.Withdrawn():
            if state.task and state.task.id == event.task:
                turn.end_task("cancelled", "its sender cancelled it")
        case events.Answered():
            deciding.on_answered(turn, event)
        case events.Synced():
            stepping.on_synced(turn, event)
        case events.SkillEnded():
            stepping.on_skill_ended(turn, event)
        case events.MotionWanted():
            motions.on_wanted(turn, event)
        case events.MotionChecked():
            motions.on_checked(turn, event)
        case events.MotionWithdrawn():
            motions.on_withdrawn(turn, event.motion)
        case events.MotionAccepted():
            motions.on_accepted(turn, event.motion)
        case events.MotionEnded():
            motions.on_ended(turn, event)
        case events.Signed():
            operating.on_signed(turn, event)
        case _:
            assert_never(event)

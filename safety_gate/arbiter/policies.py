"""A learned policy's step: each of its goals waits for the monitor's score."""

from dataclasses import replace

from safety_gate.arbiter.events import Scored
from safety_gate.arbiter.state import Device, Motion
from safety_gate.arbiter.turn import Turn

OVERTAKEN = "a newer goal replaced it"
TOO_LATE = "it came too late to start at its stamp"
"""A skill that streams its goals reads these two as a sign to send them further ahead."""


def on_scored(turn: Turn, scored: Scored) -> None:
    running = turn.state.running
    if scored.alarm:
        turn.latch(f"the monitor raised an alarm: {scored.alarm}")
    elif running and running.episode == scored.episode != "" and scored.step > running.scores:
        turn.state.running = replace(
            running, scores=scored.step, scored_at=turn.now, warned=scored.warning
        )


def notice_silence(turn: Turn) -> None:
    running = turn.state.running
    acting = running and running.episode and running.stage == "acting"
    if running and acting and turn.now - running.scored_at > turn.timing.policy_timeout:
        turn.latch("the policy has fallen silent: no features reached the monitor in time")


def score_needed(turn: Turn, device: Device) -> int:
    """The policy's n-th call gives its n-th trajectory. A gripper goal belongs to the latest."""
    running = turn.state.running
    if running is None or not running.episode:
        return 0
    chunks = running.chunks + (device == "arm")
    turn.state.running = replace(running, chunks=chunks)
    return max(chunks, 1)


def scored(turn: Turn, motion: Motion) -> bool:
    running = turn.state.running
    return motion.score <= (running.scores if running else 0)


def speed_scale(turn: Turn) -> float:
    running = turn.state.running
    return turn.timing.warning_speed if running and running.warned else 1.0

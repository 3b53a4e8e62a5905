"""How long the arbiter waits for what."""

from dataclasses import dataclass, field
from typing import Any


def _setting(default: float, low: float, high: float, description: str) -> Any:
    return field(default=default, metadata={"bounds": (low, high), "description": description})


@dataclass(frozen=True, slots=True)
class Timing:
    """Each field is a ROS parameter of the same name. Times are seconds on a steady clock."""

    joint_states_timeout: float = _setting(0.25, 0.02, 5, "Longest gap between joint states.")
    heartbeat_timeout: float = _setting(0.25, 0.1, 5, "Longest silence of the arbiter.")
    source_timeout: float = _setting(
        0.5, 0.15, 5, "Longest silence of the verifier, motion checker, watchdog or monitor."
    )
    answer_timeout: float = _setting(
        1.0, 0.05, 10, "Longest wait for a verdict, a motion check or the controller's answer."
    )
    repair_budget: float = _setting(2.0, 0.01, 60, "Longest search for a repair.")
    approval_timeout: float = _setting(120.0, 0.1, 3600, "How long a request can be approved.")
    settle_timeout: float = _setting(
        3.0, 0.1, 30, "Longest wait for a standstill, a step's sensed effects, or the disk."
    )
    braking_time: float = _setting(1.5, 0.05, 10, "How long the arm may move after a cancel.")
    policy_timeout: float = _setting(
        2.0, 0.05, 60, "Longest gap between the scored calls of a running policy."
    )
    warning_speed: float = _setting(
        0.5, 0.01, 1, "The share of each speed limit that holds while the monitor warns."
    )
    rest_tolerance: float = _setting(
        0.05, 0.001, 0.2, "How far a joint that nobody commands may move, in rad or m."
    )
    standstill_time: float = _setting(0.1, 0.02, 2, "How long the arm must stand to be still.")
    standstill_tolerance: float = _setting(
        0.001, 0.00001, 0.02, "How far a joint may drift and still be standing, in rad or m."
    )
    make_safe_margin: float = _setting(
        20.0, 0, 3600, "How long before an obligation's deadline the gate acts; at most half of it."
    )

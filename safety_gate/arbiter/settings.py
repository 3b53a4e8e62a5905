"""What the state machine is told once, at the start."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from safety_gate.arbiter.cell import ActionBounds
from safety_gate.arbiter.timing import Timing


@dataclass(frozen=True, slots=True)
class Settings:
    cell: str
    run: str
    """Random, so that nothing signed for an earlier run counts in this one."""
    actions: Mapping[str, ActionBounds]
    operators: Mapping[bytes, str]
    """Public keys and their owners."""
    max_fact_age: float
    joint_states_topic: str = "joint_states"
    timing: Timing = field(default_factory=Timing)

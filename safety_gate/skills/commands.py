"""What a skill sees, and what it asks for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from safety_gate.motion.scene import Box
from safety_gate.motion.spline import Array, Trajectory


class SkillError(Exception):
    """The step cannot be done. The message says why."""


@dataclass(slots=True)
class View:
    """The latest readings. Each field is replaced, never changed, when a reading arrives."""

    positions: Array | None = None
    speed: float = 0.0
    """Of the fastest arm joint, rad/s."""
    gap: float | None = None
    scene: Mapping[str, Box] | None = None
    facts: frozenset[tuple[str, ...]] | None = None


@dataclass(frozen=True, slots=True)
class Grip:
    position: float
    max_effort: float


@dataclass(frozen=True, slots=True)
class Wait:
    until: Callable[[], bool]
    failure: str
    """What to report if `seconds` pass first."""
    seconds: float = 3.0


Command = Trajectory | Grip | Wait

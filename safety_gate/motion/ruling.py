"""What a check needs to know besides the command, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from safety_gate.motion.scene import Box
from safety_gate.motion.spline import Array, Trajectory

MAX_POINTS = 2_000
TOO_MANY_POINTS = f"the trajectory has more than {MAX_POINTS:,} points; split it"


class RefusedError(Exception):
    """The message says why the command must not run."""


@dataclass(frozen=True, slots=True, eq=False)
class Circumstances:
    step: tuple[str, ...] = ()
    """The action, then its objects."""
    scene: Mapping[str, Box] | None = None
    """None if there is no fresh one."""
    limits: tuple[str, ...] = ()
    """The workspace's limits whose conditions are true or unknown."""
    held: Mapping[str, bool | None] = field(default_factory=dict)
    """What the hand holds (True) or may hold (None)."""
    manual: bool = False
    speed_scale: float = 1.0
    restless: frozenset[str] = frozenset()
    """The scene's objects that were moving, so that their boxes may lag behind them."""

    @property
    def conditions(self) -> tuple[str, ...]:
        """Everything that facts have added to the check. A new one calls for a recheck."""
        return (*self.limits, *(f"holding {name}" for name in self.held))


@dataclass(frozen=True, slots=True, eq=False)
class Ruling:
    passed: bool
    reason: str = ""
    """Why the command was refused or slowed down."""
    slowed: Trajectory | None = None
    """To run instead, with its joints in the profile's order."""
    path: Array | None = None
    path_times: Array | None = None
    tolerance: float = 0.0
    """These three make a `Corridor`."""
    refused: Array | None = None
    """The tool's path, if it was followed before the refusal."""

"""What a cell needs from a physics engine."""

from dataclasses import dataclass
from typing import Protocol

from safety_gate.motion.spline import Array

PERIOD = 0.01  # s, of the controllers


@dataclass(frozen=True, slots=True, eq=False)
class Drive:
    """What the motors aim for at the start of one period."""

    positions: Array
    velocities: Array
    gap: float
    effort: float
    """The most force that each finger may use, N."""
    person: float
    """The distance from where the person stands when near, m."""


@dataclass(frozen=True, slots=True, eq=False)
class Joints:
    """The profile's arm joints, then its gripper's."""

    positions: Array
    velocities: Array
    efforts: Array


@dataclass(frozen=True, slots=True)
class Contacts:
    squeezed: frozenset[str]
    """The things that every finger presses on firmly."""
    supports: dict[str, str]
    """For each thing at rest on another body of the scene, that body."""


class Physics(Protocol):
    def step(self, drive: Drive) -> None:
        """Advance by one period."""

    def joints(self) -> Joints: ...

    def contacts(self) -> Contacts: ...

    def pose(self, body: str) -> tuple[Array, Array]:
        """The position and rotation matrix of one of the layout's bodies."""

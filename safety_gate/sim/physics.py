"""What a cell needs from a physics engine."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from safety_gate.motion.spline import Array

PERIOD = 0.01  # s, of the controllers

_FIRM = 5.0  # N from a finger
_UPRIGHT = 0.7  # the least vertical part of a contact's normal that carries weight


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


class Touch(NamedTuple):
    """One point at which something presses on a thing."""

    thing: str
    other: str
    """A body of the layout or a link of the robot."""
    force: float
    lift: float
    """The vertical part of the normal that points into the thing."""
    height: float


def summarise(
    touches: Iterable[Touch], fingers: Collection[str], bodies: Collection[str]
) -> Contacts:
    pressure: dict[str, Counter[str]] = {}
    supports: dict[str, tuple[float, str]] = {}
    for thing, other, force, lift, height in touches:
        if other in fingers:
            pressure.setdefault(thing, Counter()).update({other: force})
        elif lift > _UPRIGHT and other in bodies:
            supports[thing] = max(supports.get(thing, (height, other)), (height, other))
    return Contacts(
        frozenset(
            thing
            for thing, forces in pressure.items()
            if all(forces[finger] > _FIRM for finger in fingers)
        ),
        {thing: other for thing, (_, other) in supports.items()},
    )


class Physics(Protocol):
    def step(self, drive: Drive) -> None:
        """Advance by one period."""

    def joints(self) -> Joints: ...

    def contacts(self) -> Contacts: ...

    def pose(self, body: str) -> tuple[Array, Array]:
        """The position and rotation matrix of one of the layout's bodies."""

    def close(self) -> None:
        """End the engine's window and processes."""

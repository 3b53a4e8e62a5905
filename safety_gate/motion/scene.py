"""Where things are, as perception reports it."""

from dataclasses import dataclass

import numpy as np

from safety_gate.motion.spline import Array

HAND = "person/hand"


def button_of(owner: str) -> str:
    return f"{owner}/button"


@dataclass(frozen=True, slots=True, eq=False)
class Box:
    """An object's bounding box in the frame of the arm's base. `size` holds full edge lengths."""

    centre: Array
    rotation: Array
    size: Array
    grip: Array | None = None
    """For a portable thing: where fingers closing along y take hold, in the box's frame."""

    @property
    def finite(self) -> bool:
        parts = (self.centre, self.rotation, self.size, self.grip)
        return all(part is None or np.isfinite(part).all() for part in parts)

    @property
    def extent(self) -> Array:
        """How far the box reaches from its centre along each axis of the base."""
        return abs(self.rotation) @ self.size / 2

    @property
    def top(self) -> float:
        return float(self.centre[2] + self.extent[2])

    @property
    def bottom(self) -> float:
        return float(self.centre[2] - self.extent[2])

    def moved(self, rotation: Array, shift: Array) -> "Box":
        """Turned about the base's origin, then shifted."""
        return Box(rotation @ self.centre + shift, rotation @ self.rotation, self.size, self.grip)

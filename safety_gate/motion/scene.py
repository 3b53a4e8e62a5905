"""Where things are, as perception reports it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from safety_gate.motion.spline import Array

HAND = "person/hand"
MAX_OBJECTS = 300

_CLOCK_LAG = 0.1  # s by which a stamp may lead our clock, since /clock is a message too
_STILL = 0.001  # m between two scenes
_FARTHEST = 50.0  # m. A scene in millimetres would otherwise lie harmlessly far away.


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

    def distance(self, point: Array) -> float:
        """From the box to a point; 0 inside it."""
        outside = np.abs((point - self.centre) @ self.rotation) - self.size / 2
        return float(np.linalg.norm(np.maximum(outside, 0.0)))

    def moved(self, rotation: Array, shift: Array) -> "Box":
        """Turned about the base's origin, then shifted."""
        return Box(rotation @ self.centre + shift, rotation @ self.rotation, self.size, self.grip)


class LatestScene:
    """Ages are measured against a message's stamp on arrival, and on a steady clock after that."""

    def __init__(self, max_age: float) -> None:
        self.restless: frozenset[str] = frozenset()
        """The objects that moved between the last two scenes."""
        self._max_age, self._stamp, self._expires = max_age, 0.0, -math.inf
        self._boxes: Mapping[str, Box] = {}

    def report(self, boxes: Mapping[str, Box], stamp: float, age: float, now: float) -> str:
        """Take a scene, or return why it does not count. A stamp of 0 means now."""
        if not -_CLOCK_LAG <= age <= self._max_age:
            when = "from the future" if age < 0 else "too old"
            return f"its stamp is {when}; do all nodes agree on use_sim_time?"
        # A frozen clock repeats a stamp, and refreshes nothing. One that jumped back must wait.
        if stamp and (stamp == self._stamp or (stamp < self._stamp and now < self._expires)):
            return "its stamp is no newer than the last one"
        if flawed := _flawed(boxes):
            self.forget()
            return f'"{flawed[0]}" needs a finite pose and a positive size, within {_FARTHEST:g} m'
        last, self._boxes = self._boxes, boxes
        self.restless = frozenset(
            name
            for name, box in boxes.items()
            if name in last and math.dist(box.centre, last[name].centre) > _STILL
        )
        self._stamp, self._expires = stamp, now + self._max_age - max(age, 0.0)
        return ""

    def forget(self) -> None:
        """After a scene that cannot be read, the one before it may miss something."""
        self._expires = -math.inf

    def boxes(self, now: float) -> Mapping[str, Box] | None:
        return self._boxes if now < self._expires else None


def _flawed(boxes: Mapping[str, Box]) -> list[str]:
    rows = [
        (box.size, box.centre, *box.rotation, box.size if box.grip is None else box.grip)
        for box in boxes.values()
    ]
    table = np.array(rows).reshape(-1, 6, 3)
    sane = (np.abs(table) < _FARTHEST).all(axis=(1, 2))
    sane &= (table[:, 0] >= 0).all(axis=1) & table[:, 0].any(axis=1)
    return [name for name, fit in zip(boxes, sane.tolist(), strict=True) if not fit]

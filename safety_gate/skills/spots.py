"""Where the hand has room: to take a thing, and to put it down so that all can be taken again."""

from collections.abc import Iterator, Mapping

import numpy as np

from safety_gate.motion.scene import Box
from safety_gate.motion.spline import Array
from safety_gate.skills.paths import turn, yaw_of

# The room that an open parallel gripper needs about the tool point: half its length, half its
# width, and the height of its underside. The fingers come first, then the palm.
_GRIPPER = ((0.012, 0.068, -0.01), (0.035, 0.105, 0.03))
_MARGIN = 0.012  # m between things
_EDGE = 0.008  # m from a surface's edge
_LEVEL = 0.002  # m within which two heights count as the same
_GRID, _STEPS = 0.01, 300  # m between the spots that are tried, and the most along one side
_NEAREST, _FARTHEST = 0.34, 0.7  # the tool's distance from the base's axis, m
_BASE = 0.17  # m about that axis that the arm itself needs


def grip_point(thing: Box) -> Array:
    assert thing.grip is not None
    return thing.centre + thing.rotation @ thing.grip


def within_reach(box: Box) -> bool:
    """Whether the hand may pass over any part of this."""
    nearest = np.maximum(abs(box.centre) - box.extent, 0.0)[:2]
    return bool(np.linalg.norm(nearest) < _FARTHEST + _GRIPPER[-1][1])


def in_the_way(thing: Box, others: Mapping[str, Box]) -> str | None:
    """The name of something that the hand would hit as it comes down on this thing."""
    frame = turn(-yaw_of(thing.rotation)), np.zeros(3)
    for name, other in others.items():
        for part in _gripper_at(thing.moved(*frame)):
            if other.top > part.bottom and _overlap(part, other.moved(*frame), np.zeros(2), 0.0):
                return name
    return None


def free_spots(thing: Box, surface: Box, others: Mapping[str, Box]) -> Iterator[Array]:
    """Centres for the thing, best first, once it is turned to lie along the surface."""
    back = turn(yaw_of(surface.rotation))
    frame = back.T, -back.T @ surface.centre
    level = surface.size[2] / 2
    origin = thing.moved(*frame).centre[:2]
    upright = turn(-yaw_of(thing.rotation)) @ thing.rotation
    thing = Box(np.zeros(3), upright, thing.size, thing.grip)
    thing = thing.moved(np.eye(3), np.array([0.0, 0.0, level + thing.extent[2]]))
    room = surface.size[:2] / 2 - thing.extent[:2] - _EDGE
    if room.min() < 0:
        return
    axes = (np.linspace(-half, half, min(int(2 * half / _GRID), _STEPS) + 1) for half in room)
    spots = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)

    base = frame[1][:2]
    radius = np.linalg.norm(spots + grip_point(thing)[:2] - base, axis=1)
    from_base = np.linalg.norm(np.maximum(abs(spots - base) - thing.extent[:2], 0.0), axis=1)
    free = (radius > _NEAREST) & (radius < _FARTHEST) & (from_base > _BASE)
    for box in others.values():
        other = box.moved(*frame)
        if other.top > level + _LEVEL:
            free &= ~_overlap(thing, other, spots, _MARGIN)
        for part in _gripper_at(thing):
            if other.top > part.bottom - _LEVEL:
                free &= ~_overlap(part, other, spots, _MARGIN)
        for part in _gripper_at(other) if other.grip is not None else ():
            if thing.top > part.bottom - _LEVEL:
                free &= ~_overlap(thing, part, spots, _MARGIN)

    # Filling a surface from its rim leaves the most room for the next thing. A short way helps.
    spots = spots[free]
    cost = 0.3 * np.linalg.norm(spots - origin, axis=1) - abs(spots).sum(axis=1)
    for spot in spots[np.argsort(cost, kind="stable")]:
        yield surface.centre + back @ [*spot, thing.centre[2]]


def _gripper_at(thing: Box) -> list[Box]:
    """Flat boxes: the undersides of the gripper's parts."""
    point, rotation = grip_point(thing), turn(yaw_of(thing.rotation))
    return [
        Box(np.add(point, [0.0, 0.0, height]), rotation, np.array([2 * length, 2 * width, 0.0]))
        for length, width, height in _GRIPPER
    ]


def _overlap(
    moving: Box, fixed: Box, shifts: Array, margin: float
) -> np.ndarray[tuple[int, ...], np.dtype[np.bool_]]:
    """For each shift of one box, whether the two overlap when seen from above."""
    apart = abs(shifts + (moving.centre - fixed.centre)[:2])
    return np.asarray(np.all(apart < (moving.extent + fixed.extent)[:2] + margin, axis=-1))

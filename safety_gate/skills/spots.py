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
_GRID = 0.01  # m between the spots that are tried
_NEAREST, _FARTHEST = 0.3, 0.7  # the tool's distance from the base's axis, m
_BASE = 0.17  # m about that axis that the arm itself needs


def grip_point(thing: Box) -> Array:
    assert thing.grip is not None
    return thing.centre + thing.rotation @ thing.grip


def in_the_way(thing: Box, others: Mapping[str, Box]) -> str | None:
    """The name of something that the hand would hit as it comes down on this thing."""
    frame = turn(-yaw_of(thing.rotation)), np.zeros(3)
    for name, other in others.items():
        for part in _gripper_at(thing.moved(*frame)):
            if other.top > part.bottom and _overlap(part, other.moved(*frame), np.zeros(2), 0.0):
                return name
    return None


def free_spots(thing: Box, surface: Box, others: Mapping[str, Box]) -> Iterator[Array]:
    """Centres for a thing whose sides lie along the surface's, best first."""
    back = turn(yaw_of(surface.rotation))
    frame = back.T, -back.T @ surface.centre
    level = surface.size[2] / 2
    thing = Box(np.zeros(3), back.T @ thing.rotation, thing.size, thing.grip)
    thing = thing.moved(np.eye(3), np.array([0.0, 0.0, level + thing.extent[2]]))
    room = surface.size[:2] / 2 - thing.extent[:2] - _EDGE
    if room.min() < 0:
        return
    axes = (np.linspace(-half, half, int(2 * half / _GRID) + 1) for half in room)
    spots = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)

    base = frame[1][:2]
    radius = np.linalg.norm(spots + grip_point(thing)[:2] - base, axis=1)
    from_base = np.linalg.norm(np.maximum(abs(spots - base) - thing.extent[:2], 0.0), axis=1)
    free = (radius > _NEAREST) & (radius < _FARTHEST) & (from_base > _BASE)
    for box in others.values():
        other = box.moved(*frame)
        if other.top < level + _EDGE:
            continue
        free &= ~_overlap(thing, other, spots, _MARGIN)
        for part in _gripper_at(thing):
            if other.top > part.bottom:
                free &= ~_overlap(part, other, spots, _MARGIN)
        for part in _gripper_at(other) if other.grip is not None else ():
            if thing.top > part.bottom:
                free &= ~_overlap(thing, part, spots, _MARGIN)

    # Filling a surface from its rim leaves the most room for the next thing.
    spots = spots[free]
    order = np.argsort(-abs(spots).sum(axis=1) + 0.01 * radius[free], kind="stable")
    for spot in spots[order]:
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

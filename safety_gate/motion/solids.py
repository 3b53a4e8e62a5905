"""Convex solids, and planes that separate them."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import coal
import numpy as np
from transforms3d.euler import euler2mat

from safety_gate.motion.scene import Box
from safety_gate.motion.spline import Array
from safety_gate.motion.workspace import Region, Shape

CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_SIDES = 32  # of the prism around a cylinder, which is 0.5% wider
_THINNEST = 1e-5  # m; a hull needs a volume
_TOUCHING = 1e-6  # m
_NUDGES = 2e-5 * np.array([[0.3, 0.5, 0.8], [-0.3, -0.5, -0.8], [0.8, -0.5, 0.3]])  # m


@dataclass(frozen=True, slots=True, eq=False)
class Solid:
    """Everything within `radius` of the hull of `points`. coal knows it as `shape` at `pose`."""

    points: Array
    """As columns of x, y, z and 1."""
    radius: float
    shape: Any
    pose: Any

    def gaps(self, normal: Array, other: "Solid", poses: Array) -> Array:
        """How far `other`, at each of these 4x4 poses, lies beyond this solid along a unit vector.

        Whatever the vector, no gap exceeds the true distance.
        """
        far_side = (normal @ self.points[:3]).max() + self.radius + other.radius
        gaps: Array = (normal @ poses[:, :3] @ other.points).min(axis=1) - far_side
        return gaps

    def normal(self, other: "Solid", pose: Array) -> Array:
        """The direction of the widest gap to a hull at this pose, or of the least overlap."""
        normal, distance = self._ask(other, pose)
        return normal if abs(distance) > _TOUCHING else self._best(other, pose, normal)[1]

    def distance(self, other: "Solid", pose: Array) -> float:
        """To a hull at this pose. An overlap is negative.

        An overstated overlap would excuse going that deep, so every overlap is asked about again.
        """
        normal, _ = self._ask(other, pose)
        gap = float(self.gaps(normal, other, pose[None])[0])
        return gap if gap > _TOUCHING else self._best(other, pose, normal)[0]

    def _best(self, other: "Solid", pose: Array, first: Array) -> tuple[float, Array]:
        """Where two solids just touch, coal's normal may point anywhere. A hair away, it cannot."""
        normals = [first, *(self._ask(other, pose, nudge)[0] for nudge in _NUDGES)]
        gaps = [float(self.gaps(normal, other, pose[None])[0]) for normal in normals]
        return max(zip(gaps, normals, strict=True), key=lambda found: found[0])

    def _ask(self, other: "Solid", pose: Array, nudge: Array | float = 0.0) -> tuple[Array, float]:
        result, placed = coal.DistanceResult(), coal.Transform3s(pose[:3, :3], pose[:3, 3] + nudge)
        distance = coal.distance(self.shape, self.pose, other.shape, placed, _REQUEST, result)
        normal: Array = result.normal
        length = math.hypot(*normal)
        return (normal / length, distance) if 0.5 < length < 2 else (np.array([0.0, 0.0, 1.0]), 0.0)


def hull(points: Array) -> Solid:
    listed = coal.StdVec_Vec3s()
    listed.extend(list(np.ascontiguousarray(points)))
    shape = coal.Convex.convexHull(listed, False, None)
    return Solid(_columns(shape.points()), 0.0, shape, coal.Transform3s())


def corners(box: Box) -> Array:
    points: Array = box.centre + (CORNERS * np.maximum(box.size, _THINNEST)) @ box.rotation.T
    return points


def cuboid(box: Box) -> Solid:
    shape = coal.Box(np.maximum(box.size, _THINNEST))
    return Solid(_columns(corners(box)), 0.0, shape, coal.Transform3s(box.rotation, box.centre))


def bounding_box(shape: Shape | Region) -> Box:
    size = shape.box
    if isinstance(shape, Shape):
        if shape.cylinder:
            size = (shape.cylinder[0], *shape.cylinder)
        elif shape.sphere:
            size = (shape.sphere,) * 3
    return Box(np.array(shape.centre), euler2mat(*shape.rpy), np.array(size))


def solid_of(shape: Shape) -> Solid:
    box = bounding_box(shape)
    if shape.cylinder:
        return hull(box.centre + prism(shape.cylinder[0] / 2, shape.cylinder[1]) @ box.rotation.T)
    if shape.sphere:
        radius, pose = shape.sphere / 2, coal.Transform3s(box.rotation, box.centre)
        return Solid(_columns(box.centre[None]), radius, coal.Sphere(radius), pose)
    return cuboid(box)


def prism(radius: float, height: float) -> Array:
    """Points around a cylinder on the z axis."""
    angles = np.arange(_SIDES) * math.tau / _SIDES
    ring = np.stack([np.cos(angles), np.sin(angles)], axis=1) * radius / math.cos(math.pi / _SIDES)
    return np.vstack([np.c_[ring, np.full(_SIDES, z)] for z in (-height / 2, height / 2)])


def ball(radius: float) -> Array:
    """Points around a sphere."""
    rings = prism(radius, 0.0)[: _SIDES // 2 + 1]  # half a polygon around its outline
    return np.vstack([prism(abs(out), 2 * up) for up, out, _ in rings])


def _columns(points: Array) -> Array:
    return np.vstack([points.T, np.ones(len(points))])


_REQUEST = coal.DistanceRequest()
_REQUEST.gjk_tolerance = _REQUEST.epa_tolerance = 1e-9

"""Smooth trajectories for a tool that points down: up, across, and down again."""

import math
from dataclasses import dataclass

import numpy as np
from transforms3d.axangles import axangle2mat
from transforms3d.euler import euler2mat
from transforms3d.quaternions import mat2quat, quat2axangle

from safety_gate.motion.kinematics import Kinematics
from safety_gate.motion.ruling import RefusedError
from safety_gate.motion.spline import Array, Spline, Trajectory
from safety_gate.skills.commands import SkillError

_SPEED, _ACCELERATION = 0.9, 3.0  # the tool's greatest, m/s and m/s²
_TURNING_RADIUS = 0.3  # m of travel that take as long as turning the tool by one radian
_SPEED_SHARE = 0.7  # of each joint's velocity limit
_SPARE = 1.01  # on the time that the joints' limits ask for
_SAMPLE = 0.06  # s between points
_LONGEST = 60.0  # s
_OVERLAP = 0.25  # of the shorter of two moves: a tenth of its distance at most


@dataclass(frozen=True, slots=True, eq=False)
class Target:
    position: Array
    yaw: float


def yaw_of(rotation: Array) -> float:
    return math.atan2(rotation[1, 0], rotation[0, 0])


def turn(yaw: float) -> Array:
    rotation: Array = euler2mat(0.0, 0.0, yaw)
    return rotation


def facing(yaw: float, position: Array) -> float:
    """`yaw` or its opposite, whichever twists the wrist less at this position."""
    bearing = math.atan2(position[1], position[0])
    return bearing + math.remainder(yaw - bearing, math.pi)


def lift(kinematics: Kinematics, start: Array, height: float) -> Trajectory:
    """Straight up to this height."""
    return _trajectory(kinematics, start, height, None)


def reach(kinematics: Kinematics, start: Array, height: float, target: Target) -> Trajectory:
    """Up to at least this height, around the base, and straight down to the target."""
    return _trajectory(kinematics, start, height, target)


def _trajectory(
    kinematics: Kinematics, start: Array, height: float, target: Target | None
) -> Trajectory:
    position, rotation = kinematics.pose(start)
    axis, tilt = quat2axangle(mat2quat(_pointing_down(yaw_of(rotation)).T @ rotation))
    tilt = math.remainder(tilt, math.tau)
    here = _cylindrical(position, yaw_of(rotation), tilt)
    up = np.array([0.0, 0.0, max(height - position[2], 0.0), 0.0, 0.0])
    moves = [up]
    if target is not None:
        rest = _cylindrical(target.position, target.yaw, 0.0) - here - up
        down = rest * [0, 0, 1, 0, 0]
        moves += [rest - down, down]

    durations = [_duration(move, here[0]) for move in moves]
    if not sum(durations) < _LONGEST:
        raise SkillError("the target is far out of reach")
    times, shares = _timed(durations)
    # A spare joint relaxes only on the way across, where the elbow has room.
    relaxing = np.diff(shares[:, 1]) * durations[1] if target else np.zeros(len(times) - 1)
    points = [start]
    for (radius, bearing, z, twist, tilt), relax in zip(
        here + shares[1:] @ moves, relaxing, strict=True
    ):
        at = np.array([radius * math.cos(bearing), radius * math.sin(bearing), z])
        pointing = _pointing_down(bearing + twist) @ axangle2mat(axis, tilt)
        joints = kinematics.solve(at, pointing, points[-1], relax)
        if joints is None:
            raise SkillError(f"the arm cannot reach ({at[0]:.2f}, {at[1]:.2f}, {at[2]:.2f})")
        points.append(joints)
    return _within_limits(kinematics, times, np.array(points))


def _pointing_down(yaw: float) -> Array:
    return turn(yaw) * [1.0, -1.0, -1.0]


def _cylindrical(position: Array, yaw: float, tilt: float) -> Array:
    """Coordinates in which a straight line swings around the base and never crosses it."""
    bearing = math.atan2(position[1], position[0])
    twist = math.remainder(yaw - bearing, math.tau)
    return np.array([math.hypot(*position[:2]), bearing, position[2], twist, tilt])


def _duration(move: Array, radius: float) -> float:
    """Of a minimum-jerk move, whose peaks are 15/8 d/T in speed and 5.77 d/T² in acceleration."""
    outward, around, up, twist, tilt = move
    travel = math.hypot(outward, around * (radius + outward / 2), up)
    distance = max(travel, _TURNING_RADIUS * math.hypot(twist, tilt))
    return max(15 / 8 * distance / _SPEED, math.sqrt(5.77 * distance / _ACCELERATION), _SAMPLE)


def _timed(durations: list[float]) -> tuple[Array, Array]:
    """Sample times, and how much of each move is done by then. Moves overlap to round corners."""
    spans = np.array(durations)
    starts = np.cumsum([0.0, *(spans[:-1] - _OVERLAP * np.minimum(spans[:-1], spans[1:]))])
    end = starts[-1] + spans[-1]
    times = np.linspace(0.0, end, math.ceil(end / _SAMPLE) + 1)
    phase = np.clip((times[:, None] - starts) / spans, 0.0, 1.0)
    return times, phase**3 * (10 - 15 * phase + 6 * phase**2)


def _within_limits(kinematics: Kinematics, times: Array, positions: Array) -> Trajectory:
    velocities = np.gradient(positions, times, axis=0)
    velocities[[0, -1]] = 0.0
    trajectory, start = Trajectory(kinematics.joints, times, positions, velocities), positions[0]
    spline = Spline(trajectory, start)
    try:
        kinematics.limits.require_range(spline, start, start)
    except RefusedError as error:
        raise SkillError(f"on the way there, {error}") from None
    factor, _ = max(kinematics.limits.excesses(spline, velocities[0], _SPEED_SHARE))
    return trajectory.slowed(max(factor * _SPARE, 1.0))

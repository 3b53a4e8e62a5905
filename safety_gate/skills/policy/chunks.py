"""From an action chunk to a trajectory that joins the running one and ends at rest."""

import math

import numpy as np
from transforms3d.axangles import axangle2mat

from safety_gate.motion.kinematics import Kinematics
from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array, Trajectory
from safety_gate.pddl.errors import InputError
from safety_gate.skills.commands import SkillError
from safety_gate.skills.policy.interface import Inference, Observation
from safety_gate.skills.policy.settings import PolicyFile

GRID = 0.05  # s between a trajectory's points
_PURSUIT = 0.125  # s ahead on the chunk that the arm steers for
_SHARE = 0.5  # of each joint's limits; the way to the splice needs some of the rest
_RELAXING = 0.5  # of a spare joint's way home, in a second
_LARGEST = 1e6


class Shaper:
    def __init__(self, robot: Robot, file: PolicyFile) -> None:
        self.kinematics = Kinematics(robot)
        self._file, self._actions = file, file.actions
        self._fastest = _SHARE * np.array([limit.velocity for limit in robot.limits().values()])
        self._hardest = _SHARE * np.array(robot.accelerations)
        self._columns = 6 if file.actions.space == "tool_delta" else len(robot.joints)
        self._scale = np.array(file.actions.scale)
        if self._scale.shape not in ((), (self._columns,)):
            raise InputError(f"actions.scale needs one factor, or {self._columns}.")
        if file.actions.gripper and robot.gripper is None:
            raise InputError("actions.gripper is given, and the robot has no gripper.")

    def read(self, inference: Inference) -> Array:
        """The chunk, if it is one."""
        if not isinstance(inference, Inference):
            raise SkillError(f"the policy returned {type(inference).__name__}, not an Inference")
        try:
            chunk = np.array(inference.actions, np.float64)
        except (TypeError, ValueError):
            raise SkillError("the policy's actions are no table of numbers") from None
        width = self._columns + bool(self._actions.gripper)
        if chunk.ndim != 2 or not len(chunk) or chunk.shape[1] != width:
            raise SkillError(
                f"the policy's actions have the shape {chunk.shape}; expected rows of {width}"
            )
        if not np.abs(chunk).max() < _LARGEST:
            raise SkillError("the policy's actions hold NaN, infinity or an absurdly large value")
        return chunk

    def waypoints(self, chunk: Array, seen: Observation, until: float) -> Array:
        """Joints for each `period` from the observation on, for `until` seconds of the chunk.

        They end early where the tool cannot follow.
        """
        period = self._actions.period
        rows = chunk[: math.ceil((until + GRID + _PURSUIT) / period), : self._columns] * self._scale
        if self._actions.space == "joint_position":
            return np.vstack([seen.joints, rows])
        if self._actions.space == "joint_velocity":
            return np.vstack([seen.joints, seen.joints + rows.cumsum(axis=0) * period])
        points, position, rotation = [seen.joints], seen.tool, seen.rotation
        for row in rows:
            position = position + row[:3]
            if angle := float(np.linalg.norm(row[3:])):
                rotation = axangle2mat(row[3:] / angle, angle, is_normalized=True) @ rotation
            joints = self.kinematics.solve(position, rotation, points[-1], _RELAXING * period)
            if joints is None:
                break
            points.append(joints)
        return np.array(points)

    def trajectory(
        self, waypoints: Array, skipped: float, position: Array, velocity: Array, pace: float
    ) -> Trajectory:
        """From this state, `skipped` seconds after the observation, at `pace` times full speed.

        The acceleration is constant between two points, which a controller's cubic reproduces.
        """
        times, positions, velocities = [0.0], [position], [velocity]
        last = len(waypoints) - 1
        for _ in range(round(self._file.horizon / GRID)):
            row = min((skipped + times[-1] + GRID + _PURSUIT) * pace / self._actions.period, last)
            before = int(row)
            ahead = waypoints[min(before + 1, last)] - waypoints[before]
            aim = waypoints[before] + (row - before) * ahead
            wanted = (aim - position - velocity * GRID / 2) / (GRID / 2 + _PURSUIT)
            change = wanted / self._too_fast(position, wanted, pace) - velocity
            # All joints give way alike, so that the direction holds.
            change /= max(float(np.abs(change / self._hardest).max()) / GRID, 1.0)
            position, velocity = position + (velocity + change / 2) * GRID, velocity + change
            times.append(times[-1] + GRID)
            positions.append(position)
            velocities.append(velocity)
        braking = max(float(np.abs(velocity / self._hardest).max()), GRID)
        return Trajectory(
            self.kinematics.joints,
            np.array([*times, times[-1] + braking]),
            np.array([*positions, position + velocity * braking / 2]),
            np.array([*velocities, np.zeros_like(velocity)]),
        )

    def _too_fast(self, position: Array, velocity: Array, pace: float) -> float:
        """By what factor this velocity must shrink, or 1."""
        factor = max(float(np.abs(velocity / self._fastest).max()) / pace, 1.0)
        here, there = (self.kinematics.pose(position + velocity * t / factor)[0] for t in (0, GRID))
        return factor * max(math.dist(here, there) / GRID / (self._file.speed * pace), 1.0)

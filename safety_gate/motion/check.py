"""Checks that the standard controllers leave out: finite values, the start, and joint limits."""

import math

import numpy as np

from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array, Spline, Trajectory

MAX_POINTS = 10_000
START_TOLERANCE = 0.01
"""rad or m, as MoveIt's default."""
_ROUNDING = 1e-9


class MotionCheck:
    """Each method returns why the command must not run, or ""."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._limits = robot.limits()

    def trajectory(self, trajectory: Trajectory, measured: Array) -> str:
        if len(trajectory.times) > MAX_POINTS:
            return f"the trajectory has more than {MAX_POINTS:,} points"
        if defect := trajectory.defect(self._robot.joints):
            return defect
        if trajectory.accelerations is not None and trajectory.velocities is None:
            return "accelerations need velocities"
        trajectory = trajectory.ordered(self._robot.joints)
        arrays = (measured, trajectory.positions, trajectory.velocities, trajectory.accelerations)
        if not all(values is None or np.isfinite(values).all() for values in arrays):
            return "the trajectory holds NaN or infinity"
        jump = np.abs(trajectory.positions[0] - measured)
        if trajectory.times[0] == 0 and jump.max() > START_TOLERANCE:
            joint = self._robot.joints[int(jump.argmax())]
            return f"the trajectory starts {jump.max():.3f} away from where {joint} is"
        return self._beyond_limits(Spline(trajectory, measured), measured)

    def gripper(self, position: float, effort: float) -> str:
        gripper = self._robot.gripper
        if gripper is None:
            return "this robot has no gripper"
        low, high = sorted((gripper.open, gripper.closed))
        if not low - _ROUNDING <= position <= high + _ROUNDING:
            return f"the gripper position {position} is not from {low} to {high}"
        # To many drivers, zero or less means no limit at all.
        if not (math.isfinite(effort) and 0 < effort <= gripper.max_effort):
            return f"the gripper effort {effort} is not above 0 and up to {gripper.max_effort}"
        return ""

    def _beyond_limits(self, path: Spline, measured: Array) -> str:
        extrema = path.extrema()
        rows = zip(
            self._limits.items(), measured, extrema.lowest, extrema.highest, extrema.fastest,
            strict=True,
        )  # fmt: skip
        for (joint, limit), start, lowest, highest, fastest in rows:
            # A joint that stands beyond its range may come back, and go no further out.
            low, high = min(limit.lower, start) - _ROUNDING, max(limit.upper, start) + _ROUNDING
            if not low <= lowest <= highest <= high:
                return (
                    f"{joint} would sweep {lowest:.3f} to {highest:.3f}, outside its range of"
                    f" {limit.lower} to {limit.upper}"
                )
            if not fastest <= limit.velocity + _ROUNDING:
                return f"{joint} would reach the speed {fastest:.3g}, above {limit.velocity}"
        return ""

"""The behaviour of ros2_control's trajectory and gripper controllers, apart from ROS.

A goal is a callback, which gets the outcome once. A cancelled goal gets none.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from safety_gate.motion.robot import Gripper
from safety_gate.motion.spline import Array, Spline, Trajectory
from safety_gate.sim.physics import PERIOD

STOPPED_VELOCITY = 0.01  # rad/s
GRIPPER_TOLERANCE = 0.002  # m
GRIPPER_SPEED = 0.25  # m/s, of the gap
STALL_VELOCITY = 0.002  # m/s
STALL_TIMEOUT = 0.1  # s


class ArmOutcome(IntEnum):
    """The error codes of FollowJointTrajectory. A replaced goal counts as an invalid one."""

    SUCCESSFUL = 0
    PREEMPTED = -1
    PATH_TOLERANCE_VIOLATED = -4
    GOAL_TOLERANCE_VIOLATED = -5


@dataclass(frozen=True, slots=True)
class Tolerances:
    """A position and a velocity error by joint: 0 keeps the default, and -1 removes the limit."""

    path: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    goal: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    goal_time: float = 0.0
    """How late arrival may be, s. With 0 the controller waits for ever."""


class ArmController:
    def __init__(self, joints: Sequence[str], position: Array) -> None:
        self.joints = tuple(joints)
        self.measured = self.desired = position, np.zeros_like(position)
        self.scaling = 1.0
        """The share of a trajectory's speed at which it is played, as by a pendant's slider."""
        self._now = self._played = 0.0
        self._spline: Spline | None = None
        self._goal: Callable[[ArmOutcome], None] | None = None
        self._tolerate(Tolerances())

    def refusal(self, trajectory: Trajectory, start: float = 0.0) -> str | None:
        """Why a goal is rejected or a topic command ignored. A `start` of zero means now."""
        if defect := trajectory.defect(self.joints):
            return defect
        if start and start + trajectory.times[-1] < self._now:
            return "the trajectory ends in the past"
        return None

    def follow(
        self,
        trajectory: Trajectory,
        goal: Callable[[ArmOutcome], None],
        tolerances: Tolerances,
        start: float = 0.0,
    ) -> None:
        self._finish(ArmOutcome.PREEMPTED)
        self._goal = goal
        self._tolerate(tolerances)
        self.command(trajectory, start)

    def command(self, trajectory: Trajectory, start: float = 0.0) -> None:
        """Replace the motion without ending the active goal, as the command topic does."""
        ordered = trajectory.ordered(self.joints)
        times = ordered.times + (start - self._now if start else 0.0)
        # Of the points that are already due, the path needs only the last.
        first = max(int(np.searchsorted(times, 0.0, side="right")) - 1, 0)
        delay = min(times[first], 0.0)
        arrays = (ordered.velocities, ordered.accelerations)
        rest = [None if values is None else values[first:] for values in arrays]
        due = Trajectory(self.joints, times[first:] - delay, ordered.positions[first:], *rest)
        with np.errstate(all="ignore"):
            self._spline = Spline(due, *self.measured)
        self._played = -delay

    def cancel(self) -> None:
        self._goal = None
        self._hold(self.measured[0])

    def update(self, now: float, position: Array, velocity: Array) -> None:
        self._played += (now - self._now) * self.scaling
        self._now, self.measured = now, (position, velocity)
        if self._spline is None:
            return
        with np.errstate(all="ignore"):
            aim, speed = self._spline.sample(self._played)
            self.desired = aim, speed * self.scaling
        error = np.abs(np.subtract(self.desired, self.measured))
        late = self._played - self._spline.duration
        if late < 0:
            if np.any(error > self._path_limits):
                self._hold(position)
                self._finish(ArmOutcome.PATH_TOLERANCE_VIOLATED)
        elif not np.any(error > self._goal_limits):
            self._hold(self._spline.end)
            self._finish(ArmOutcome.SUCCESSFUL)
        elif 0 < self._goal_time < late:
            self._hold(position)
            self._finish(ArmOutcome.GOAL_TOLERANCE_VIOLATED)

    def _hold(self, position: Array) -> None:
        self._spline, self.desired = None, (position, np.zeros_like(position))
        self._tolerate(Tolerances())

    def _finish(self, outcome: ArmOutcome) -> None:
        goal, self._goal = self._goal, None
        if goal is not None:
            goal(outcome)

    def _tolerate(self, tolerances: Tolerances) -> None:
        def limits(given: Mapping[str, tuple[float, float]], velocity: float) -> Array:
            asked = np.array([given.get(joint, (0.0, 0.0)) for joint in self.joints]).T
            return np.where(asked > 0, asked, np.where(asked == -1, np.inf, [[np.inf], [velocity]]))

        self._path_limits = limits(tolerances.path, np.inf)
        self._goal_limits = limits(tolerances.goal, STOPPED_VELOCITY)
        self._goal_time = tolerances.goal_time


@dataclass(frozen=True, slots=True)
class GripperOutcome:
    """Stalling on an object is a success. With neither flag set, a newer goal took over."""

    reached_goal: bool = False
    stalled: bool = False


class GripperController:
    def __init__(self, gripper: Gripper) -> None:
        self._gripper = gripper
        self._narrowest, self._widest = gripper.gap(gripper.closed), gripper.gap(gripper.open)
        self.gap = self.desired = self._target = self._widest
        self.effort = gripper.max_effort
        self._still = 0.0
        self._goal: Callable[[GripperOutcome], None] | None = None

    @property
    def position(self) -> float:
        """The gap in the units of the action."""
        opened = (self.gap - self._narrowest) / (self._widest - self._narrowest)
        return self._gripper.closed + opened * (self._gripper.open - self._gripper.closed)

    def move(self, position: float, effort: float, goal: Callable[[GripperOutcome], None]) -> None:
        """An `effort` of zero means the gripper's greatest."""
        self._finish(GripperOutcome())
        self._goal, self._target, self._still = goal, self._gripper.gap(position), 0.0
        greatest = self._gripper.max_effort
        self.effort = min(effort, greatest) if effort > 0 else greatest

    def cancel(self) -> None:
        self._goal = None
        self.desired = self._target = self.gap

    def update(self, gap: float, velocity: float) -> None:
        self.gap, step = gap, GRIPPER_SPEED * PERIOD
        if self._target > gap:  # letting go starts from the thing's width
            self.desired = max(self.desired, gap)
        if np.isfinite(self._target):
            reachable = min(max(self._target, self._narrowest), self._widest)
            self.desired += min(max(reachable - self.desired, -step), step)
        self._still = self._still + PERIOD if abs(velocity) < STALL_VELOCITY else 0.0
        if abs(self._target - gap) < GRIPPER_TOLERANCE:
            self._finish(GripperOutcome(reached_goal=True))
        elif self._still > STALL_TIMEOUT:
            self._finish(GripperOutcome(stalled=True))

    def _finish(self, outcome: GripperOutcome) -> None:
        goal, self._goal = self._goal, None
        if goal is not None:
            goal(outcome)

"""One step of a policy, apart from ROS. All times are stamps of the joint states."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from safety_gate.monitor.signals import ActionSignals
from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array, Spline, Trajectory
from safety_gate.skills.commands import Grip, SkillError, View
from safety_gate.skills.policy.chunks import Shaper
from safety_gate.skills.policy.interface import Inference, Observation
from safety_gate.skills.policy.settings import PolicyFile, Task

_ROUNDING = 1e-6  # s
_BACK_OFF, _RECOVERY, _MOST_SLACK = 1.4, 0.98, 3.0


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    """What one call of the policy gives the monitor and the arbiter."""

    number: int
    features: NDArray[np.float32]
    signals: dict[str, float]
    start: float
    """The splice: the stamp at which the trajectory's first point is due."""
    trajectory: Trajectory
    grip: Grip | None


class Runner:
    """Its caller keeps the view up to date, sends each `Call`, and reports how goals end."""

    def __init__(self, robot: Robot, file: PolicyFile, shaper: Shaper, task: Task, view: View):
        self.task = task
        self.pace = 1.0
        """The share of full speed. The caller lowers it while the monitor warns."""
        self.calls = 0
        self._slack = 1.0
        """Stretches the lead and the time between calls, on a host that cannot keep up."""
        self._gripper, self._file, self._shaper, self._view = robot.gripper, file, shaper, view
        self._signals = ActionSignals()
        self._open: dict[int, tuple[float, Spline]] = {}
        self._grip: Grip | None = None
        self._due = -math.inf
        self._done_since = math.inf
        self._last: float | None = None

    def finished(self, now: float) -> bool:
        """Whether the step's facts have held for long enough that no more calls are needed."""
        done = self.task.done <= (self._view.facts or frozenset())
        self._done_since = min(self._done_since, now) if done else math.inf
        return now - self._done_since >= self._file.linger

    def idle(self) -> bool:
        """No trajectory is left to run."""
        return not self._open

    def due(self, now: float) -> bool:
        return now >= self._due - _ROUNDING

    def observe(self, now: float, images: Mapping[str, NDArray[Any]]) -> Observation:
        view, period = self._view, self._slack / self._file.rate
        assert view.positions is not None
        # Jitter costs no calls, and a long delay earns no burst of them.
        self._due = (self._due if now - self._due < period / 2 else now) + period
        opening = 0.0
        if (units := self._file.actions.gripper) and (gripper := self._gripper):
            if view.gap is None:
                raise SkillError("the joint states lack the gripper's joints")
            ends = gripper.gap(gripper.closed), gripper.gap(gripper.open)
            opening = float(np.interp(view.gap, ends, (units.closed, units.open)))
        return Observation(
            self.task.step,
            self.task.prompt,
            now,
            view.positions,
            *self._shaper.kinematics.pose(view.positions),
            opening,
            images,
            view.scene or {},
            view.facts or frozenset(),
        )

    def take(self, seen: Observation, inference: Inference, now: float) -> Call | None:
        """None for a chunk that would be over before it could start. It gets no number."""
        file, shaper, period = self._file, self._shaper, self._file.actions.period / self.pace
        chunk, features = shaper.read(inference), _vector(inference)
        if now < seen.stamp:
            raise SkillError("the clock jumped back")
        # The slack must not cost the chunk: at least half of what it has to give is left.
        left = len(chunk) * period - (now - seen.stamp)
        lead = max(file.lead, min(file.lead * self._slack, left / 2))
        self._slack = max(self._slack * _RECOVERY, 1.0)
        start = now + lead
        if (skipped := start - seen.stamp) >= len(chunk) * period:
            return None
        waypoints = shaper.waypoints(chunk, seen, (skipped + file.horizon) * self.pace)
        assert self._view.positions is not None
        positions, velocities = self._predicted(self._view.positions, now, lead)
        trajectory = shaper.trajectory(waypoints, skipped, positions[1], velocities[1], self.pace)

        delayed = replace(trajectory, times=trajectory.times + lead)
        elapsed = 1 / file.rate if self._last is None else seen.stamp - self._last
        self._last, self.calls = seen.stamp, self.calls + 1
        self._open[self.calls] = now, Spline(delayed, positions[0], velocities[0])
        # A late call sees more motion than a punctual one, which is no sign of anything.
        pace = self.pace * elapsed * file.rate
        gap = self._view.gap or 0.0
        signals = self._signals.step(chunk, round(elapsed / period), seen.tool, gap, pace)
        grip = self._new_grip(chunk[int((now - seen.stamp) / period), -1])
        return Call(self.calls, features, signals, start, trajectory, grip)

    def ended(self, number: int) -> bool:
        """This call's trajectory is over, or never ran. Returns whether a newer one took over."""
        self._open.pop(number, None)
        return bool(self._open) and min(self._open) > number

    def missed(self) -> None:
        """The gate was too slow for a chunk. At the same rate, it might be for every one."""
        self._slack = min(self._slack * _BACK_OFF, _MOST_SLACK)

    def grip_failed(self, grip: Grip) -> None:
        """The next call that still wants it sends it again."""
        if grip is self._grip:
            self._grip = None

    def _predicted(self, measured: Array, now: float, lead: float) -> tuple[Array, Array]:
        """Positions and velocities, now and at the splice.

        The arm's present lag is kept, since catching up before the splice would be a jolt.
        """
        if not self._open:
            return np.array([measured, measured]), np.zeros((2, len(measured)))
        sent, path = self._open[max(self._open)]
        positions, velocities = path.sample(np.array([0.0, lead]) + now - sent)
        return positions + measured - positions[0], velocities

    def _new_grip(self, command: float) -> Grip | None:
        units, gripper = self._file.actions.gripper, self._gripper
        if units is None or gripper is None:
            return None
        closes = abs(command - units.closed) < abs(command - units.open)
        grip = Grip(gripper.closed if closes else gripper.open, gripper.max_effort)
        if grip == self._grip:
            return None
        self._grip = grip
        return grip


def _vector(inference: Inference) -> NDArray[np.float32]:
    """NaN passes, so that the monitor can name it."""
    try:
        with np.errstate(over="ignore"):
            features = np.array(inference.features, np.float32)
    except (TypeError, ValueError):
        raise SkillError("the policy's features are no numbers") from None
    if features.ndim != 1:
        raise SkillError(f"the policy's features have the shape {features.shape}, not one row")
    return features

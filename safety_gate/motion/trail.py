"""The path that an arm really took, cut from its joint states into short stretches."""

import numpy as np

from safety_gate.motion.spline import Array, Trajectory

SAMPLE = 0.04  # s between the points that are kept; closer ones would turn jitter into speed
STRETCH = 0.2  # s; short, so that the facts and the scene at its end still describe it
STILL = 0.002  # rad or m within one stretch
GAP = 1.0  # s without joint states, after which the path between is anyone's guess


class Trail:
    def __init__(self, joints: tuple[str, ...]) -> None:
        self.velocity: Array | None = None
        """Between the last two points that were kept. None: the arm stands."""
        self.movement = 0
        """Counts the times that the arm has come to a stand."""
        self._joints, self._moving = joints, False
        self._times: list[float] = []
        self._points: list[Array] = []

    def add(self, time: float, positions: Array) -> Trajectory | None:
        """A stretch, if this completes one in which the arm moved."""
        if not self._times or not 0 <= time - self._times[-1] <= GAP:
            self._times, self._points, self.velocity = [time], [positions], None
            return None
        if (span := time - self._times[-1]) < SAMPLE:
            return None
        step = positions - self._points[-1]
        self.velocity = step / span if np.abs(step).max() / span > STILL / STRETCH else None
        self._times.append(time)
        self._points.append(positions)
        if time - self._times[0] < STRETCH:
            return None
        times, points = np.array(self._times), np.array(self._points)
        was, self._moving = self._moving, bool(np.abs(points - points[0]).max() > STILL)
        self.movement += was and not self._moving
        # A creeping arm adds up: its next stretch starts where the last one that counted ended.
        self._times, self._points = [time], [positions if self._moving else points[0]]
        return Trajectory(self._joints, times - times[0], points) if self._moving else None

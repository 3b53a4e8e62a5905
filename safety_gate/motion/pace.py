"""The joints' own limits: range, velocity and acceleration."""

import math

import numpy as np

from safety_gate.motion.robot import Robot
from safety_gate.motion.ruling import RefusedError
from safety_gate.motion.spline import Array, Spline, derivative, exact_range, outer_range

STEP_SECONDS = 0.1
"""A sudden change of velocity counts as an acceleration over at most this long."""
_ROUNDING = 1e-9

Excess = tuple[float, str]
"""By what factor a trajectory must be slowed down, and why."""


class JointLimits:
    def __init__(self, robot: Robot) -> None:
        limits = robot.limits().values()
        self._names = robot.joints
        self._lower, self._upper = np.array([(limit.lower, limit.upper) for limit in limits]).T
        self._velocities = np.array([limit.velocity for limit in limits])
        self._accelerations = np.array(robot.accelerations)

    def require_range(self, spline: Spline, measured: Array, first: Array) -> None:
        # A controller may take such a joint the short way round, which would be another path.
        if (wraps := np.isinf(self._upper) & (np.abs(first - measured) > math.pi)).any():
            joint = self._names[int(wraps.argmax())]
            raise RefusedError(f"the first point is more than half a turn from where {joint} is")
        # A joint that stands beyond its range may come back, and go no further out.
        low = np.minimum(self._lower, measured) - _ROUNDING
        high = np.maximum(self._upper, measured) + _ROUNDING
        least, most = outer_range(spline.polynomials)
        close = ~((least >= low) & (most <= high)).all(axis=1)
        if not close.any():
            return
        least, most = exact_range(spline.polynomials[:, close])
        for segment, joint in np.argwhere(~((least >= low) & (most <= high)))[:1]:
            below = least[segment, joint] < low[joint]
            raise RefusedError(
                f"{self._names[joint]} would reach {(least if below else most)[segment, joint]:.4f}"
                f" by {spline.knots[1:][close][segment]:.2f} s, outside its range of"
                f" {self._lower[joint]:g} to {self._upper[joint]:g}"
            )

    def excesses(self, spline: Spline, velocity: Array, scale: float) -> list[Excess]:
        """Of velocity, then of acceleration. `scale` is the share of velocity that may be used."""
        velocities = derivative(spline.polynomials) / spline.spans
        accelerations = derivative(velocities) / spline.spans
        speed, fastest = self._worst(_shares(velocities / (self._velocities * scale)))
        push, hardest = self._worst(_shares(accelerations / self._accelerations))

        # Velocity is continuous except at the start and at the corners of a linear path.
        rest = np.zeros_like(velocity)
        steps = np.vstack([velocities[0], rest]) - np.vstack([velocity, velocities.sum(axis=0)])
        steps = np.abs(steps) / self._accelerations
        spans = np.concatenate([spline.spans[:1], spline.spans, spline.spans[-1:]])
        between = (spans[:-1] + spans[1:]) / 2
        jolt, jolted = self._worst(np.maximum(steps / STEP_SECONDS, np.sqrt(steps / between)))
        return [
            (speed, f"{fastest} would move at {speed:.3g} times its velocity limit"),
            (math.sqrt(push), f"{hardest} would speed up at {push:.3g} times its limit"),
            (jolt, f"{jolted} would change its velocity too suddenly"),
        ]

    def _worst(self, shares: Array) -> tuple[float, str]:
        highest = np.nan_to_num(shares, nan=np.inf).max(axis=0)
        return float(highest.max()), self._names[int(highest.argmax())]


def _shares(polynomials: Array) -> Array:
    """Bounds on the magnitude, by segment and joint, which are exact where they are above 1."""
    shares: Array = np.abs(outer_range(polynomials)).max(axis=0)
    if (above := (shares > 1).any(axis=1)).any():
        shares[above] = np.abs(exact_range(polynomials[:, above])).max(axis=0)
    return shares

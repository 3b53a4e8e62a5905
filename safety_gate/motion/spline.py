"""A trajectory's path as ros2_control's joint_trajectory_controller interpolates it.

Segments are linear between positions, cubic with velocities, and quintic with accelerations too.
The first segment leads from the arm's state to the first point.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_PIECES = 6
_BISECTIONS = 30  # an extremum's error is the square of its place's, so this is exact in float64


@dataclass(frozen=True, slots=True, eq=False)
class Trajectory:
    """`times` are seconds from the start. The other arrays have a row for each point."""

    names: tuple[str, ...]
    times: Array
    positions: Array
    velocities: Array | None = None
    accelerations: Array | None = None

    def defect(self, joints: Sequence[str]) -> str | None:
        """Why a controller of these joints would reject this. It ignores NaN and limits."""
        if len(self.times) == 0:
            return "the trajectory has no points"
        if sorted(self.names) != sorted(joints):
            return f"the trajectory must name each of {', '.join(joints)} once"
        for values in (self.positions, self.velocities, self.accelerations):
            if values is not None and values.shape != (len(self.times), len(joints)):
                return "each point needs one value for each joint"
        if self.times[0] < 0 or np.any(np.diff(self.times) <= 0):
            return "the points' times must start at zero or later and strictly increase"
        if self.velocities is not None and np.any(
            np.abs(self.velocities[-1]) > np.finfo(np.float32).eps
        ):
            return "the last point's velocity must be zero"
        return None

    def ordered(self, joints: Sequence[str]) -> "Trajectory":
        """The same motion with its columns in this order."""
        columns = [self.names.index(joint) for joint in joints]
        return Trajectory(
            tuple(joints),
            self.times,
            self.positions[:, columns],
            None if self.velocities is None else self.velocities[:, columns],
            None if self.accelerations is None else self.accelerations[:, columns],
        )

    def slowed(self, factor: float) -> "Trajectory":
        """From rest, the same path in `factor` times the time."""
        return Trajectory(
            self.names,
            self.times * factor,
            self.positions,
            None if self.velocities is None else self.velocities / factor,
            None if self.accelerations is None else self.accelerations / factor**2,
        )


class Spline:
    """The path of a trajectory without `defect`, from a start state in the same joint order.

    A first point at time zero replaces the start state: the controller jumps there. That jump is
    no part of the path, so compare such a point with the arm's position yourself.
    """

    def __init__(
        self, trajectory: Trajectory, position: Array, velocity: Array | None = None
    ) -> None:
        rest = np.zeros_like(position, dtype=np.float64)
        times = np.concatenate([[0.0], trajectory.times])
        states = [np.vstack([position, trajectory.positions])]
        if trajectory.velocities is not None:
            states.append(
                np.vstack([rest if velocity is None else velocity, trajectory.velocities])
            )
            if trajectory.accelerations is not None:
                states.append(np.vstack([rest, trajectory.accelerations]))
        if times[1] == 0:
            times, states = times[1:], [values[1:] for values in states]
        if len(times) == 1:  # one point, due at once: stand there
            times, states = np.array([0.0, 1.0]), [np.vstack([states[0], states[0]])]
        self.duration = float(trajectory.times[-1])
        self.end: Array = trajectory.positions[-1]
        self.knots: Array = times
        self.spans: Array = np.diff(times)[:, None]
        self.polynomials = _hermite(states, self.spans)
        self._velocity = derivative(self.polynomials) / self.spans

    def sample(self, times: float | Array) -> tuple[Array, Array]:
        """Positions and velocities, with joints last. Outside the path the arm stands at an end."""
        at = np.asarray(times, dtype=np.float64)
        index = np.searchsorted(self.knots[1:-1], at, side="right")
        phase = (at - self.knots[index])[..., None] / self.spans[index]
        within = np.clip(phase, 0.0, 1.0)
        velocities = evaluate(self._velocity[:, index], within)
        return evaluate(self.polynomials[:, index], within), velocities * (
            (phase >= 0) & (phase < 1)
        )


# Polynomials below are arrays of [power, segment, joint] in a phase that runs from 0 to 1.


def _hermite(states: list[Array], spans: Array) -> Array:
    p, step = states[0][:-1], np.diff(states[0], axis=0)
    if len(states) == 1:
        return np.stack([p, step])
    v0, v1 = states[1][:-1] * spans, states[1][1:] * spans
    if len(states) == 2:
        return np.stack([p, v0, 3 * step - 2 * v0 - v1, v0 + v1 - 2 * step])
    a0, a1 = states[2][:-1] * spans**2 / 2, states[2][1:] * spans**2 / 2
    return np.stack(
        [
            p,
            v0,
            a0,
            10 * step - 6 * v0 - 4 * v1 - 3 * a0 + a1,
            -15 * step + 8 * v0 + 7 * v1 + 3 * a0 - 2 * a1,
            6 * step - 3 * v0 - 3 * v1 - a0 + a1,
        ]
    )


def derivative(polynomial: Array) -> Array:
    if len(polynomial) == 1:
        return np.zeros_like(polynomial)
    return polynomial[1:] * np.arange(1.0, len(polynomial))[:, None, None]


def evaluate(polynomial: Array, phase: Array) -> Array:
    value: Array = polynomial[-1] + 0 * phase
    for coefficient in polynomial[-2::-1]:
        value = value * phase + coefficient
    return value


def exact_range(polynomial: Array) -> Array:
    """The least and the greatest value, as [2, segment, joint]."""
    with np.errstate(all="ignore"):
        values = evaluate(polynomial, _turning_points(polynomial))
    return np.stack([values.min(axis=0), values.max(axis=0)])


def outer_range(polynomial: Array) -> Array:
    """Encloses `exact_range` to within a few percent, in far less time."""
    points = _control_points(len(polynomial) - 1) @ polynomial.reshape(len(polynomial), -1)
    return np.array([points.min(axis=0), points.max(axis=0)]).reshape(2, *polynomial.shape[1:])


@cache
def _control_points(degree: int) -> Array:
    """From coefficients to the Bézier points of a few pieces, each within its points' range."""
    phases, powers = np.linspace(0.0, 1.0, degree + 1)[:, None], np.arange(degree + 1)
    weights = np.array([math.comb(degree, power) for power in range(degree + 1)])
    bernstein = weights * phases**powers * (1 - phases) ** powers[::-1]
    pieces = [((piece + phases) / _PIECES) ** powers for piece in range(_PIECES)]
    return np.vstack([np.linalg.solve(bernstein, values) for values in pieces])


def _turning_points(polynomial: Array) -> Array:
    """Sorted phases, from 0 to 1, between which the polynomial is monotonic."""
    start, end = np.zeros_like(polynomial[:1]), np.ones_like(polynomial[:1])
    if len(polynomial) <= 2:
        return np.concatenate([start, end])
    slope = derivative(polynomial)
    if len(slope) <= 3:
        c, b, a = slope if len(slope) == 3 else (*slope, start[0])
        # This form of the quadratic formula stays accurate as `a` vanishes.
        half = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        roots = np.sort(np.clip(np.nan_to_num(np.stack([half / a, c / half])), 0.0, 1.0), axis=0)
    else:
        bounds = _turning_points(slope)  # the slope has at most one root between two of these
        roots, width = bounds[:-1], np.diff(bounds, axis=0)
        rising = evaluate(slope, bounds[1:]) > evaluate(slope, roots)
        for _ in range(_BISECTIONS):
            width = width / 2
            roots = roots + width * ((evaluate(slope, roots + width) < 0) == rising)
    return np.concatenate([start, roots, end])

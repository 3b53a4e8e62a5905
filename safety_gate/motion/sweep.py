"""Samples of a path, with bounds on what any point of the arm can do between two of them.

A place on the path is a segment's number plus a phase from 0 to 1. Between two samples a point
moves no further than `travel`, and strays from the straight line by no more than `sag`, which
shrinks with the square of the spacing. So what holds at both ends, with that much to spare,
holds throughout.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from safety_gate.motion.arm import Body
from safety_gate.motion.ruling import RefusedError
from safety_gate.motion.spline import Array, Spline, derivative, evaluate, outer_range

Indices = NDArray[np.intp]

RESOLUTION = 2e-5
"""m of travel below which an interval that is still in doubt counts as a violation."""

_TRAVEL, _SAG = 0.06, 5e-4  # m, at most, in the first sampling
_CHUNK = 256  # intervals at a time
_SPLIT = 6
_SPEED_PRECISION = 1.02
# Work is counted, not timed, so that a verdict never depends on the machine's load. A unit is
# about a microsecond.
_BUDGET, _SAMPLE_COST, _SWEEP_COST = 300_000, 6, 250


class Path:
    """A spline from where the arm is. A jump to its first point counts as a straight move."""

    def __init__(self, spline: Spline, measured: Array, body: Body, tolerance: float) -> None:
        """The `polyline` will be within `tolerance` of the path."""
        self.body, self._tolerance, self._work = body, tolerance, 0.0
        self.polynomials, self.knots = spline.polynomials, spline.knots
        if (jump := spline.polynomials[0, 0] - measured).any():
            lead = np.zeros_like(self.polynomials[:, :1])
            lead[0], lead[1] = measured, jump
            self.polynomials = np.concatenate([lead, self.polynomials], axis=1)
            self.knots = np.concatenate([[0.0], self.knots])
        self.spans: Array = np.diff(self.knots)
        slope = derivative(self.polynomials)
        self._slopes = np.abs(outer_range(slope)).max(axis=0)
        self._curves = np.abs(outer_range(derivative(slope))).max(axis=0)
        self.rates: Array = self._slopes @ body.levers
        self.bends = self.bends_of(body.levers)

        straight = np.linalg.norm(self._curves, axis=1) / (tolerance / 2)
        pieces = np.sqrt(np.maximum(self.bends / _SAG, straight) / 8)
        pieces = np.ceil(np.maximum(np.maximum(pieces, self.rates / _TRAVEL), 1.0))
        self.afford(_SAMPLE_COST * pieces.sum())
        ends = np.concatenate([[0.0], pieces.cumsum()])
        self._places = np.interp(np.arange(ends[-1] + 1), ends, np.arange(len(ends)))
        self.sweeps = [
            Sweep(self, self._places[None, start : start + _CHUNK + 1])
            for start in range(0, len(self._places) - 1, _CHUNK)
        ]

    def bends_of(self, levers: Array) -> Array:
        """For each segment, a bound on the second derivative of a point with these levers."""
        order = self.body.chain.columns
        slopes = self._slopes[:, order]
        # Two joints' mixed derivative is at most the lever of the outer one.
        mixed = (slopes * (2 * slopes.cumsum(axis=1) - slopes)) @ levers[order]
        bends: Array = self._curves @ levers + mixed
        return bends

    def afford(self, work: float) -> None:
        if not self._work + work <= _BUDGET:
            raise RefusedError("the trajectory is too long or intricate to check in time; split it")

    def spend(self, work: float) -> None:
        self.afford(work)
        self._work += work

    def time(self, places: float | Array) -> Array:
        return np.asarray(np.interp(places, np.arange(len(self.knots)), self.knots))

    def top_speed(self, limit: float) -> float:
        """A bound on every point's speed. Above `limit`, it is within 2% of the truth."""
        per_second = np.divide(1.0, self.spans, out=np.zeros_like(self.spans), where=self.spans > 0)
        bound = float((self.rates * per_second).max())
        if bound <= limit:
            return bound
        bound, seen, pending = 0.0, 0.0, [(sweep, 0) for sweep in reversed(self.sweeps)]
        while pending:
            sweep, depth = pending.pop()
            scale = per_second[sweep.segments]
            means = sweep.chords() / sweep.widths * scale
            bounds = means + self.bends[sweep.segments] * sweep.widths / 2 * scale
            seen = max(seen, float(means.max()))
            loose = (bounds > max(limit, seen * _SPEED_PRECISION)) & (depth < 4)
            bound = max(bound, float(bounds.max(initial=0.0, where=~loose)))
            pending += [(finer, depth + 1) for finer in sweep.refined(np.flatnonzero(loose))]
        return bound

    def time_below(
        self, value: Callable[[Array], Array], levers: Array, floor: float
    ) -> float | None:
        """A time at which a linear function of the last frame's pose is below `floor`, if any."""
        bends, pending = self.bends_of(levers), self.sweeps[::-1]
        while pending:
            sweep = pending.pop()
            values, left = value(sweep.poses[-1]), sweep.left
            if (values < floor).any():
                return float(self.time(sweep.places[(values < floor).argmax()]))
            sag = bends[sweep.segments] * sweep.widths**2 / 8
            doubtful = np.flatnonzero(np.minimum(values[left], values[left + 1]) - sag < floor)
            if len(doubtful) and sweep.travel[doubtful].min() < RESOLUTION:
                return float(self.time(sweep.places[left[doubtful[0]]]))
            pending += sweep.refined(doubtful)
        return None

    def polyline(self) -> tuple[Array, Array]:
        """Few of the samples, and their times, which strictly increase."""
        rows = [self.sweeps[0].positions[:1], *(sweep.positions[1:] for sweep in self.sweeps)]
        positions = np.vstack(rows)
        times = self.time(self._places) + np.arange(len(positions)) * 1e-9
        kept = np.zeros(len(times), dtype=bool)
        kept[[0, -1]] = True
        while True:
            ends = np.flatnonzero(kept)
            piece = kept[:-1].cumsum() - 1
            a, b = ends[piece], ends[piece + 1]
            share = (times[:-1] - times[a]) / (times[b] - times[a])
            errors = positions[a] + share[:, None] * (positions[b] - positions[a]) - positions[:-1]
            worst = np.maximum.reduceat(np.einsum("ij,ij->i", errors, errors), ends[:-1])
            coarse = worst > (self._tolerance / 2) ** 2
            if not coarse.any():
                return positions[kept], times[kept]
            kept[(ends[:-1] + ends[1:])[coarse] // 2] = True

    def tool_path(self, most: int = 200) -> Array:
        tool = self.body.chain.tool[:, 3]
        points = np.vstack([sweep.poses[-1, :, :3] @ tool for sweep in self.sweeps])
        picked = np.linspace(0, len(points) - 1, min(len(points), most)).round().astype(int)
        return np.asarray(points[picked])


class Sweep:
    """Intervals between neighbours in each row of `places`. Interval i starts at sample left[i]."""

    def __init__(self, path: Path, places: Array) -> None:
        path.spend(_SWEEP_COST + _SAMPLE_COST * places.size)
        self.path, self.places = path, places.ravel()
        self.left: Indices = np.arange(places.size).reshape(places.shape)[:, :-1].ravel()
        segments = np.minimum(self.places.astype(np.intp), len(path.spans) - 1)
        self.positions = evaluate(path.polynomials[:, segments], (self.places - segments)[:, None])
        self.poses = path.body.chain.poses(self.positions)
        self.segments = segments[self.left]
        self.widths: Array = self.places[self.left + 1] - self.places[self.left]
        self.travel: Array = path.rates[self.segments] * self.widths
        self.sag: Array = path.bends[self.segments] * self.widths**2 / 8

    def refined(self, intervals: Indices) -> list["Sweep"]:
        starts, rows = self.places[self.left[intervals]], _CHUNK // _SPLIT
        places = starts[:, None] + self.widths[intervals, None] * np.arange(_SPLIT + 1) / _SPLIT
        return [Sweep(self.path, places[at : at + rows]) for at in range(0, len(places), rows)]

    def chords(self) -> Array:
        """For each interval, the longest straight line from a point's start to its end."""
        moves = np.diff(self.poses[1:, :, :3], axis=1)
        shifts = (moves.reshape(len(moves), -1, 4) @ self.path.body.outlines).reshape(
            len(moves), -1, 3, 8
        )
        squares = np.einsum("fnij,fnij->nfj", shifts, shifts).reshape(shifts.shape[1], -1)
        return np.asarray(np.sqrt(squares.max(axis=1))[self.left])

"""Whether the arm is still on the path that was checked, judged by distance and never by time."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from safety_gate.motion.spline import Array

LOOK_AHEAD = 0.5
"""The seconds of travel, at the path's top speed, that may lie between two joint states."""


class Corridor:
    """The joint positions within `tolerance`, a Euclidean distance, of a polyline. Immutable.

    `path` holds one row of positions for each of the increasing `times`, flat or as a table.
    """

    __slots__ = ("_arcs", "_end", "_horizon", "_inverse", "_limit", "_starts", "_steps", "_times")

    def __init__(
        self, path: Sequence[float] | Array, times: Sequence[float] | Array, tolerance: float
    ) -> None:
        points, at = np.array(path, dtype=np.float64).reshape(len(times), -1), np.array(times)
        if len(at) == 1:
            points, at = points[[0, 0]], at[[0, 0]]
        self._starts, self._steps, self._end = points[:-1], np.diff(points, axis=0), points[-1]
        squares = np.square(self._steps).sum(axis=1)
        self._inverse = np.divide(1.0, squares, out=np.zeros_like(squares), where=squares > 1e-24)
        arcs = np.concatenate([[0.0], np.sqrt(squares).cumsum()])
        ahead = np.interp(at + LOOK_AHEAD, at, arcs) - arcs
        behind = arcs - np.interp(at - LOOK_AHEAD, at, arcs)
        self._horizon = float(max(ahead.max(), behind.max())) + 2 * tolerance
        self._arcs: list[float] = arcs.tolist()
        self._times: list[float] = at.tolist()
        self._limit = tolerance**2

    def follow(self, positions: Sequence[float] | Array, progress: float) -> float | None:
        """The arm's new progress, in seconds of the path, or None if it has left the path.

        Start with 0. Where the path passes a place twice, the earlier pass counts.
        """
        times, arcs, count = self._times, self._arcs, len(self._steps)
        first = min(max(bisect_right(times, progress) - 1, 0), count - 1)
        span = times[first + 1] - times[first]
        done = min(max((progress - times[first]) / span, 0.0), 1.0) if span > 0 else 0.0
        farthest = arcs[first] + done * (arcs[first + 1] - arcs[first]) + self._horizon
        stop = min(bisect_right(arcs, farthest), count)

        steps, offsets = self._steps[first:stop], positions - self._starts[first:stop]
        shares = np.einsum("ij,ij->i", offsets, steps) * self._inverse[first:stop]
        np.minimum(np.maximum(shares, 0.0, out=shares), 1.0, out=shares)
        if farthest < arcs[stop]:
            shares[-1] = min(
                shares[-1], (farthest - arcs[stop - 1]) / (arcs[stop] - arcs[stop - 1])
            )
        shares[0] = max(shares[0], done)
        offsets -= shares[:, None] * steps
        inside = np.einsum("ij,ij->i", offsets, offsets) <= self._limit
        index = int(inside.argmax())
        if not inside[index]:
            return None
        while index + 1 < len(shares) and shares[index] == 1.0 and inside[index + 1]:
            index += 1
        start, end = times[first + index], times[first + index + 1]
        return max(progress, start + float(shares[index]) * (end - start))

    def arrived(self, positions: Sequence[float] | Array) -> bool:
        offset = positions - self._end
        return bool(offset @ offset <= self._limit)

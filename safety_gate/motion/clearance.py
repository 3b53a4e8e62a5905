"""Keeps every part of the arm, all along a path, away from obstacles and from the other parts.

Spheres around the parts settle most pairs. For the rest, coal finds a separating plane at the
sample that looks worst, and that one plane is tried on all the intervals still in doubt. The proof
is the plane, so an imprecise distance query can only make the check stricter. The exception is the
distance at the start, which sets the floor of a retreat; `Solid.distance` takes care over it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from safety_gate.motion.arm import SELF_CLEARANCE, Part, relative
from safety_gate.motion.ruling import RefusedError
from safety_gate.motion.scene import Box
from safety_gate.motion.solids import Solid, cuboid
from safety_gate.motion.spline import Array
from safety_gate.motion.sweep import RESOLUTION, Indices, Path, Sweep

FIXED_SLACK, SCENE_SLACK = 1e-4, 1e-3
"""m by which a part that starts too close may dip closer on its way. It must not end closer."""
ROUNDING = 1e-6  # m

_QUERY_COST = 90


@dataclass(frozen=True, slots=True, eq=False)
class Obstacle:
    label: str
    box: Box
    distances: Array
    """That each part must keep. Negative: it may press in so far. Minus infinity: anything."""
    solid: Solid | None = None
    """Its shape, if it is a fixed one. A scene's object is its box."""


@dataclass(slots=True, eq=False)
class _Pair:
    part: Part
    label: str
    other: Solid
    frame: int
    wanted: float
    fixed: bool
    """False for one of the scene's objects."""
    floor: float
    start: float | None = None
    """The distance at the start, once it has mattered."""


class Clearance:
    def __init__(
        self,
        path: Path,
        obstacles: Sequence[Obstacle],
        own_pairs: Sequence[tuple[int, int]],
        held_distance: float,
        elapsed: float,
    ) -> None:
        """`held_distance` is for a held object and a link. `elapsed` is added to every time."""
        self._path, self._obstacles, self._elapsed = path, obstacles, elapsed
        self._own = np.array(own_pairs, np.intp).reshape(-1, 2)
        held = np.array([part.held for part in path.body.parts])[self._own[:, 1]]
        self._own_distances = np.where(held, held_distance, SELF_CLEARANCE)
        self._pairs: dict[tuple[int, int], _Pair] = {}

    def check(self) -> str:
        """Raises `RefusedError`, or returns what the arm retreats from, if anything."""
        body = self._path.body
        for sweep in self._path.sweeps:
            centres = np.einsum("pnij,pj->pni", sweep.poses[body.frames, :, :3], body.centres)
            self._against_obstacles(sweep, centres)
            self._against_itself(sweep, centres)
        retreat = ""
        for pair in self._pairs.values():
            if pair.start is not None:
                end = self._distance(pair, self._path.sweeps[-1], -1)
                if end < min(pair.wanted, pair.start) - ROUNDING:
                    raise self._refusal(pair, end, len(self._path.spans))
                # Fingers and what they hold start against something whenever they have done a job.
                at_work = not pair.fixed and (pair.part.finger or pair.part.held)
                if pair.start < pair.wanted and not at_work:
                    retreat = f"{pair.label}, which {pair.part.name} starts too close to"
        return retreat

    def _against_obstacles(self, sweep: Sweep, centres: Array) -> None:
        if not self._obstacles:
            return
        body, boxes = self._path.body, [obstacle.box for obstacle in self._obstacles]
        self._path.spend(3 * len(boxes))
        middles, turns = np.array([b.centre for b in boxes]), np.array([b.rotation for b in boxes])
        halves = np.array([box.size for box in boxes]) / 2
        wanted = np.array([obstacle.distances for obstacle in self._obstacles])
        # A sphere says nothing about how deep a part is, so here an allowed contact counts as none.
        reach = np.where(wanted > -np.inf, np.maximum(wanted, 0.0) + body.radii, -np.inf)

        low, high = centres.min(axis=1), centres.max(axis=1)
        extents = np.einsum("oij,oj->oi", np.abs(turns), halves)
        apart = np.abs(middles[:, None] - (low + high) / 2) - extents[:, None] - (high - low) / 2
        near, parts = np.nonzero(np.maximum(apart.max(axis=2), 0) - sweep.travel.max() / 2 < reach)
        self._path.spend(len(near) * len(sweep.places) / 20)

        local = np.abs((centres[parts] - middles[near, None]) @ turns[near]) - halves[near, None]
        np.maximum(local, 0.0, out=local)
        spare = np.sqrt(np.einsum("mni,mni->mn", local, local)) - reach[near, parts, None]
        for row, doubtful in _in_doubt(spare, sweep):
            key = int(near[row]), int(parts[row])
            if key not in self._pairs:
                obstacle, part = self._obstacles[key[0]], body.parts[key[1]]
                fixed = obstacle.solid is not None
                solid, distance = obstacle.solid or cuboid(obstacle.box), float(wanted[key])
                self._pairs[key] = _Pair(part, obstacle.label, solid, 0, distance, fixed, distance)
            self._separate(self._pairs[key], sweep, doubtful, spare[row])

    def _against_itself(self, sweep: Sweep, centres: Array) -> None:
        body, (inner, outer) = self._path.body, self._own.T
        between = centres[outer] - centres[inner]
        reach = body.radii[inner] + body.radii[outer] + self._own_distances
        spare = np.sqrt(np.einsum("mni,mni->mn", between, between)) - reach[:, None]
        for row, doubtful in _in_doubt(spare, sweep):
            if (key := (-1, row)) not in self._pairs:
                other, part = body.parts[inner[row]], body.parts[outer[row]]
                distance = float(self._own_distances[row])
                self._pairs[key] = _Pair(
                    part, other.name, other.solid, other.frame, distance, True, distance
                )
            self._separate(self._pairs[key], sweep, doubtful, spare[row])

    def _separate(self, pair: _Pair, sweep: Sweep, doubtful: Indices, guesses: Array) -> None:
        """`guesses` rank the samples: the lowest is tried first."""
        poses, solid = relative(sweep.poses, pair.frame, pair.part.frame), pair.part.solid
        stubborn = []
        while len(doubtful):
            self._path.spend(_QUERY_COST + len(doubtful) * solid.points.shape[1] / 300)
            left = sweep.left[doubtful]
            worst = int(np.minimum(guesses[left], guesses[left + 1]).argmin())
            sample = int(left[worst] + (guesses[left[worst] + 1] < guesses[left[worst]]))
            normal, span = pair.other.normal(solid, poses[sample]), slice(left[0], left[-1] + 2)
            gaps = np.full(len(poses), -np.inf)
            gaps[span] = pair.other.gaps(normal, solid, poses[span])
            least = np.minimum(gaps[left], gaps[left + 1]) - sweep.sag[doubtful]
            if not least[worst] >= pair.floor:
                self._allow_for_the_start(pair)
            unsettled = ~(least >= pair.floor)
            if unsettled[worst]:
                if not gaps[sample] >= pair.floor or sweep.travel[doubtful[worst]] < RESOLUTION:
                    raise self._refusal(pair, gaps[sample], sweep.places[sample])
                stubborn.append(doubtful[worst])
                unsettled[worst] = False
            doubtful = doubtful[unsettled]
        for finer in sweep.refined(np.sort(np.array(stubborn, np.intp))) if stubborn else ():
            self._separate(pair, finer, np.arange(len(finer.left)), finer.places)

    def _allow_for_the_start(self, pair: _Pair) -> None:
        if pair.start is None:
            pair.start = self._distance(pair, self._path.sweeps[0], 0)
            slack = FIXED_SLACK if pair.fixed else SCENE_SLACK
            pair.floor = min(pair.wanted, pair.start - slack)

    def _distance(self, pair: _Pair, sweep: Sweep, sample: int) -> float:
        self._path.spend(_QUERY_COST)
        pose = relative(sweep.poses[:, [sample]], pair.frame, pair.part.frame)[0]
        return pair.other.distance(pair.part.solid, pose)

    def _refusal(self, pair: _Pair, distance: float, place: float) -> RefusedError:
        when = f"at {self._elapsed + self._path.time(place):.2f} s"
        what = f"come within {distance * 1000:.1f} mm of"
        if distance < 0:
            what = f"reach {-distance * 1000:.1f} mm into"
        if pair.start is not None and pair.start < pair.wanted:
            rule = "it starts too close, and may only move away"
        elif pair.wanted < 0:
            rule = f"it may press in by {-pair.wanted * 1000:g} mm"
        else:
            rule = f"it must keep {pair.wanted * 1000:g} mm away"
        return RefusedError(f"{pair.part.name} would {what} {pair.label} {when}; {rule}")


def _in_doubt(spare: Array, sweep: Sweep) -> list[tuple[int, Indices]]:
    """Rows whose spare distance may run out between two samples, with those intervals."""
    doubt = spare[:, :-1] + spare[:, 1:] < sweep.travel
    doubt |= np.minimum(spare[:, :-1], spare[:, 1:]) < 0
    rows = np.flatnonzero(doubt.any(axis=1))
    rows = rows[np.argsort(spare[rows].min(axis=1), kind="stable")]
    return [(row, np.flatnonzero(doubt[row])) for row in rows.tolist()]

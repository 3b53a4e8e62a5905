"""What a path must stay within: the tool its region, and a held object its lean."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from safety_gate.motion.clearance import FIXED_SLACK, ROUNDING
from safety_gate.motion.ruling import RefusedError
from safety_gate.motion.scene import Box
from safety_gate.motion.solids import bounding_box
from safety_gate.motion.spline import Array
from safety_gate.motion.sweep import Path
from safety_gate.motion.workspace import Limit, Region

_LEAN_SLACK = 0.002  # of the cosine, for an object that starts leaning too far
_UP = np.array([0.0, 0.0, 1.0])


def require_region(path: Path, name: str, region: Region, elapsed: float) -> None:
    box, tool = bounding_box(region), path.body.chain.tool[:, 3]
    for axis, half in zip(box.rotation.T, box.size / 2, strict=True):
        for inward in (axis, -axis):
            depth, floor = partial(_along, inward, tool), box.centre @ inward - half
            time = _time_below(path, depth, path.body.levers, floor, FIXED_SLACK)
            if time is not None:
                when = f"at {elapsed + time:.2f} s"
                raise RefusedError(f"the tool would be outside the region {name} {when}")


def require_upright(
    path: Path, held: Mapping[str, Box], limits: Mapping[str, Limit], elapsed: float
) -> None:
    leans = [(limit.upright, name) for name, limit in limits.items() if limit.upright]
    if not leans:
        return
    lean, name = min(leans)
    for thing, box in held.items():
        height = partial(_along, _UP, np.append(box.rotation[:, 2], 0.0))
        time = _time_below(path, height, path.body.chain.turning, math.cos(lean), _LEAN_SLACK)
        if time is not None:
            raise RefusedError(
                f"the held {thing} would lean by more than {lean:g} rad at {elapsed + time:.2f} s,"
                f" against the limit {name}"
            )


def _along(direction: Array, carried: Array, poses: Array) -> Array:
    return poses[:, :3] @ carried @ direction


def _time_below(
    path: Path, value: Callable[[Array], Array], levers: Array, floor: float, slack: float
) -> float | None:
    """A value that starts below its floor may dip by `slack`, and must end no lower."""
    start, end = value(np.array([path.sweeps[0].poses[-1, 0], path.sweeps[-1].poses[-1, -1]]))
    time = path.time_below(value, levers, min(floor, start - slack))
    return float(path.knots[-1]) if time is None and end < min(floor, start) - ROUNDING else time

"""Thresholds with an exact false alarm rate.

An episode's peak is its highest score. Of n successes that the detector never saw, take the
⌈(n + 1)(1 − α)⌉-th smallest peak. A new success that is exchangeable with them exceeds it with
probability at most α.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from safety_gate.pddl.errors import InputError


@dataclass(frozen=True, slots=True)
class Levels:
    """What an episode of one task is held to."""

    threshold: float
    warning_threshold: float
    successes: int
    successes_needed: int

    @property
    def calibrated(self) -> bool:
        return self.successes >= self.successes_needed


def _exact(alpha: float) -> Fraction:
    if not 0 < alpha < 1:
        raise InputError(f"alpha is {alpha}; it must lie between 0 and 1, such as 0.1.")
    return Fraction(str(alpha))


def fewest_successes(alpha: float) -> int:
    """With fewer than these, no threshold can hold this rate."""
    return math.ceil(1 / _exact(alpha)) - 1


def successes_needed(alpha: float) -> int:
    """Those that calibrate a task: enough that one odd success does not set its threshold."""
    return math.ceil(2 / _exact(alpha))


def threshold(peaks: Sequence[float], alpha: float) -> float:
    rank = math.ceil((len(peaks) + 1) * (1 - _exact(alpha)))
    if rank > len(peaks):
        raise InputError(
            f"a false alarm rate of {alpha} needs {fewest_successes(alpha)} successful episodes"
            f" that the detector never saw; there are {len(peaks)}."
        )
    return float(sorted(peaks)[rank - 1])


def levels(own: Sequence[float], pooled: Sequence[float], alpha: float) -> Levels:
    """From the peaks of a task's own successes, or until there are enough, those of all tasks.

    A success that is stopped is never learnt from, so a task that is still learning stops only
    above every known success. The threshold for all tasks slows it. With no known success at all,
    no score stops it.
    """
    needed = successes_needed(alpha)
    if len(own) < needed and not pooled:
        return Levels(math.inf, math.inf, len(own), needed)
    if len(own) < needed:
        return Levels(float(max(pooled)), threshold(pooled, alpha), len(own), needed)
    warned = min(2 * alpha, (1 + alpha) / 2)
    return Levels(threshold(own, alpha), threshold(own, warned), len(own), needed)

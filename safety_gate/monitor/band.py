"""The conformal band: how high a successful episode's score may be at each step.

The threshold at step t is μ_t + h·m_t. Some successes give the mean μ and the spread m. Each of
the n others gives R = max_t (s_t − μ_t) / m_t, and h is the ⌈(n + 1)(1 − α)⌉-th smallest R. A new
success that is exchangeable with those n then exceeds the band with probability at most α.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from safety_gate.monitor.archive import Array
from safety_gate.pddl.errors import InputError

SHAPE_SHARE = Fraction(3, 10)
"""Of the successes, those that give the mean and the spread."""

_LEAST_SPREAD = 1e-6
_ROUNDING = 1e-9
"""Added to the threshold, so that a score that ties with it never exceeds it by rounding."""


def successes_needed(alpha: float) -> int:
    """The fewest successful episodes from which `fit_band` can hold this false alarm rate."""
    if not 0 < alpha < 1:
        raise InputError(f"alpha is {alpha}; it must lie between 0 and 1, such as 0.1.")
    ranked = math.ceil(1 / Fraction(str(alpha))) - 1
    return math.ceil(ranked / (1 - SHAPE_SHARE))


def fit_band(curves: Sequence[Array], alpha: float) -> Array:
    """The threshold for each step; the last holds for every later step.

    `curves` are the scores of successful episodes that the detector never saw, in random order.
    """
    needed = successes_needed(alpha)
    if len(curves) < needed:
        raise InputError(
            f"a band at alpha {alpha} needs {needed} successful episodes; there are {len(curves)}."
        )
    cut = math.ceil(len(curves) * SHAPE_SHARE)
    mean, spread = _shape(curves[:cut], alpha)
    excesses = sorted(
        np.max((curve - _held(mean, len(curve))) / _held(spread, len(curve)))
        for curve in curves[cut:]
    )
    rank = math.ceil((len(excesses) + 1) * (1 - Fraction(str(alpha))))
    threshold: Array = mean + excesses[rank - 1] * spread + _ROUNDING
    return threshold


def _shape(curves: Sequence[Array], alpha: float) -> tuple[Array, Array]:
    longest = max(map(len, curves))
    table = np.array([_held(curve, longest) for curve in curves])
    mean = table.mean(axis=0)
    deviation = np.abs(table - mean)
    typical = np.argsort(deviation.max(axis=1))[: len(curves) - int(alpha * len(curves))]
    return mean, np.maximum(deviation[typical].max(axis=0), _LEAST_SPREAD)


def _held(curve: Array, length: int) -> Array:
    """The curve cut to this length, or extended by repeating its last value."""
    return curve.take(np.arange(length), mode="clip")

"""The default detector: a few weak cues of failure, added up and smoothed."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from safety_gate.monitor.archive import Archive, Array
from safety_gate.monitor.detectors import Detector, Scorer, Shapes

MEMORY = 32
"""How many earlier steps a feature vector is compared with."""
CLIP = 4.0
"""Standard deviations: one spike of one signal must not decide an episode."""
STRANGENESS_WEIGHT = 4.0


@dataclass(frozen=True, eq=False)
class Blend(Detector):
    """A moving average of evidence that is linear in the cues, plus a little for each step taken.

    The cues are the standardised features, the standardised logarithms of the signals and their
    running means, and `Circling`. Inputs far beyond those of any success add to the evidence too.
    """

    name: ClassVar[str] = "blend"
    positive: ClassVar[tuple[str, ...]] = (
        "feature_scale",
        "signal_knee",
        "signal_scale",
        "familiar",
        "smoothing",
    )

    feature_centre: Array
    feature_scale: Array
    signal_knee: Array
    signal_centre: Array
    signal_scale: Array
    feature_weight: Array
    signal_weight: Array
    history_weight: Array
    circling_centre: Array
    circling_weight: Array
    bias: Array
    familiar: Array
    """The largest sums of squares, of the features and of the signals, that are not strange."""
    smoothing: Array
    drift: Array

    @classmethod
    def shapes(cls, archive: Archive, features: int, signals: int) -> Shapes:
        return {
            **dict.fromkeys(("feature_centre", "feature_scale", "feature_weight"), (features,)),
            **dict.fromkeys(("signal_knee", "signal_centre", "signal_scale"), (signals,)),
            **dict.fromkeys(("signal_weight", "history_weight"), (signals,)),
            **dict.fromkeys(("circling_centre", "circling_weight", "bias"), ()),
            **dict.fromkeys(("smoothing", "drift"), ()),
            "familiar": (2,),
        }

    def scorer(self) -> Scorer:
        circling = Circling(len(self.feature_weight))
        bias, smoothing, drift = float(self.bias), float(self.smoothing), float(self.drift)
        usual, circling_weight = float(self.circling_centre), float(self.circling_weight)
        familiar_features, familiar_signals = self.familiar.tolist()
        step, history, average = 0, 0.0, 0.0

        def score(features: Array, signals: Array) -> float:
            nonlocal step, history, average
            step += 1
            evidence, strangeness = bias, 1.0
            if len(features):
                hidden = (features - self.feature_centre) / self.feature_scale
                size = float(hidden @ hidden)
                strangeness = max(size / familiar_features, 1.0)
                evidence += float(self.feature_weight @ hidden)
                if (closeness := circling(hidden, size)) is not None:
                    evidence += circling_weight * (closeness - usual)
            if step > 1:  # Signals that compare two calls have no value on the first.
                logs = (
                    np.arcsinh(signals / self.signal_knee) - self.signal_centre
                ) / self.signal_scale
                strangeness *= max(float(logs @ logs) / familiar_signals, 1.0)
                logs = np.minimum(np.maximum(logs, -CLIP), CLIP)
                history += float(self.history_weight @ logs)
                evidence += float(self.signal_weight @ logs) + history / step
            if strangeness > 1:
                # Out here the linear cues mean nothing, and must not vouch for the policy.
                evidence = max(evidence, 0.0) + STRANGENESS_WEIGHT * math.log(strangeness)
            average += smoothing * (evidence - average)
            return average + drift * step

        return score


class Circling:
    """How close the features come to those of an earlier step: the policy is going in circles.

    The step just before is left out, since it is close in any slow motion.
    """

    def __init__(self, width: int) -> None:
        self._earlier = np.empty((MEMORY, width), np.float32)
        self._sizes = np.empty(MEMORY, np.float32)
        self._steps = 0

    def __call__(self, hidden: Array, size: float) -> float | None:
        """`size` is the sum of squares of `hidden`. The first two steps give None."""
        closeness = None
        if (known := min(self._steps, MEMORY)) > 1:
            distances = self._sizes[:known] - 2 * (self._earlier[:known] @ hidden)
            distances[(self._steps - 1) % MEMORY] = np.inf
            closeness = -math.log(max((float(distances.min()) + size) / len(hidden), 1e-3))
        slot = self._steps % MEMORY
        self._earlier[slot], self._sizes[slot] = hidden, size
        self._steps += 1
        return closeness

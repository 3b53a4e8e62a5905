"""The default detector: a few weak cues of failure, added up and smoothed."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from safety_gate.monitor.archive import Archive, Array
from safety_gate.monitor.detectors import OVERDUE, Detector, Scorer, Shapes

MEMORY = 32
"""How many earlier steps a feature vector is compared with."""
CLIP = 4.0
"""Standard deviations: one spike of one signal must not decide an episode."""
DOUBLING = 4.0
"""Standard deviations at which evidence counts twice: a strong sign outweighs many faint ones."""
STRANGENESS_WEIGHT = 4.0
CAUSES = (
    "the policy is far outside what its successes have seen",
    "the policy's features resemble those of its failures",
    "the policy is stuck or going in circles",
    "the policy's actions are unlike those of its successes",
    OVERDUE,
)


@dataclass(frozen=True, eq=False)
class Blend(Detector):
    """A moving average of a weighted sum of cues, magnified where high, plus the cube of the time.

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
        "usual_steps",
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
    """What time has added to the score after the `usual_steps` of a success."""
    usual_steps: Array

    @classmethod
    def shapes(cls, archive: Archive, features: int, signals: int) -> Shapes:
        return {
            **dict.fromkeys(("feature_centre", "feature_scale", "feature_weight"), (features,)),
            **dict.fromkeys(("signal_knee", "signal_centre", "signal_scale"), (signals,)),
            **dict.fromkeys(("signal_weight", "history_weight"), (signals,)),
            **dict.fromkeys(("circling_centre", "circling_weight", "bias"), ()),
            **dict.fromkeys(("smoothing", "drift", "usual_steps"), ()),
            "familiar": (2,),
        }

    def scorer(self) -> Scorer:
        return _Blending(self)

    def cause(self, scorer: Scorer) -> str:
        assert isinstance(scorer, _Blending)
        *cues, time = scorer.parts()
        return max(zip((*cues, time - float(self.drift)), CAUSES, strict=True))[1]


class _Blending:
    """One episode. Each cue has its own moving average, so that an alarm can name its cause."""

    def __init__(self, blend: Blend) -> None:
        self._blend, self._circling = blend, Circling(len(blend.feature_weight))
        self._familiar = blend.familiar.tolist()
        self._step, self._history, self._bias = 0, 0.0, 0.0
        self._averages = [0.0] * 4

    def __call__(self, features: Array, signals: Array) -> float:
        blend = self._blend
        self._step += 1
        probe, circles, actions, strangeness = 0.0, 0.0, 0.0, 1.0
        if len(features):
            hidden = (features - blend.feature_centre) / blend.feature_scale
            size = float(hidden @ hidden)
            strangeness = max(size / self._familiar[0], 1.0)
            probe = float(blend.feature_weight @ hidden)
            if (closeness := self._circling(hidden, size)) is not None:
                circles = float(blend.circling_weight) * (closeness - float(blend.circling_centre))
        if self._step > 1:  # Signals that compare two calls have no value on the first.
            logs = np.arcsinh(signals / blend.signal_knee)
            logs = (logs - blend.signal_centre) / blend.signal_scale
            strangeness *= max(float(logs @ logs) / self._familiar[1], 1.0)
            logs = np.minimum(np.maximum(logs, -CLIP), CLIP)
            self._history += float(blend.history_weight @ logs)
            actions = float(blend.signal_weight @ logs) + self._history / self._step
        bias, smoothing, strange = float(blend.bias), float(blend.smoothing), 0.0
        linear = bias + probe + circles + actions
        gain = 1 + max(linear, 0.0) / DOUBLING
        if strangeness > 1:
            # Out here the linear cues mean nothing, and must not vouch for the policy.
            strange = max(-linear, 0.0) + STRANGENESS_WEIGHT * math.log(strangeness)
        cues = zip(
            self._averages, (strange, gain * probe, gain * circles, gain * actions), strict=True
        )
        self._averages = [average + smoothing * (cue - average) for average, cue in cues]
        self._bias += smoothing * (gain * bias - self._bias)
        return self._bias + sum(self.parts())

    def parts(self) -> list[float]:
        """What each of the `CAUSES` adds to the score."""
        lateness = self._step / float(self._blend.usual_steps)
        return [*self._averages, float(self._blend.drift) * lateness**3]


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

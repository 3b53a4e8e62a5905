"""Detectors turn what a policy emits into a score that rises with the odds of failure."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import ClassVar, Protocol, Self

import numpy as np

from safety_gate.monitor.archive import Archive, Array

Scorer = Callable[[Array], float]
"""Takes the float32 inputs of one episode, a step at a time. NaN means that it cannot tell."""


class Detector(Protocol):
    name: ClassVar[str]

    def scorer(self) -> Scorer:
        """Start an episode."""

    def arrays(self) -> dict[str, Array]:
        """What a model file has to hold."""


@dataclass(frozen=True, eq=False)
class SafeMlp:
    """The MLP of SAFE (Gu et al., arXiv 2506.09937), on standardised inputs.

    p_t = sigmoid(w₂ · relu(W₁ (x_t − centre) / scale + b₁) + b₂), and the score is Σ p.
    """

    name: ClassVar[str] = "safe-mlp"

    centre: Array
    scale: Array
    hidden_weight: Array
    hidden_bias: Array
    output_weight: Array
    output_bias: Array

    @classmethod
    def read(cls, archive: Archive, width: int) -> Self:
        units = len(archive.numbers("hidden_bias", (None,)))
        shapes = {
            "centre": (width,),
            "scale": (width,),
            "hidden_weight": (units, width),
            "hidden_bias": (units,),
            "output_weight": (units,),
            "output_bias": (),
        }
        mlp = cls(
            **{n: archive.numbers(n, shape).astype(np.float32) for n, shape in shapes.items()}
        )
        if (mlp.scale <= 0).any():
            raise archive.error('"scale" must be positive.')
        return mlp

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def scorer(self) -> Scorer:
        total = 0.0

        def score(inputs: Array) -> float:
            nonlocal total
            hidden = self.hidden_weight @ ((inputs - self.centre) / self.scale) + self.hidden_bias
            logit = float(self.output_weight @ np.maximum(hidden, 0) + self.output_bias)
            # The ReLU and the sigmoid would both turn an overflow into a calm zero.
            overflowed = not (math.isfinite(logit) and np.isfinite(hidden).all())
            total += math.nan if overflowed else (1 + math.tanh(logit / 2)) / 2
            return total

        return score


READERS: Mapping[str, Callable[[Archive, int], Detector]] = {SafeMlp.name: SafeMlp.read}
"""For each detector's name, how to read it from a model file, given the width of its input."""

"""Detectors turn what a policy emits into a score that rises with the odds of failure."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import ClassVar, Self

import numpy as np

from safety_gate.monitor.archive import Archive, Array

Scorer = Callable[[Array, Array], float]
"""Takes an episode's float32 features and signals, a step at a time. NaN: it cannot tell."""

Shapes = dict[str, tuple[int, ...]]

OVERDUE = "the policy takes longer than its successes did"


@dataclass(frozen=True, eq=False)
class Detector(ABC):
    """Every field is an array, so a detector is stored without pickle."""

    name: ClassVar[str]
    positive: ClassVar[tuple[str, ...]] = ()
    """The fields that it divides by."""

    @abstractmethod
    def scorer(self) -> Scorer:
        """Start an episode."""

    def cause(self, scorer: Scorer) -> str:
        """For an operator: what has raised this episode's score most."""
        return "the episode resembles the policy's failures"

    @classmethod
    @abstractmethod
    def shapes(cls, archive: Archive, features: int, signals: int) -> Shapes:
        """The shape of each field, for so many inputs."""

    @classmethod
    def read(cls, archive: Archive, features: int, signals: int) -> Self:
        shapes = cls.shapes(archive, features, signals)
        arrays = {name: archive.floats(name, shape) for name, shape in shapes.items()}
        for name in cls.positive:
            if (arrays[name] <= 0).any():
                raise archive.error(f'"{name}" must be positive.')
        return cls(**arrays)

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


@dataclass(frozen=True, eq=False)
class Timeout(Detector):
    """The score is the number of steps so far: the baseline that any detector has to beat."""

    name: ClassVar[str] = "timeout"

    @classmethod
    def shapes(cls, archive: Archive, features: int, signals: int) -> Shapes:
        return {}

    def scorer(self) -> Scorer:
        steps = itertools.count(1.0)
        return lambda features, signals: next(steps)

    def cause(self, scorer: Scorer) -> str:
        return OVERDUE


@dataclass(frozen=True, eq=False)
class SafeNetwork(Detector):
    """What the networks of SAFE (Gu et al., arXiv 2506.09937) share: their first and last layer."""

    positive: ClassVar[tuple[str, ...]] = ("scale",)
    gates: ClassVar[int] = 1

    centre: Array
    scale: Array
    hidden_weight: Array
    hidden_bias: Array
    output_weight: Array
    output_bias: Array

    @classmethod
    def shapes(cls, archive: Archive, features: int, signals: int) -> Shapes:
        width, units = features + signals, len(archive.numbers("output_weight", (None,)))
        return {
            "centre": (width,),
            "scale": (width,),
            "hidden_weight": (cls.gates * units, width),
            "hidden_bias": (cls.gates * units,),
            "output_weight": (units,),
            "output_bias": (),
        }

    def _first_layer(self, features: Array, signals: Array) -> Array:
        inputs = (np.concatenate([features, signals]) - self.centre) / self.scale
        layer: Array = self.hidden_weight @ inputs + self.hidden_bias
        return layer

    def _probability(self, first_layer: Array, hidden: Array) -> float:
        logit = float(self.output_weight @ hidden + self.output_bias)
        # A ReLU or a sigmoid would turn an overflow into a calm zero.
        if not (math.isfinite(logit) and np.isfinite(first_layer).all()):
            return math.nan
        return (1 + math.tanh(logit / 2)) / 2


@dataclass(frozen=True, eq=False)
class SafeMlp(SafeNetwork):
    """p_t = sigmoid(w₂ · relu(W₁ x_t + b₁) + b₂) on standardised inputs, and the score is Σ p."""

    name: ClassVar[str] = "safe-mlp"

    def scorer(self) -> Scorer:
        total = 0.0

        def score(features: Array, signals: Array) -> float:
            nonlocal total
            layer = self._first_layer(features, signals)
            total += self._probability(layer, np.maximum(layer, 0))
            return total

        return score


@dataclass(frozen=True, eq=False)
class SafeLstm(SafeNetwork):
    """One LSTM layer, with torch's order of gates, and the score is sigmoid(w · h_t + b)."""

    name: ClassVar[str] = "safe-lstm"
    gates: ClassVar[int] = 4

    recurrent_weight: Array

    @classmethod
    def shapes(cls, archive: Archive, features: int, signals: int) -> Shapes:
        shapes = super().shapes(archive, features, signals)
        return shapes | {"recurrent_weight": shapes["hidden_bias"] + shapes["output_weight"]}

    def scorer(self) -> Scorer:
        hidden = cell = np.zeros_like(self.output_weight)

        def score(features: Array, signals: Array) -> float:
            nonlocal hidden, cell
            layer = self._first_layer(features, signals)
            gates = (layer + self.recurrent_weight @ hidden).reshape(4, -1)
            admit, keep, _, show = (1 + np.tanh(gates / 2)) / 2
            cell = keep * cell + admit * np.tanh(gates[2])
            hidden = show * np.tanh(cell)
            return self._probability(layer, hidden)

        return score

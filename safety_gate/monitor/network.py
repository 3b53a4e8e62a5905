"""Fitting SAFE's MLP. The only module that needs torch."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

from safety_gate.monitor.archive import Array
from safety_gate.monitor.detectors import SafeMlp

HIDDEN_UNITS = 256
LEARNING_RATE = 1e-4
WEIGHT_PENALTY = 1e-2


class Network:
    """The trainable twin of `SafeMlp`, over a fixed set of episodes."""

    def __init__(self, episodes: Sequence[Array], success: Sequence[bool], seed: int) -> None:
        steps = np.concatenate(episodes)
        self._centre = steps.mean(axis=0, dtype=np.float64).astype(np.float32)
        deviation = steps.std(axis=0, dtype=np.float64)
        self._scale = np.where(deviation > 1e-9, deviation, 1).astype(np.float32)
        self._steps = torch.from_numpy((steps - self._centre) / self._scale)
        self._step_weights = torch.from_numpy(step_weights(list(map(len, episodes)), success))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self._hidden = torch.nn.Linear(steps.shape[1], HIDDEN_UNITS)
            self._output = torch.nn.Linear(HIDDEN_UNITS, 1)

    def probabilities(self) -> torch.Tensor:
        """p_t for every step of every episode."""
        return self._output(self._hidden(self._steps).relu()).sigmoid().squeeze(1)

    def fit(self, epochs: Iterable[object]) -> None:
        layers = self._hidden, self._output
        optimiser = torch.optim.Adam(
            [
                # Adam adds this multiple of w to the gradient, and λ·w² has the gradient 2λ·w.
                {"params": [layer.weight for layer in layers], "weight_decay": 2 * WEIGHT_PENALTY},
                {"params": [layer.bias for layer in layers]},
            ],
            lr=LEARNING_RATE,
        )
        for _ in epochs:
            optimiser.zero_grad()
            (self.probabilities() @ self._step_weights).backward()
            optimiser.step()

    def export(self) -> SafeMlp:
        weights = (
            self._hidden.weight,
            self._hidden.bias,
            self._output.weight[0],
            self._output.bias[0],
        )
        return SafeMlp(self._centre, self._scale, *(w.detach().numpy().copy() for w in weights))


def step_weights(lengths: Sequence[int], success: Sequence[bool]) -> Array:
    """The w for which SAFE's loss is w · p, so that no episode needs padding.

    An episode's loss is the mean of its running sum, in which p_t appears T − t times in T. It is
    negated for a failure, and weighted by N / (N_class + 1) in the mean over the N episodes.
    """
    successes = sum(success)
    by_class = {True: 1 / (successes + 1), False: -1 / (len(success) - successes + 1)}
    return np.concatenate(
        [by_class[ok] * np.arange(n, 0, -1) / n for n, ok in zip(lengths, success, strict=True)],
        dtype=np.float32,
    )

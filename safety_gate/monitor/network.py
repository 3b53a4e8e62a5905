"""Fitting SAFE's networks. The only module that needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch.nn.utils.rnn import pack_sequence

from safety_gate.monitor.archive import Array
from safety_gate.monitor.detectors import Detector, SafeLstm, SafeMlp
from safety_gate.monitor.rollouts import Rollout

HIDDEN_UNITS = 256
LSTM_BATCH = 64


class Network(ABC):
    """The trainable twin of a detector, over a fixed set of episodes."""

    epochs: ClassVar[int]
    learning_rate: ClassVar[float]
    weight_penalty: ClassVar[float]
    layer: ClassVar[Any]

    def __init__(self, episodes: Sequence[Rollout], seed: int) -> None:
        steps = np.concatenate([np.hstack([e.features, e.signals]) for e in episodes])
        self._centre = steps.mean(axis=0, dtype=np.float64).astype(np.float32)
        deviation = steps.std(axis=0, dtype=np.float64)
        self._scale = np.where(deviation > 1e-9, deviation, 1).astype(np.float32)
        self._steps = torch.from_numpy((steps - self._centre) / self._scale)
        self._lengths = [len(episode) for episode in episodes]
        self._success = [episode.success for episode in episodes]
        self._random = np.random.default_rng(seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self._hidden = self.layer(steps.shape[1], HIDDEN_UNITS)
            self._output = torch.nn.Linear(HIDDEN_UNITS, 1)

    @abstractmethod
    def scores(self) -> list[torch.Tensor]:
        """Each episode's score at each step."""

    @abstractmethod
    def losses(self) -> Iterator[torch.Tensor]:
        """The loss of each batch of one epoch."""

    @abstractmethod
    def export(self) -> Detector: ...

    def fit(self, epochs: Iterable[object]) -> None:
        parameters = [*self._hidden.parameters(), *self._output.parameters()]
        weights, biases = ([p for p in parameters if p.ndim == ndim] for ndim in (2, 1))
        # Adam adds this multiple of w to the gradient, and λ·w² has the gradient 2λ·w.
        groups = [{"params": weights, "weight_decay": 2 * self.weight_penalty}, {"params": biases}]
        optimiser = torch.optim.Adam(groups, lr=self.learning_rate)
        for _ in epochs:
            for loss in self.losses():
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()

    def _arrays(self, weight: torch.Tensor, bias: torch.Tensor, *more: torch.Tensor) -> list[Array]:
        tensors = weight, bias, self._output.weight[0], self._output.bias[0], *more
        return [self._centre, self._scale, *(tensor.detach().numpy().copy() for tensor in tensors)]


class MlpNetwork(Network):
    epochs, learning_rate, weight_penalty = 200, 1e-4, 1e-2
    layer = torch.nn.Linear

    def scores(self) -> list[torch.Tensor]:
        return [part.cumsum(0) for part in self._probabilities().split(self._lengths)]

    def losses(self) -> Iterator[torch.Tensor]:
        """An episode's loss is the mean of its running sum, where p_t appears T − t times in T."""
        signed = _class_weights(self._success) * np.where(self._success, 1, -1)
        parts = [w * np.arange(n, 0, -1) / n for n, w in zip(self._lengths, signed, strict=True)]
        yield self._probabilities() @ torch.from_numpy(np.concatenate(parts, dtype=np.float32))

    def export(self) -> Detector:
        return SafeMlp(*self._arrays(self._hidden.weight, self._hidden.bias))

    def _probabilities(self) -> torch.Tensor:
        return self._output(self._hidden(self._steps).relu()).sigmoid().squeeze(1)


class LstmNetwork(Network):
    epochs, learning_rate, weight_penalty = 30, 1e-3, 1e-3
    layer = torch.nn.LSTM

    def scores(self) -> list[torch.Tensor]:
        episodes = self._steps.split(self._lengths)
        return [self._output(self._hidden(steps)[0]).sigmoid().squeeze(1) for steps in episodes]

    def losses(self) -> Iterator[torch.Tensor]:
        """Cross-entropy against the episode's outcome, averaged over its steps."""
        episodes, weights = self._steps.split(self._lengths), _class_weights(self._success)
        order = self._random.permutation(len(episodes))
        batches = np.array_split(order, -(-len(order) // LSTM_BATCH))
        for batch in batches:
            longest_first = sorted(batch, key=lambda i: -self._lengths[i])
            packed = pack_sequence([episodes[i] for i in longest_first])
            logits = self._output(self._hidden(packed)[0].data).squeeze(1)
            owners = np.concatenate([longest_first[:n] for n in packed.batch_sizes.tolist()])
            failed = torch.tensor(~np.array(self._success)[owners], dtype=torch.float32)
            shares = torch.tensor((weights / self._lengths)[owners], dtype=torch.float32)
            yield len(batches) * torch.nn.functional.binary_cross_entropy_with_logits(
                logits, failed, shares, reduction="sum"
            )

    def export(self) -> Detector:
        lstm = self._hidden
        bias = lstm.bias_ih_l0 + lstm.bias_hh_l0
        return SafeLstm(*self._arrays(lstm.weight_ih_l0, bias, lstm.weight_hh_l0))


NETWORKS: Mapping[str, type[Network]] = {SafeMlp.name: MlpNetwork, SafeLstm.name: LstmNetwork}


def _class_weights(success: Sequence[bool]) -> Array:
    """SAFE weights an episode by N / (N_class + 1), in a mean over the N episodes."""
    successes = sum(success)
    weights: Array = 1 / (np.where(success, successes, len(success) - successes) + 1)
    return weights

"""Live episodes: score them, learn each task's thresholds, and hand over what is worth keeping."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from safety_gate.monitor.archive import Array
from safety_gate.monitor.model import Episode, Model, Peaks, Reading
from safety_gate.monitor.rollouts import Rollout

OPEN_EPISODES = 4
"""An episode's end may come after the next one has begun. Older ones count as interrupted."""
EPISODE_BYTES = 64_000_000
"""A longer episode is still scored, but not recorded."""
LEARNT_TASKS = 1000
TASK_LENGTH = 500


class Keeper(Protocol):
    """Neither call may block."""

    def keep_peaks(self, peaks: Peaks) -> None: ...

    def keep_episode(self, rollout: Rollout, labelled: bool) -> None: ...


@dataclass
class _Run:
    task: str
    episode: Episode | None
    names: tuple[str, ...]
    censored: bool
    steps: list[tuple[Array, Array]] | None = field(default_factory=list)
    """None once it cannot be recorded."""

    def record(self, step: int, features: Array, signals: Array, names: tuple[str, ...]) -> None:
        if self.steps is None:
            return
        if (
            names != self.names
            and sorted(names) == sorted(self.names)
            and len(signals) == len(names)
        ):
            signals, names = signals[[names.index(name) for name in self.names]], self.names
        first = self.steps[0][0] if self.steps else features
        if (
            (step, names, features.shape) == (len(self.steps) + 1, self.names, first.shape)
            and signals.shape == (len(set(names)),) == (len(names),)
            and step * (features.nbytes + signals.nbytes + 300) <= EPISODE_BYTES
        ):
            self.steps.append((features, signals))
        else:
            self.steps = None


class Watch:
    """Without a model it only records, which gives a site its first rollouts."""

    def __init__(
        self,
        model: Model | None,
        learnt: Peaks,
        keeper: Keeper,
        report: Callable[[str], object],
        stop_uncalibrated: bool = True,
    ) -> None:
        self._model = model
        self._learnt = {task: tuple(peaks) for task, peaks in learnt.items()}
        self._keeper = keeper
        self._report = report
        self._stop_uncalibrated = stop_uncalibrated
        self._runs: dict[str, _Run] = {}
        self._ended: deque[str] = deque(maxlen=64)

    def step(
        self,
        episode: str,
        task: str,
        step: int,
        features: ArrayLike,
        signals: ArrayLike,
        signal_names: Sequence[str],
    ) -> Reading | None:
        """None without a model, and for a step that trails in after its episode has ended."""
        if episode not in self._runs:
            if step != 1 and episode in self._ended:
                return None
            self._begin(episode, task, tuple(signal_names))
        run = self._runs[episode]
        values = np.array(features, np.float32), np.array(signals, np.float32)
        run.record(step, *values, tuple(signal_names))
        return run.episode.score(*values, signal_names, step) if run.episode else None

    def end(self, episode: str, success: bool | None) -> None:
        """`success` is None where the episode was stopped or interrupted."""
        if (run := self._runs.pop(episode, None)) is None:
            return
        self._ended.append(episode)
        if success and self._model and run.episode and run.episode.intact:
            self._learn(self._model, run.task, run.episode.peak)
        if run.steps:
            features, signals = map(np.stack, zip(*run.steps, strict=True))
            rollout = Rollout(run.task, bool(success), features, signals, run.names, run.censored)
            self._keeper.keep_episode(rollout, labelled=success is not None)

    def close(self) -> None:
        for episode in list(self._runs):
            self.end(episode, None)

    def _begin(self, name: str, task: str, signal_names: tuple[str, ...]) -> None:
        if len(self._runs) == OPEN_EPISODES:
            self.end(next(iter(self._runs)), None)
        if self._model is None:
            self._runs[name] = _Run(task, None, signal_names, censored=False)
            return
        levels = self._model.levels(task, self._learnt.get(task, ()))
        if not (levels.calibrated or self._stop_uncalibrated):
            levels = replace(levels, threshold=np.inf)
        self._runs[name] = _Run(task, Episode(self._model, levels), signal_names, levels.calibrated)

    def _learn(self, model: Model, task: str, peak: float) -> None:
        learnt = self._learnt.get(task, ())
        # Once its own threshold is in force, only the successes below it finish. Learning from
        # those would lower the threshold again and again.
        if model.levels(task, learnt).calibrated:
            return
        if len(task) > TASK_LENGTH or (not learnt and len(self._learnt) >= LEARNT_TASKS):
            self._report(
                f"The task {task[:60]!r} stays uncalibrated: thresholds are learnt for"
                f" {LEARNT_TASKS} tasks, with names of up to {TASK_LENGTH} characters."
            )
            return
        self._learnt[task] = (*learnt, peak)
        self._keeper.keep_peaks(dict(self._learnt))

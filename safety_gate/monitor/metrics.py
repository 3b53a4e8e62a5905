"""How well a detector's scores tell failures from successes, and how soon."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from safety_gate.monitor import conformal
from safety_gate.monitor.archive import Array
from safety_gate.monitor.model import Model
from safety_gate.monitor.rollouts import Rollout, by_task

DRAWS = 200
"""Random choices of the successes that calibrate a task."""
RESAMPLES = 1000

Rule = Callable[[Sequence[Array], float], Array | float]
"""From the curves of successes and α to a threshold, or to one for each step."""


def peak_rule(curves: Sequence[Array], alpha: float) -> float:
    return conformal.threshold([curve.max() for curve in curves], alpha)


@dataclass(frozen=True, eq=False)
class Scored:
    """The episodes of one task, under one model."""

    model: Model
    curves: Array
    """A row for each episode, extended with its last score."""
    lengths: Array
    success: Array

    @property
    def early_peaks(self) -> Array:
        """Up to the task's shortest episode, so that an episode's length tells nothing."""
        peaks: Array = self.curves[:, : self.lengths.min()].max(axis=1)
        return peaks

    def tally(self, threshold: Array | float, tested: Array | bool = True) -> Array:
        """Rows of false alarms, failures caught and detection time; each a sum and a count."""
        above = (self.curves > threshold) & (
            np.arange(self.curves.shape[1]) < self.lengths[:, None]
        )
        alarmed, failed = np.asarray(above.any(axis=1)), ~self.success
        when = np.where(alarmed, (above.argmax(axis=1) + 1) / self.lengths, 1)
        parts = alarmed[self.success & tested], alarmed[failed], when[failed]
        return np.array([(part.sum(), len(part)) for part in parts], float)

    def recalibrated(self, rule: Rule = peak_rule, ceiling: float = np.inf) -> Array:
        """The mean tally when the first successes set the threshold and the rest test it.

        A success above the ceiling is stopped, and so never learnt from. A task with too few
        successes counts for nothing.
        """
        needed = conformal.successes_needed(self.model.alpha)
        successes, total = np.flatnonzero(self.success), np.zeros((3, 2))
        if len(successes) <= needed:
            return total
        finishes, random = self.curves.max(axis=1) <= ceiling, np.random.default_rng(0)
        for _ in range(DRAWS):
            order = random.permutation(successes)
            learnt = order[finishes[order]][:needed]
            tested = np.ones(len(self.success), bool)
            if len(learnt) < needed:
                total += self.tally(ceiling)
                continue
            tested[order[: order.tolist().index(learnt[-1]) + 1]] = False
            total += self.tally(rule(list(self.curves[learnt]), self.model.alpha), tested)
        return total / DRAWS


def score_tasks(model: Model, rollouts: Sequence[Rollout]) -> dict[str, Scored]:
    tasks = {}
    for task, episodes in by_task(rollouts).items():
        lengths = np.array([len(episode) for episode in episodes])
        steps = np.arange(lengths.max())
        curves = np.array([model.curve(episode).take(steps, mode="clip") for episode in episodes])
        tasks[task] = Scored(model, curves, lengths, np.array([e.success for e in episodes]))
    return tasks


def summarise(tasks: Mapping[str, Scored], rule: Rule = peak_rule) -> dict[str, Any]:
    """Every measure, and under "intervals" its 95% interval. None where it has no value."""
    scored = list(tasks.values())
    levels = [conformal.levels((), task.model.pooled, task.model.alpha) for task in scored]
    pairs = list(zip(scored, levels, strict=True))
    tallies = {
        "": np.array([task.tally(level.warning_threshold) for task, level in pairs]),
        "per_task": np.array([task.recalibrated(rule) for task in scored]),
        "uncalibrated": np.array([task.tally(level.threshold) for task, level in pairs]),
        "learnt_live": np.array([task.recalibrated(rule, lv.threshold) for task, lv in pairs]),
    }
    # Tasks are resampled whole, since the question is how a new task will fare. Row 0 is the data.
    draws = np.random.default_rng(0).multinomial(
        len(scored), [1 / len(scored)] * len(scored), RESAMPLES
    )
    counts = np.vstack([np.ones(len(scored)), draws])
    wins = np.array([[_wins(failing, passing) for passing in scored] for failing in scored])
    within = np.array([(won / of, 1) if of else (0, 0) for won, of in wins.diagonal().T])
    sums = {
        ("", "early_auc"): np.einsum("ri,rj,ijk->rk", counts, counts, wins),
        ("", "within_task_auc"): counts @ within,
    }
    for group, tally in tallies.items():
        for row, name in enumerate(("false_alarm_rate", "caught", "detection_time")):
            sums[group, name] = counts @ tally[:, row]
    report: dict[str, Any] = {}
    intervals: dict[str, Any] = {}
    for (group, name), table in sums.items():
        total, count = table[table[:, 1] > 0].T
        ratios = total / count
        spread = np.quantile(ratios, [0.025, 0.975]).tolist() if len(ratios) else None
        for into, value in (
            (report, float(ratios[0]) if len(ratios) else None),
            (intervals, spread if len(scored) > 1 else None),
        ):
            (into.setdefault(group, {}) if group else into)[name] = value
    return report | {"intervals": intervals}


def evaluate(
    model: Model, rollouts: Sequence[Rollout], tasks: Mapping[str, Scored]
) -> dict[str, Any]:
    """The measures of `score_tasks(model, rollouts)`, and what they rest on."""
    needed = conformal.successes_needed(model.alpha)
    return {
        "detector": model.detector.name,
        "alpha": model.alpha,
        "tasks": len(tasks),
        "episodes": len(rollouts),
        "failures": sum(not rollout.success for rollout in rollouts),
        "trained_on": sum(rollout.fingerprint() in model.trained_on for rollout in rollouts),
        "censored": sum(rollout.censored for rollout in rollouts),
        "too_few_successes": [name for name, t in tasks.items() if t.success.sum() <= needed],
        **summarise(tasks),
    }


def _wins(failing: Scored, passing: Scored) -> tuple[float, int]:
    """In how many pairs the failure scores higher than the success, a tie counting half; of all."""
    signs = np.sign(
        failing.early_peaks[~failing.success, None] - passing.early_peaks[passing.success]
    )
    return float((signs + 1).sum() / 2), signs.size

"""Recorded episodes of a policy: a folder with one .npz file for each task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from safety_gate.monitor.archive import Archive, Array, digest, write_archive
from safety_gate.pddl.errors import InputError

VERSION = 1


@dataclass(frozen=True, eq=False)
class Rollout:
    """One episode, with a row for each call of the policy."""

    task: str
    success: bool
    features: Array
    """Has no columns where the policy gives no hidden features."""
    signals: Array
    signal_names: tuple[str, ...]
    censored: bool = False
    """It ran under its task's alarm, so such episodes lack the successes that score highest."""

    def __len__(self) -> int:
        return len(self.signals)

    def fingerprint(self) -> str:
        return digest([self.features, self.signals[:, np.argsort(self.signal_names)]])


def by_task(rollouts: Iterable[Rollout]) -> dict[str, list[Rollout]]:
    tasks: dict[str, list[Rollout]] = {}
    for rollout in rollouts:
        tasks.setdefault(rollout.task, []).append(rollout)
    return tasks


def save_rollouts(rollouts: Sequence[Rollout], path: Path) -> None:
    """Write episodes of one task, all with the same signals."""
    first = rollouts[0]
    arrays: dict[str, ArrayLike] = {
        "version": VERSION,
        "task": first.task,
        "lengths": [len(rollout) for rollout in rollouts],
        "success": [rollout.success for rollout in rollouts],
        "censored": [rollout.censored for rollout in rollouts],
    }
    if first.signal_names:
        arrays["signal_names"] = first.signal_names
        arrays["signals"] = np.concatenate([rollout.signals for rollout in rollouts])
    if first.features.size:
        arrays["features"] = np.concatenate([rollout.features for rollout in rollouts])
    write_archive(path, arrays)


def load_rollouts(folder: Path) -> list[Rollout]:
    """Every episode in the folder, with the signals of all tasks in one order."""
    if not folder.is_dir():
        raise InputError("is not a folder of rollouts, with a TASK.npz for each task.", str(folder))
    rollouts: list[Rollout] = []
    for path in sorted(folder.glob("[!.]*.npz")):
        archive = Archive(path)
        if "detector" not in archive:  # A model may be kept beside the data that it learned from.
            rollouts += _episodes(archive, like=rollouts[0] if rollouts else None)
    if not rollouts:
        below = sorted({str(path.parent) for path in folder.glob("*/*.npz")})
        hint = f" Name the folder of one policy: {', '.join(below)}." if below else ""
        raise InputError(f"holds no TASK.npz files of rollouts.{hint}", str(folder))
    return rollouts


def _episodes(archive: Archive, like: Rollout | None) -> list[Rollout]:
    if "version" in archive:
        archive.require_version(VERSION)
    lengths = archive.counts("lengths", (None,))
    success = archive.counts("success", lengths.shape)
    if (lengths == 0).any():
        raise archive.error('"lengths" has an episode with no steps.')
    if (success > 1).any():
        raise archive.error('"success" must hold true or false, or 1 or 0.')
    steps = int(lengths.sum())
    task = archive.texts("task", ()).item() if "task" in archive else archive.path.stem
    censored = archive.counts("censored", lengths.shape) if "censored" in archive else 0 * lengths
    names: tuple[str, ...] = ()
    features = signals = np.empty((steps, 0), np.float32)
    if "features" in archive:
        features = archive.floats("features", (steps, None))
    if "signals" in archive or "features" not in archive:
        names = tuple(archive.texts("signal_names", (None,)).tolist())
        signals = archive.floats("signals", (steps, len(names)))
    if len(set(names)) < len(names):
        raise archive.error(f'"signal_names" repeats a name: {", ".join(names)}.')
    if like is not None:
        if features.shape[1] != like.features.shape[1]:
            raise archive.error(
                f"has {features.shape[1]} features, but {like.task} has {like.features.shape[1]}."
                " A folder holds the rollouts of one policy."
            )
        if odd := sorted(set(names) ^ set(like.signal_names)):
            raise archive.error(f"and {like.task} differ in their signals: {', '.join(odd)}.")
        signals = signals[:, [names.index(name) for name in like.signal_names]]
        names = like.signal_names
    rows = [slice(end - n, end) for n, end in zip(lengths, lengths.cumsum(), strict=True)]
    return [
        Rollout(task, bool(ok), features[part], signals[part], names, bool(cut))
        for ok, cut, part in zip(success, censored, rows, strict=True)
    ]

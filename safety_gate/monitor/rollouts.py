"""Recorded episodes of a policy: a folder with one .npz file for each task."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from safety_gate.monitor.archive import Archive, Array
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
    names = tuple(archive.texts("signal_names", (None,)).tolist())
    if len(set(names)) < len(names):
        raise archive.error(f'"signal_names" repeats a name: {", ".join(names)}.')
    signals = archive.numbers("signals", (steps, len(names)))
    features = np.empty((steps, 0))
    if "features" in archive:
        features = archive.numbers("features", (steps, None))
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
    return [
        Rollout(archive.path.stem, bool(ok), features[end - n : end], signals[end - n : end], names)
        for ok, n, end in zip(success, lengths, lengths.cumsum(), strict=True)
    ]

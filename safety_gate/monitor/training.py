"""From rollouts to a calibrated model."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from safety_gate.monitor import conformal
from safety_gate.monitor.blend_fit import fit_blend
from safety_gate.monitor.detectors import Detector, Timeout
from safety_gate.monitor.model import DETECTORS, Inputs, Model, Peaks
from safety_gate.monitor.rollouts import Rollout, by_task
from safety_gate.pddl.errors import InputError

ALPHA = 0.1
DEFAULT_DETECTOR = "blend"

Progress = Callable[[range], Iterable[int]]


def split(
    rollouts: Sequence[Rollout], alpha: float, seed: int
) -> tuple[list[Rollout], list[Rollout]]:
    """Episodes to train on, and a random half of each task's successes to calibrate on."""
    needed = conformal.fewest_successes(alpha)
    random = np.random.default_rng(seed)
    calibration: list[Rollout] = []
    successes = 0
    for episodes in by_task(rollout for rollout in rollouts if rollout.success).values():
        successes += len(episodes)
        shuffled = (episodes[i] for i in random.permutation(len(episodes)))
        usable = [rollout for rollout in shuffled if not rollout.censored]
        calibration += usable[: successes // 2 - (successes - len(episodes)) // 2]
    if successes < 2 * needed:
        raise InputError(
            f"a false alarm rate of {alpha} needs {2 * needed} successful episodes, half to train"
            f" and half to calibrate, and there are {successes}. Record {2 * needed - successes}"
            " more, or raise alpha."
        )
    if len(calibration) < needed:
        raise InputError(
            f"a false alarm rate of {alpha} needs {needed} successful episodes that did not run"
            f" under their task's alarm, and there are {len(calibration)}."
        )
    apart = set(calibration)
    return [rollout for rollout in rollouts if rollout not in apart], calibration


def train(
    rollouts: Sequence[Rollout],
    detector: str = DEFAULT_DETECTOR,
    *,
    alpha: float = ALPHA,
    ignore: Collection[str] = (),
    seed: int = 0,
    epochs: int | None = None,
    progress: Progress = iter,
) -> Model:
    """`ignore` names signals, or "features", that the running policy will not supply."""
    if detector not in DETECTORS:
        raise InputError(f'there is no detector "{detector}". Known: {", ".join(DETECTORS)}.')
    if epochs is not None and epochs < 1:
        raise InputError(f"epochs is {epochs}; it must be 1 or more.")
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed is {seed}; it must be from 0 to 2^63 - 1.")
    training, calibration = split(rollouts, alpha, seed)
    inputs = _inputs(rollouts[0], detector, ignore)
    fitted = _fit(detector, list(map(inputs.narrow, training)), seed, epochs, progress)
    model = Model(fitted, inputs, {}, alpha, frozenset(map(Rollout.fingerprint, training)))
    return replace(model, peaks=_peaks(model, calibration))


def first_model(alpha: float = ALPHA) -> Model:
    """For a policy without rollouts: a time-out that each task learns from its own successes."""
    conformal.successes_needed(alpha)
    return Model(Timeout(), Inputs(), {}, alpha)


def calibrate(model: Model, rollouts: Sequence[Rollout], alpha: float) -> Model:
    """The same detector, with these tasks' thresholds set anew. Other tasks keep their peaks."""
    needed = conformal.successes_needed(alpha)
    successes = [rollout for rollout in rollouts if rollout.success]
    usable = [r for r in successes if not r.censored and r.fingerprint() not in model.trained_on]
    peaks = _peaks(model, usable)
    most = max(map(len, peaks.values()), default=0)
    if most < needed:
        unusable = len(successes) - len(usable)
        raise InputError(
            f"a false alarm rate of {alpha} needs {needed} successful episodes of a task, and no"
            f" task has more than {most}. Record {needed - most} more, or raise alpha."
            + f" Left out: {unusable} that trained the detector or ran under their task's alarm."
            * bool(unusable)
        )
    # A handful of new successes must not undo a task's calibration.
    kept = {
        t: old for t, old in model.peaks.items() if len(peaks.get(t, ())) < min(len(old), needed)
    }
    return replace(model, peaks={**peaks, **kept}, alpha=alpha)


def _peaks(model: Model, successes: Iterable[Rollout]) -> Peaks:
    return {
        task: [float(model.curve(rollout).max()) for rollout in episodes]
        for task, episodes in by_task(successes).items()
    }


def _inputs(example: Rollout, detector: str, ignore: Collection[str]) -> Inputs:
    offered = ("features", *example.signal_names)
    if unknown := [name for name in ignore if name not in offered]:
        raise InputError(f"cannot ignore {', '.join(unknown)}. There are: {', '.join(offered)}.")
    if detector == Timeout.name:
        return Inputs()
    width = 0 if "features" in ignore else example.features.shape[1]
    names = tuple(name for name in example.signal_names if name not in ignore)
    if not width and not names:
        raise InputError("that leaves the detector nothing to read.")
    return Inputs(width, () if width and detector != DEFAULT_DETECTOR else names)


def _fit(
    detector: str, episodes: list[Rollout], seed: int, epochs: int | None, progress: Progress
) -> Detector:
    if detector == Timeout.name:
        return Timeout()
    if detector == DEFAULT_DETECTOR:
        return fit_blend(episodes)
    if all(episode.success for episode in episodes):
        raise InputError(
            f"{detector} learns from failures, and every episode here succeeded."
            f" {DEFAULT_DETECTOR} needs none."
        )

    from safety_gate.monitor.network import NETWORKS  # Bad input is refused before torch loads.

    network = NETWORKS[detector](episodes, seed)
    network.fit(progress(range(epochs or network.epochs)))
    return network.export()

"""A detector with its calibration: stored in a file, and run on live episodes in numpy alone."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from safety_gate.monitor import conformal
from safety_gate.monitor.archive import Archive, Array, digest, write_archive
from safety_gate.monitor.blend import Blend
from safety_gate.monitor.conformal import Levels
from safety_gate.monitor.detectors import Detector, SafeLstm, SafeMlp, Timeout
from safety_gate.monitor.rollouts import Rollout
from safety_gate.pddl.errors import InputError

VERSION = 1
DETECTORS: Mapping[str, type[Detector]] = {
    "blend": Blend,
    "safe-mlp": SafeMlp,
    "safe-lstm": SafeLstm,
    "timeout": Timeout,
}

Peaks = Mapping[str, Sequence[float]]
"""For each task, the highest score of each success that the detector never saw."""


@dataclass(frozen=True, slots=True)
class Reading:
    step: int
    """Counted from 1."""
    score: float
    """NaN where the step could not be scored."""
    levels: Levels
    warning: bool
    alarm: str
    """Empty, or the reason for the episode's first alarm."""


class _Unscorable(Exception):
    """Its text is the alarm."""


@dataclass(frozen=True, slots=True)
class Inputs:
    """What a detector reads: so many hidden features, and these signals."""

    feature_width: int = 0
    signal_names: tuple[str, ...] = ()

    def narrow(self, rollout: Rollout) -> Rollout:
        """The episode as the detector reads it."""
        try:
            read = self.select(rollout.features, rollout.signals, rollout.signal_names)
        except _Unscorable as fault:
            raise InputError(f"the rollouts of {rollout.task} do not fit: {fault}.") from None
        return replace(rollout, features=read[0], signals=read[1], signal_names=self.signal_names)

    def select(self, features: Array, signals: Array, names: Sequence[str]) -> tuple[Array, Array]:
        """What it reads of one step, or of a row per step."""
        if self.feature_width not in (0, features.shape[-1]):
            raise _Unscorable(
                f"wrong width: the policy sent {features.shape[-1]} features,"
                f" and the model reads {self.feature_width}"
            )
        features = features[..., : self.feature_width]
        if not self.signal_names:
            return features, signals[..., :0]
        if signals.shape[-1] != len(names):
            raise _Unscorable(
                f"wrong width: the policy sent {signals.shape[-1]} signals for {len(names)} names"
            )
        if tuple(names) == self.signal_names:
            return features, signals
        if missing := [name for name in self.signal_names if names.count(name) != 1]:
            raise _Unscorable(f"missing signal: the model needs one each of {', '.join(missing)}")
        return features, signals[..., [names.index(name) for name in self.signal_names]]


@dataclass(frozen=True, eq=False)
class Model:
    detector: Detector
    inputs: Inputs
    peaks: Peaks
    alpha: float
    """The false alarm rate that its thresholds are set for."""
    trained_on: frozenset[str] = frozenset()
    """The fingerprints of the episodes that the detector saw, which may never calibrate it."""

    @cached_property
    def pooled(self) -> list[float]:
        return sorted(peak for peaks in self.peaks.values() for peak in peaks)

    def levels(self, task: str, learnt: Sequence[float] = ()) -> Levels:
        return conformal.levels([*self.peaks.get(task, ()), *learnt], self.pooled, self.alpha)

    def episode(self, task: str = "") -> "Episode":
        return Episode(self, self.levels(task))

    def curve(self, rollout: Rollout) -> Array:
        """The score at each step of a recorded episode."""
        read = self.inputs.narrow(rollout)
        with np.errstate(all="ignore"):
            curve = np.fromiter(map(self.detector.scorer(), read.features, read.signals), float)
        if not np.isfinite(curve).all():
            raise InputError(f"the rollouts of {rollout.task} hold values too large to score.")
        return curve

    def fingerprint(self) -> str:
        return digest(_arrays(self).values())


class Episode:
    """Scores one run of a policy. Its first alarm holds to its end."""

    def __init__(self, model: Model, levels: Levels) -> None:
        self.levels = levels
        self.peak = -math.inf
        self.intact = True
        """Every step so far could be scored."""
        self._inputs, self._detector = model.inputs, model.detector
        self._scorer = model.detector.scorer()
        self._step = 0
        self._alarm = ""

    def score(
        self,
        features: ArrayLike = (),
        signals: ArrayLike = (),
        signal_names: Sequence[str] | None = None,
        step: int | None = None,
    ) -> Reading:
        """Take one call of the policy. Unnamed signals are in the order of the model's inputs."""
        expected = self._step + 1
        self._step = expected if step is None else step
        names = self._inputs.signal_names if signal_names is None else signal_names
        try:
            if self._step != expected:
                raise _Unscorable(f"gap: step {step} came where step {expected} was due")
            with np.errstate(all="ignore"):  # An overflow is an alarm, and needs no warning too.
                given = _vector(features, "features"), _vector(signals, "signals")
                score = self._scorer(*self._inputs.select(*given, names))
            if not math.isfinite(score):
                raise _Unscorable("out of range: the policy's values are too large to score")
        except _Unscorable as fault:
            score, self.intact, self._alarm = math.nan, False, self._alarm or str(fault)
        self.peak = max(self.peak, score)
        if score > self.levels.threshold and not self._alarm:
            self._alarm = (
                f"failure detected: {self._detector.cause(self._scorer)}"
                f" (score {score:.3g}, threshold {self.levels.threshold:.3g})"
            )
        warning = bool(self._alarm) or score > self.levels.warning_threshold
        return Reading(self._step, score, self.levels, warning, self._alarm)


def _vector(values: ArrayLike, kind: str) -> Array:
    vector = np.asarray(values, np.float32)
    if vector.ndim != 1:
        raise _Unscorable(f"wrong width: the policy's {kind} have the shape {vector.shape}")
    if not np.isfinite(vector).all():
        raise _Unscorable(f"not a number: the policy's {kind} hold NaN or infinity")
    return vector


def read_peaks(archive: Archive) -> dict[str, list[float]]:
    peaks = archive.numbers("peaks", (None,))
    tasks: dict[str, list[float]] = {}
    for task, peak in zip(archive.texts("peak_tasks", peaks.shape).tolist(), peaks, strict=True):
        tasks.setdefault(task, []).append(float(peak))
    return tasks


def peak_arrays(peaks: Peaks) -> dict[str, ArrayLike]:
    return {
        "peaks": [peak for task in peaks for peak in peaks[task]],
        "peak_tasks": [task for task in peaks for _ in peaks[task]],
    }


def load_model(path: str | os.PathLike[str]) -> Model:
    archive = Archive(Path(path))
    if "detector" not in archive:
        raise archive.error("is not a model. `safety-gate monitor train` makes one.")
    archive.require_version(VERSION)
    name = archive.texts("detector", ()).item()
    if name not in DETECTORS:
        known = ", ".join(DETECTORS)
        raise archive.error(f'holds the detector "{name}". Known detectors: {known}.')
    names, trained_on = (
        archive.texts(key, (None,)).tolist() if key in archive else ()
        for key in ("signal_names", "trained_on")
    )
    inputs = Inputs(int(archive.counts("feature_width", ())), tuple(names))
    detector = DETECTORS[name].read(archive, inputs.feature_width, len(names))
    alpha = float(archive.numbers("alpha", ()))
    first = name == Timeout.name and "peaks" not in archive
    peaks = {} if first else read_peaks(archive)
    model = Model(detector, inputs, peaks, alpha, frozenset(trained_on))
    try:
        conformal.successes_needed(alpha)
        if not first:
            conformal.threshold(model.pooled, alpha)
    except InputError as error:
        raise archive.error(error.message) from None
    return model


def check_destination(path: Path) -> None:
    """A model may replace another model, but never recorded rollouts or any other file."""
    if not path.parent.is_dir():
        raise InputError(f"cannot be written: there is no folder {path.parent}.", str(path))
    if path.exists():
        try:
            replaceable = "detector" in Archive(path)
        except InputError:
            replaceable = False
        if not replaceable:
            raise InputError("exists and is not a model. Choose another name.", str(path))


def save_model(model: Model, path: Path) -> None:
    check_destination(path)
    write_archive(path, _arrays(model))


def _arrays(model: Model) -> dict[str, ArrayLike]:
    texts = {"signal_names": model.inputs.signal_names, "trained_on": sorted(model.trained_on)}
    return {
        "version": VERSION,
        "detector": model.detector.name,
        "feature_width": model.inputs.feature_width,
        "alpha": model.alpha,
        **{name: values for name, values in texts.items() if values},
        **(peak_arrays(model.peaks) if model.peaks else {}),
        **model.detector.arrays(),
    }

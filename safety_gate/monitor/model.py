"""A detector with its thresholds: stored in a file, and run on live episodes in numpy alone."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from safety_gate.monitor.archive import Archive, Array, write_archive
from safety_gate.monitor.detectors import READERS, Detector
from safety_gate.pddl.errors import InputError

VERSION = 1


@dataclass(frozen=True, slots=True)
class Reading:
    step: int
    """Counted from 1."""
    score: float
    """NaN where the step could not be scored."""
    threshold: float
    alarm: str
    """Empty, or the reason for the episode's first alarm."""


@dataclass(frozen=True, slots=True)
class Inputs:
    """What a detector reads: so many hidden features, then these signals."""

    feature_width: int = 0
    signal_names: tuple[str, ...] = ()

    def select(self, features: Array, signals: Array) -> Array:
        """The detector's input, for one step or for a row per step."""
        read = [features[..., : self.feature_width], signals[..., : len(self.signal_names)]]
        return np.concatenate(read, axis=-1, dtype=np.float32)

    def fault(self, features: Array, signals: Array) -> str:
        """Why this step cannot be scored, or nothing."""
        for kind, values, width in (
            ("features", features, self.feature_width),
            ("signals", signals, len(self.signal_names)),
        ):
            if values.ndim != 1 or (width and len(values) != width):
                sent = " × ".join(map(str, values.shape)) or "a scalar for its"
                return f"wrong width: the policy sent {sent} {kind}, and the model reads {width}"
            if not np.isfinite(values).all():
                return f"not a number: the policy's {kind} hold NaN or infinity"
        return ""


@dataclass(frozen=True, eq=False)
class Model:
    detector: Detector
    inputs: Inputs
    thresholds: Array
    """One for each step. The last holds for every later step."""
    alpha: float
    """The false alarm rate that the thresholds were calibrated for."""

    def episode(self) -> "Episode":
        return Episode(self)


class Episode:
    """Scores one run of a policy. Its first alarm holds to its end."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._scorer = model.detector.scorer()
        self._step = 0
        self._alarm = ""

    def score(self, features: ArrayLike = (), signals: ArrayLike = ()) -> Reading:
        """Take one call of the policy, with the signals in the order of `inputs.signal_names`."""
        self._step += 1
        thresholds = self._model.thresholds
        threshold = float(thresholds[min(self._step, len(thresholds)) - 1])
        score = math.nan
        with np.errstate(all="ignore"):  # An overflow is an alarm, and needs no warning too.
            step = np.asarray(features, np.float32), np.asarray(signals, np.float32)
            alarm = self._model.inputs.fault(*step)
            if not alarm:
                score = self._scorer(self._model.inputs.select(*step))
                alarm = _judge(score, threshold)
        self._alarm = self._alarm or alarm
        return Reading(self._step, score, threshold, self._alarm)


def _judge(score: float, threshold: float) -> str:
    if not math.isfinite(score):
        return "out of range: the policy's values are too large to score"
    if score > threshold:
        return f"failure detected: the score {score:.3g} is above the threshold {threshold:.3g}"
    return ""


def load_model(path: str | os.PathLike[str]) -> Model:
    archive = Archive(Path(path))
    if "detector" not in archive:
        raise archive.error("is not a model. `safety-gate monitor train` makes one.")
    archive.require_version(VERSION)
    name = archive.texts("detector", ()).item()
    if name not in READERS:
        raise archive.error(f'holds the detector "{name}". Known detectors: {", ".join(READERS)}.')
    names = archive.texts("signal_names", (None,)).tolist() if "signal_names" in archive else ()
    inputs = Inputs(int(archive.counts("feature_width", ())), tuple(names))
    width = inputs.feature_width + len(names)
    if not width:
        raise archive.error("reads neither features nor signals.")
    alpha = float(archive.numbers("alpha", ()))
    if not 0 < alpha < 1:
        raise archive.error(f'"alpha" is {alpha}; it must lie between 0 and 1.')
    thresholds = archive.numbers("thresholds", (None,))
    return Model(READERS[name](archive, width), inputs, thresholds, alpha)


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
    arrays: dict[str, ArrayLike] = {
        "version": VERSION,
        "detector": model.detector.name,
        "feature_width": model.inputs.feature_width,
        "thresholds": model.thresholds,
        "alpha": model.alpha,
        **model.detector.arrays(),
    }
    if model.inputs.signal_names:
        arrays["signal_names"] = model.inputs.signal_names
    write_archive(path, arrays)

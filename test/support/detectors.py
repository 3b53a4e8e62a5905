"""A detector and rollouts that are made without torch or public data."""

from pathlib import Path

import numpy as np

from safety_gate.monitor.detectors import SafeMlp
from safety_gate.monitor.model import Inputs, Model, save_model
from safety_gate.monitor.rollouts import Rollout

CALM = [0.0, 0.0, 0.0, 0.0]
"""Features on which the tripwire never alarms, however long the episode."""
FAILING = [10.0, 0.0, 0.0, 0.0]
"""Features on which it alarms at once."""
UNEASY = [0.99, 0.0, 0.0, 0.0]
"""Features on which, in the calibrated task, it warns the first time and alarms the second."""
CALIBRATED = "practised"
"""The one task that it is calibrated for."""


def tripwire(inputs=None):
    """A model that alarms as soon as its first input is above 1."""
    inputs = inputs or Inputs(feature_width=len(CALM))
    width = inputs.feature_width + len(inputs.signal_names)
    mlp = SafeMlp(
        centre=np.zeros(width),
        scale=np.ones(width),
        hidden_weight=np.eye(1, width),
        hidden_bias=np.zeros(1),
        output_weight=np.array([100.0]),
        output_bias=np.array(-100.0),
    )
    return Model(mlp, inputs, {CALIBRATED: [0.1] * 17 + [0.5] * 3}, alpha=0.1)


def write_tripwire(path, width=4):
    save_model(tripwire(Inputs(width)), Path(path))
    return path


def task_arrays(successes=40, failures=10, seed=0):
    """One task's rollouts, in which a failure shifts every value from its fourth step on."""
    random = np.random.default_rng(seed)
    success = np.arange(successes + failures) < successes
    lengths = random.integers(8, 13, len(success))
    shift = np.concatenate(
        [(np.arange(n) >= 3) * (0 if ok else 4) for n, ok in zip(lengths, success, strict=True)]
    )
    values = (random.normal(size=(len(shift), 8)) + shift[:, None]).astype(np.float32)
    return {
        "lengths": lengths,
        "success": success,
        "features": values[:, :6],
        "signals": values[:, 6:],
        "signal_names": np.array(["speed", "jerk"]),
    }


def task_rollouts(task="a", successes=40, failures=10, seed=0):
    arrays = task_arrays(successes, failures, seed)
    cuts = arrays["lengths"].cumsum()[:-1]
    parts = (np.split(arrays[name], cuts) for name in ("features", "signals"))
    return [
        Rollout(task, bool(ok), features, signals, ("speed", "jerk"))
        for ok, features, signals in zip(arrays["success"], *parts, strict=True)
    ]


def folder_of(folder, **tasks):
    """Write each task's arrays, leaving out those that are None."""
    folder.mkdir(exist_ok=True)
    for name, arrays in tasks.items():
        np.savez(folder / name, **{k: v for k, v in arrays.items() if v is not None})
    return folder

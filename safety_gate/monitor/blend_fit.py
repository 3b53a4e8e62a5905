"""Fitting the default detector, in numpy and in seconds."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from safety_gate.monitor.archive import Array
from safety_gate.monitor.blend import CLIP, Blend, Circling
from safety_gate.monitor.rollouts import Rollout

KNOWN_SIGNALS = {"chunk_mse": 1.0, "eef_speed_3d": -0.25}
"""The weights of signals whose meaning is known, so that they need no failures."""
CIRCLING_WEIGHT = 1.0
SIGNAL_PROBE_WEIGHT = 0.5
FEATURE_PROBE_WEIGHT = 3.0
FEWEST_FAILURES = 5
"""A probe of fewer failures than these would learn those episodes by heart."""
SIGNAL_PENALTY = 0.3
PENALTY_PER_FEATURE = 0.001
SMOOTHING_SPANS = 4.0
"""How many time constants of the moving average fit into a typical success."""
DRIFT = 0.6
"""Standard deviations added over a typical success, so that a calm dead end alarms too."""
DRIFT_WITH_FEATURE_PROBE = 0.15


def fit_blend(rollouts: Sequence[Rollout]) -> Blend:
    """Failures are optional. Each cue is scaled to a deviation of 1 on the successes."""
    lengths = np.array([len(rollout) for rollout in rollouts])
    success = np.array([rollout.success for rollout in rollouts])
    calm, starts = np.repeat(success, lengths), lengths.cumsum() - lengths
    later = np.ones(len(calm), bool)
    later[starts] = False

    hidden = np.concatenate([rollout.features for rollout in rollouts])
    feature_centre, feature_scale = _moments(hidden[calm])
    if feature_scale.size:  # A unit that is almost dead must not be magnified into a cue.
        feature_scale = np.maximum(feature_scale, np.median(feature_scale) / 10)
    hidden -= feature_centre
    hidden /= feature_scale

    signals = np.concatenate([rollout.signals for rollout in rollouts])
    sizes = np.abs(signals[calm])
    knee = _or_one(np.median(sizes, axis=0) + sizes.mean(axis=0) / 10)
    logs = np.arcsinh(signals / knee)
    signal_centre, signal_scale = _moments(logs[calm & later])
    logs = (logs - signal_centre) / signal_scale * later[:, None]
    squares = [np.einsum("ij,ij->i", values, values) for values in (hidden, logs)]
    logs = logs.clip(-CLIP, CLIP)
    history = np.concatenate([_running_mean(part) for part in np.split(logs, starts[1:])])

    closeness = np.concatenate([_closeness(part) for part in np.split(hidden, starts[1:])])
    known = np.isfinite(closeness)
    circling_centre, circling_scale = _moments(closeness[calm & known])
    circling_weight = CIRCLING_WEIGHT / circling_scale
    closeness = np.where(known, closeness - circling_centre, 0)

    both = np.hstack([logs, history])
    weight = np.zeros(both.shape[1])
    weight[: logs.shape[1]] = [KNOWN_SIGNALS.get(name, 0) for name in rollouts[0].signal_names]
    feature_weight: Array = np.zeros(hidden.shape[1], np.float32)
    if (shares := _balanced_shares(rollouts)) is not None:
        rows = np.repeat(shares / lengths, lengths).astype(np.float32)
        weight += SIGNAL_PROBE_WEIGHT * _probe(both, calm, rows, SIGNAL_PENALTY)
        penalty = PENALTY_PER_FEATURE * hidden.shape[1]
        feature_weight = FEATURE_PROBE_WEIGHT * _probe(hidden, calm, rows, penalty)

    evidence = both @ weight + hidden @ feature_weight + circling_weight * closeness
    centre, scale = _moments(evidence[calm])
    signal_weight, history_weight = np.split(weight / scale, 2)
    typical = np.median(lengths[success])
    arrays = {
        "feature_centre": feature_centre,
        "feature_scale": feature_scale,
        "signal_knee": knee,
        "signal_centre": signal_centre,
        "signal_scale": signal_scale,
        "feature_weight": feature_weight / scale,
        "signal_weight": signal_weight,
        "history_weight": history_weight,
        "circling_centre": circling_centre,
        "circling_weight": circling_weight / scale,
        "bias": -centre / scale,
        "familiar": [2 * max(size[calm].max(), 1) for size in squares],
        "smoothing": min(SMOOTHING_SPANS / typical, 0.5),
        "drift": DRIFT_WITH_FEATURE_PROBE if feature_weight.any() else DRIFT,
        "usual_steps": typical,
    }
    return Blend(**{name: np.asarray(values, np.float32) for name, values in arrays.items()})


def _balanced_shares(rollouts: Sequence[Rollout]) -> Array | None:
    """Each episode's weight. Outcomes balance within each task, so its identity tells nothing."""
    counts = Counter((rollout.task, rollout.success) for rollout in rollouts)
    shares = np.array(
        [
            min(counts[r.task, True], counts[r.task, False]) / counts[r.task, r.success]
            for r in rollouts
        ]
    )
    failures = sum(not r.success and counts[r.task, True] > 0 for r in rollouts)
    return shares / shares.sum() if failures >= FEWEST_FAILURES else None


def _probe(values: Array, calm: Array, rows: Array, penalty: float) -> Array:
    """Weighted ridge regression of failure on the values.

    Conjugate gradients need no covariance matrix, which for 4,096 features takes minutes to form.
    """
    values = values.astype(np.float32, copy=False)
    mean = rows @ values
    weight = np.zeros_like(mean)
    residual = direction = (rows * np.where(calm, -1, 1).astype(np.float32)) @ values
    enough = 1e-6 * (residual @ residual)
    for _ in range(100):
        if (error := residual @ residual) <= enough:
            break
        pushed = (rows * (values @ direction - mean @ direction)) @ values + penalty * direction
        stride = error / (direction @ pushed)
        weight, residual = weight + stride * direction, residual - stride * pushed
        direction = residual + (residual @ residual) / error * direction
    scaled: Array = weight / _moments((values @ weight)[calm])[1]
    return scaled


def _closeness(hidden: Array) -> Array:
    """NaN where it has no value."""
    if not hidden.size:
        return np.full(len(hidden), np.nan)
    circling = Circling(hidden.shape[1])
    return np.array([circling(step, float(step @ step)) for step in hidden], float)


def _running_mean(values: Array) -> Array:
    mean: Array = values.cumsum(axis=0) / np.arange(1, len(values) + 1)[:, None]
    return mean


def _moments(values: Array) -> tuple[Array, Array]:
    """The mean and the deviation of each column. What is constant or missing keeps its scale."""
    if not len(values):
        values = np.zeros((1, *values.shape[1:]))
    deviation = values.std(axis=0, dtype=np.float64)
    return values.mean(axis=0, dtype=np.float64).astype(np.float32), _or_one(deviation)


def _or_one(scale: Array) -> Array:
    return np.where(scale > 1e-12, scale, 1).astype(np.float32)

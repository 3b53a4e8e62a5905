"""From rollouts to a calibrated model."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from safety_gate.monitor.band import fit_band, successes_needed
from safety_gate.monitor.model import Inputs, Model
from safety_gate.monitor.rollouts import Rollout
from safety_gate.pddl.errors import InputError

ALPHA = 0.1
EPOCHS = 200


def split(
    rollouts: Sequence[Rollout], alpha: float, seed: int
) -> tuple[list[Rollout], list[Rollout]]:
    """Episodes to train on, and a random half of the successes to calibrate on."""
    successes = [rollout for rollout in rollouts if rollout.success]
    failures = [rollout for rollout in rollouts if not rollout.success]
    needed = 2 * successes_needed(alpha)
    if len(successes) < needed:
        raise InputError(
            f"a false alarm rate of {alpha} needs {needed} successful episodes, half to train and"
            f" half to calibrate, and there are {len(successes)}. Record"
            f" {needed - len(successes)} more, or raise alpha."
        )
    if not failures:
        raise InputError("the detector learns from failures, and every episode here succeeded.")
    shuffled = [successes[i] for i in np.random.default_rng(seed).permutation(len(successes))]
    half = len(shuffled) // 2
    return failures + shuffled[half:], shuffled[:half]


def train(
    rollouts: Sequence[Rollout],
    alpha: float = ALPHA,
    seed: int = 0,
    epochs: int = EPOCHS,
    progress: Callable[[range], Iterable[int]] = iter,
) -> Model:
    """Fit SAFE's MLP on the hidden features, or on the signals where there are none."""
    if epochs < 1:
        raise InputError(f"epochs is {epochs}; it must be 1 or more.")
    if not 0 <= seed < 2**63:
        raise InputError(f"the seed is {seed}; it must be from 0 to 2^63 - 1.")
    training, calibration = split(rollouts, alpha, seed)
    width = rollouts[0].features.shape[1]
    inputs = Inputs(width, () if width else rollouts[0].signal_names)

    from safety_gate.monitor.network import Network  # Bad input is refused before torch loads.

    episodes = [inputs.select(rollout.features, rollout.signals) for rollout in training]
    network = Network(episodes, [rollout.success for rollout in training], seed)
    network.fit(progress(range(epochs)))
    detector = network.export()
    curves = [
        np.fromiter(map(detector.scorer(), inputs.select(rollout.features, rollout.signals)), float)
        for rollout in calibration
    ]
    if not all(np.isfinite(curve).all() for curve in curves):
        raise InputError("the rollouts hold values too large for 32-bit floats. Rescale them.")
    return Model(detector, inputs, fit_band(curves, alpha), alpha)

"""Three-fold cross-validation over the tasks of real policies. `-s` shows the table."""

import numpy as np
import pytest

from safety_gate.monitor.rollouts import load_rollouts
from safety_gate.monitor.training import ALPHA, train

pytest.importorskip("torch")


def alarm_step(model, rollout):
    episode = model.episode()
    readings = map(episode.score, rollout.features, rollout.signals)
    return next((reading.step for reading in readings if reading.alarm), np.inf)


def measures(rollouts, alarms):
    """False alarms, failures caught, and the detection time, for which a miss counts 1."""
    success = np.array([rollout.success for rollout in rollouts])
    when = np.array(alarms) / [len(rollout.signals) for rollout in rollouts]
    return (
        (when[success] <= 1).mean(),
        (when[~success] <= 1).mean(),
        when[~success].clip(max=1).mean(),
    )


@pytest.mark.parametrize("policy", ["pi05_robocasa", "pi0_libero"])
@pytest.mark.parametrize("held_out", ["episodes", "tasks"])
def test_failures_alarm_more_often_than_successes(data, policy, held_out):
    rollouts = load_rollouts(data / "rollouts" / policy)
    tasks = sorted({rollout.task for rollout in rollouts})
    folds = [
        (tasks.index(r.task) if held_out == "tasks" else i) % 3 for i, r in enumerate(rollouts)
    ]
    models, limits = [], []
    for fold in range(3):
        seen = [rollout for rollout, f in zip(rollouts, folds, strict=True) if f != fold]
        models.append(train(seen))
        lengths = sorted(len(rollout.signals) for rollout in seen if rollout.success)
        limits.append(lengths[int(np.ceil((len(lengths) + 1) * (1 - ALPHA))) - 1])
    rows = {
        "safe-mlp": [alarm_step(models[f], r) for r, f in zip(rollouts, folds, strict=True)],
        "time-out": [limits[fold] + 1 for fold in folds],
    }
    for name, alarms in rows.items():
        print(f"\n{policy}, unseen {held_out}, {name}:", np.round(measures(rollouts, alarms), 2))
    false_alarms, caught, _ = measures(rollouts, rows["safe-mlp"])
    assert caught > false_alarms
    if held_out == "episodes":
        assert false_alarms < ALPHA + 0.05  # About two standard errors of test and calibration.

from dataclasses import replace

import numpy as np
import pytest
from support.detectors import folder_of, task_arrays, task_rollouts

from safety_gate import InputError
from safety_gate.cli.main import main
from safety_gate.monitor.model import load_model
from safety_gate.monitor.rollouts import load_rollouts
from safety_gate.monitor.training import split, train


def run_train(folder, model, *options):
    return main(["monitor", "train", str(folder), "-o", str(model), *options])


def test_tasks_may_order_their_signals_differently_and_state_a_version(tmp_path):
    a = task_arrays()
    b = a | {
        "version": 1,
        "signals": a["signals"][:, ::-1],
        "signal_names": a["signal_names"][::-1],
        "success": a["success"].astype(float),
        "lengths": a["lengths"].astype(np.uint8),
    }
    rollouts = load_rollouts(folder_of(tmp_path, a=a, b=b))
    for task in "ab":
        episodes = [rollout for rollout in rollouts if rollout.task == task]
        assert np.array_equal(np.concatenate([e.signals for e in episodes]), a["signals"])
        assert [e.success for e in episodes] == a["success"].tolist()
        assert [len(e.features) for e in episodes] == a["lengths"].tolist()


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("version", lambda _: 2, "format version 2"),
        ("lengths", lambda old: old + 1, "shape"),
        ("lengths", lambda old: old * 0, "no steps"),
        ("lengths", lambda old: -old, "whole numbers"),
        ("success", lambda old: old * 2, "true or false"),
        ("success", lambda old: old.astype(str), "must hold numbers"),
        ("success", lambda _: None, 'no array "success"'),
        ("features", lambda old: old * np.nan, "NaN"),
        ("features", lambda old: old.astype(float) * 1e300, "too large"),
        ("features", lambda old: old[:, :3], "has 3 features, but a has 6"),
        ("signal_names", lambda _: ["speed", "height"], "height, jerk"),
        ("signal_names", lambda _: ["speed", "speed"], "repeats"),
    ],
)
def test_bad_rollouts_name_their_file_and_cause(tmp_path, name, change, cause):
    good = task_arrays()
    with pytest.raises(InputError, match=cause) as caught:
        load_rollouts(folder_of(tmp_path, a=good, b=good | {name: change(good.get(name))}))
    assert caught.value.source.endswith("b.npz")


def test_a_folder_of_policies_points_to_each_policy(tmp_path):
    folder_of(tmp_path / "pi0", a=task_arrays())
    with pytest.raises(InputError, match=r"one policy: .*pi0"):
        load_rollouts(tmp_path)


def test_calibration_has_only_successes_that_training_never_sees(tmp_path):
    rollouts = load_rollouts(folder_of(tmp_path, a=task_arrays()))
    training, calibration = split(rollouts, alpha=0.1, seed=0)
    assert all(rollout.success for rollout in calibration)
    assert sorted(map(id, training + calibration)) == sorted(map(id, rollouts))


@pytest.mark.parametrize(
    ("episodes", "options", "cause"),
    [
        ((17, 5), [], "needs 18 successful episodes"),
        ((40, 5), ["--ignore", "sped"], "There are: features, speed, jerk"),
        ((40, 0), ["--detector", "safe-mlp"], "learns from failures"),
        ((40, 5), ["--alpha", "10"], "between 0 and 1"),
        ((40, 5), ["--alpha", "nan"], "between 0 and 1"),
        ((40, 5), ["--epochs", "0"], "1 or more"),
        ((40, 5), ["--seed", "-1"], "seed"),
    ],
)
def test_training_that_cannot_work_says_why(tmp_path, capsys, episodes, options, cause):
    folder_of(tmp_path, a=task_arrays(*episodes))
    assert run_train(tmp_path, tmp_path / "model.npz", *options) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "model.npz").exists()


def test_a_model_never_overwrites_rollouts(tmp_path, capsys):
    task = folder_of(tmp_path, a=task_arrays()) / "a.npz"
    before = task.read_bytes()
    assert run_train(tmp_path, task) == 2
    assert "not a model" in capsys.readouterr().err
    assert task.read_bytes() == before


def alarm_rates(model, rollouts):
    """Of the successes, and of the failures."""
    alarmed = {True: [], False: []}
    for rollout in rollouts:
        episode = model.episode(rollout.task)
        for step in zip(rollout.features, rollout.signals, strict=True):
            reading = episode.score(*step, rollout.signal_names)
        alarmed[rollout.success].append(reading.alarm.startswith("failure detected"))
    return np.mean(alarmed[True]), np.mean(alarmed[False])


@pytest.mark.parametrize("detector", ["blend", "safe-mlp", "safe-lstm"])
@pytest.mark.parametrize("ignore", [[], ["--ignore", "features"]])
def test_a_trained_model_catches_new_failures_and_its_seed_fixes_it(tmp_path, detector, ignore):
    if detector != "blend":
        pytest.importorskip("torch")
    folder = folder_of(tmp_path, a=task_arrays(100, 20))
    epochs = "200" if detector == "safe-mlp" else "5"
    models = []
    for _ in range(2):
        options = "--detector", detector, "--epochs", epochs, *ignore
        assert run_train(folder, folder / "model.npz", *options) == 0
        models.append(load_model(folder / "model.npz"))
    assert models[0].fingerprint() == models[1].fingerprint()
    assert models[0].inputs.feature_width == (0 if ignore else 6)
    false_alarms, caught = alarm_rates(models[0], task_rollouts("a", 100, 20, seed=1))
    assert false_alarms <= 0.25
    assert caught == 1


def test_the_time_out_alarms_when_an_episode_outlasts_the_successes():
    episode = train(task_rollouts(), "timeout").episode("a")
    assert [bool(episode.score().alarm) for _ in range(13)] == [False] * 12 + [True]


def test_episodes_that_ran_under_an_alarm_train_but_never_calibrate():
    rollouts = [replace(r, censored=i >= 12) for i, r in enumerate(task_rollouts())]
    assert set(split(rollouts, 0.1, seed=0)[1]) == set(rollouts[:12])
    with pytest.raises(InputError, match="needs 9 successful episodes that did not run under"):
        split(rollouts[4:], 0.1, seed=0)


@pytest.mark.parametrize("name", ["safe-mlp", "safe-lstm"])
def test_numpy_scores_and_the_flat_loss_match_torch(name):
    pytest.importorskip("torch")
    from safety_gate.monitor.network import NETWORKS

    episodes = task_rollouts(successes=3, failures=2)
    network = NETWORKS[name](episodes, seed=0)
    network.fit(range(10))
    loss = 0
    for episode, scores in zip(episodes, network.scores(), strict=True):
        scores = scores.detach().numpy()
        ours = list(map(network.export().scorer(), episode.features, episode.signals))
        assert ours == pytest.approx(scores, rel=1e-4)
        if name == "safe-mlp":
            steps = scores if episode.success else -scores
        else:
            steps = -np.log(1 - scores if episode.success else scores)
        loss += steps.mean() * 5 / (4 if episode.success else 3) / 5
    assert [float(batch.detach()) for batch in network.losses()] == pytest.approx([loss], abs=1e-4)

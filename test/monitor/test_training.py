import numpy as np
import pytest
from support.detectors import task_arrays

from safety_gate import InputError
from safety_gate.cli.main import main
from safety_gate.monitor.model import load_model
from safety_gate.monitor.rollouts import load_rollouts
from safety_gate.monitor.training import split


def folder_of(folder, **tasks):
    folder.mkdir(exist_ok=True)
    for name, arrays in tasks.items():
        np.savez(folder / name, **{k: v for k, v in arrays.items() if v is not None})
    return folder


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
        ((20, 5), [], "needs 26 successful episodes"),
        ((40, 0), [], "learns from failures"),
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


@pytest.mark.parametrize("without", [{}, {"features": None}])
def test_a_trained_model_catches_new_failures_and_its_seed_fixes_it(tmp_path, without):
    pytest.importorskip("torch")
    folder = folder_of(tmp_path / "seen", a=task_arrays(100, 20) | without)
    models = []
    for _ in range(2):
        assert run_train(folder, folder / "model.npz") == 0
        models.append(load_model(folder / "model.npz"))
    assert np.array_equal(models[0].thresholds, models[1].thresholds)
    alarmed = {True: [], False: []}
    for rollout in load_rollouts(folder_of(tmp_path / "new", a=task_arrays(100, 20, seed=1))):
        *_, last = map(models[0].episode().score, rollout.features, rollout.signals)
        alarmed[rollout.success].append(bool(last.alarm))
    assert all(alarmed[False])
    assert np.mean(alarmed[True]) <= 0.2


def test_numpy_scores_and_the_flat_loss_match_torch():
    pytest.importorskip("torch")
    from safety_gate.monitor.network import Network, step_weights

    random = np.random.default_rng(0)
    lengths, success = [1, 5, 9], [True, False, True]
    episodes = [random.normal(3, 2, (n, 64)).astype(np.float32) for n in lengths]
    network = Network(episodes, success, seed=0)
    network.fit(range(20))
    probabilities = network.probabilities().detach()
    scores = [part.cumsum(0).numpy() for part in probabilities.split(lengths)]
    for episode, expected in zip(episodes, scores, strict=True):
        assert list(map(network.export().scorer(), episode)) == pytest.approx(expected, rel=1e-5)
    loss = (scores[0].mean() * 3 / 3 - scores[1].mean() * 3 / 2 + scores[2].mean() * 3 / 3) / 3
    assert probabilities.numpy() @ step_weights(lengths, success) == pytest.approx(loss, abs=1e-5)

"""calibrate and evaluate."""

import json

import numpy as np
import pytest
from support.detectors import folder_of, task_arrays, write_tripwire

from safety_gate.cli.main import main
from safety_gate.monitor.model import load_model


def run(*words):
    return main(["monitor", *map(str, words)])


def report_of(capsys, model, folder):
    capsys.readouterr()
    assert run("evaluate", model, folder, "--json") == 0
    return json.loads(capsys.readouterr().out)


def lasting(successes, failures):
    lengths = np.array([*successes, *failures])
    return {
        "lengths": lengths,
        "success": np.arange(len(lengths)) < len(successes),
        "signals": np.ones((lengths.sum(), 1)),
        "signal_names": ["speed"],
    }


@pytest.fixture
def model(tmp_path):
    seen = folder_of(tmp_path / "seen", a=task_arrays())
    assert run("train", seen, "-o", tmp_path / "model.npz") == 0
    return tmp_path / "model.npz"


@pytest.fixture
def timeout(tmp_path):
    """Its one threshold for all tasks is 10 steps."""
    seen = folder_of(tmp_path / "seen", a=lasting([10] * 18, []))
    assert run("train", seen, "-o", tmp_path / "timeout.npz", "--detector", "timeout") == 0
    return tmp_path / "timeout.npz"


def test_each_measure_is_what_a_count_gives(tmp_path, timeout, capsys):
    tasks = {"short": lasting([4] * 30, [4, 10, 20]), "long": lasting([12] * 10, [44])}
    report = report_of(capsys, timeout, folder_of(tmp_path / "new", **tasks))
    assert report["false_alarm_rate"] == 10 / 40
    assert report["caught"] == 2 / 4
    assert report["detection_time"] == pytest.approx((1 + 1 + 11 / 20 + 11 / 44) / 4)
    assert report["within_task_auc"] == 0.5
    assert report["early_auc"] == pytest.approx((3 * 30 / 2 + 30 + 10 / 2) / (4 * 40))
    assert report["per_task"] == pytest.approx(
        {"false_alarm_rate": 0, "caught": 2 / 3, "detection_time": (1 + 5 / 10 + 5 / 20) / 3}
    )
    assert report["too_few_successes"] == ["long"]
    assert report["intervals"]["false_alarm_rate"] == [0, 1]


def test_a_task_is_tested_on_other_successes_than_those_that_calibrate_it(
    tmp_path, timeout, capsys
):
    folder = folder_of(tmp_path / "new", b=lasting(range(1, 61), [99]))
    report = report_of(capsys, timeout, folder)
    assert report["per_task"]["false_alarm_rate"] == pytest.approx(2 / 21, abs=0.015)
    # Live, the successes of more than 10 steps are stopped, and too few are left to learn from.
    assert report["learnt_live"]["false_alarm_rate"] == pytest.approx(50 / 60)


@pytest.mark.parametrize("episodes", [([5] * 3, []), ([], [5] * 3)])
def test_a_measure_without_a_value_is_null(tmp_path, timeout, capsys, episodes):
    folder = folder_of(tmp_path / "new", b=lasting(*episodes))
    report = report_of(capsys, timeout, folder)
    assert report["early_auc"] is report["per_task"]["caught"] is None
    assert run("evaluate", timeout, folder) == 0
    assert "none" in capsys.readouterr().out


def test_evaluating_on_training_episodes_says_so(tmp_path, model, capsys):
    assert run("evaluate", model, tmp_path / "seen") == 0
    assert "optimistic: it was trained on 30 episodes" in capsys.readouterr().out


def test_rollouts_of_another_policy_are_refused(tmp_path, capsys):
    folder = folder_of(tmp_path / "new", b=task_arrays())
    assert run("evaluate", write_tripwire(tmp_path / "model.npz"), folder) == 2
    assert "sent 6 features, and the model reads 4" in capsys.readouterr().err


def test_a_plot_shows_a_task_name_as_text(tmp_path, model):
    pytest.importorskip("matplotlib")
    folder = folder_of(tmp_path / "new", b=task_arrays() | {"task": r"pay $\oops$"})
    assert run("evaluate", model, folder, "--plot", tmp_path / "scores.svg") == 0
    assert r"pay $\oops$" in (tmp_path / "scores.svg").read_text()
    assert run("evaluate", model, folder, "--plot", model) == 2


def test_calibrating_adds_a_task_and_keeps_the_others(tmp_path, model):
    before = load_model(model)
    tasks = {"a": task_arrays(3, 0, seed=1), "b": task_arrays(25, 5, seed=2)}
    assert run("calibrate", model, folder_of(tmp_path / "new", **tasks)) == 0
    after = load_model(model)
    assert not before.levels("b").calibrated
    assert (after.levels("b").calibrated, after.levels("b").successes) == (True, 25)
    assert after.levels("a") == before.levels("a")


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        (task_arrays(25, 5, seed=1), "needs 40 successful episodes of a task"),
        (task_arrays(), "Left out: 20 that trained the detector"),
        (task_arrays(50, 0, seed=1) | {"censored": [True] * 50}, "Left out: 50"),
    ],
)
def test_too_few_usable_successes_change_nothing(tmp_path, model, capsys, arrays, cause):
    before = model.read_bytes()
    assert run("calibrate", model, folder_of(tmp_path / "new", b=arrays), "--alpha", 0.05) == 2
    assert cause in capsys.readouterr().err
    assert model.read_bytes() == before

import threading
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from support.detectors import CALIBRATED, CALM, FAILING, task_rollouts, tripwire

from safety_gate import InputError
from safety_gate.cli.main import main
from safety_gate.monitor.model import load_model
from safety_gate.monitor.rollouts import load_rollouts
from safety_gate.monitor.store import Store
from safety_gate.monitor.training import train
from safety_gate.monitor.watch import Watch

MODEL = replace(tripwire(), peaks={"other": [0.5] * 9 + [0.995]})


@contextmanager
def watching(folder, model=MODEL, room=10**8, report=pytest.fail, **options):
    store = Store(folder, model, room, report)
    try:
        watch = Watch(model, store.learnt(), store, report, **options)
        yield watch
        watch.close()
    finally:
        store.close()


def play(watch, score, task="new", outcome=True):
    """A one-step episode with this score. As in a cell, an alarm leaves its outcome unknown."""
    features = [1 + np.log(score / (1 - score)) / 100, 0, 0, 0]
    reading = watch.step("episode", task, 1, features, [], [])
    watch.end("episode", None if reading.alarm else outcome)
    return reading


def test_a_task_is_calibrated_by_its_own_successes_alone(tmp_path):
    with watching(tmp_path, room=0) as watch:
        for count in range(20):
            play(watch, 0.9, outcome=False)
            play(watch, 0.9, outcome=None)
            play(watch, 0.9, task="another")
            levels = play(watch, (count + 1) / 100).levels
            assert (levels.successes, levels.calibrated, levels.threshold) == (count, False, 0.995)
        reading = play(watch, 0.3)
    assert reading.levels.calibrated
    assert reading.levels.threshold == pytest.approx(0.19, abs=1e-4)
    assert reading.alarm.startswith("failure detected")


def test_stopping_on_alarms_does_not_ratchet_the_threshold_down(tmp_path):
    random, stops = np.random.default_rng(0), []
    with watching(tmp_path, room=0) as watch:
        for task in map(str, range(40)):
            readings = [play(watch, score, task) for score in random.uniform(0.001, 0.999, 150)]
            stops += [bool(reading.alarm) for reading in readings[100:]]
    assert np.mean(stops) == pytest.approx(0.1, abs=0.03)


def test_a_task_that_scores_above_all_others_can_be_left_to_learn(tmp_path):
    with watching(tmp_path, room=0, stop_uncalibrated=False) as watch:
        readings = [play(watch, 0.998) for _ in range(20)]
        assert all(reading.warning and not reading.alarm for reading in readings)
        assert play(watch, 0.999).alarm
        assert watch.step("x", "third", 1, [np.nan] * 4, [], []).alarm


def test_what_was_learnt_survives_a_restart_but_not_a_change_of_model(tmp_path):
    with watching(tmp_path) as watch:
        play(watch, 0.2, task="put the cup / away ☕")
    with watching(tmp_path, replace(MODEL, alpha=0.2)) as watch:
        assert play(watch, 0.2, task="put the cup / away ☕", outcome=False).levels.successes == 0
    with watching(tmp_path) as watch:
        assert play(watch, 0.2, task="put the cup / away ☕").levels.successes == 1
    (file,) = tmp_path.glob("thresholds-*.npz")
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(InputError, match="Delete it"), watching(tmp_path):
        pass


@pytest.mark.parametrize(("step", "features"), [(3, CALM), (2, [np.nan] * 4), (2, [0])])
def test_a_broken_episode_is_neither_learnt_from_nor_recorded(tmp_path, step, features):
    with watching(tmp_path) as watch:
        watch.step("a", "new", 1, CALM, [], [])
        assert watch.step("a", "new", step, features, [], []).alarm
        watch.end("a", True)
    assert list(tmp_path.iterdir()) == []


def test_late_repeated_and_stray_messages_do_no_harm(tmp_path):
    with watching(tmp_path) as watch:
        watch.step("a", "new", 1, CALM, [], [])
        assert watch.step("b", "new", 1, FAILING, [], []).alarm
        for episode in "a", "a", "never":
            watch.end(episode, True)
        assert watch.step("a", "new", 2, CALM, [], []) is None
        assert watch.step("b", "new", 2, CALM, [], []).alarm
        assert watch.step("c", "new", 1, CALM, [], []).levels.successes == 1
        assert watch.step("joined late", "new", 7, CALM, [], []).alarm.startswith("gap")


def test_a_site_without_a_model_can_record_and_train_its_first(tmp_path):
    played = task_rollouts("../stack the cups", successes=20, failures=5)
    for rollout in played:
        with watching(tmp_path, model=None) as watch:
            for step, (features, signals) in enumerate(
                zip(rollout.features, rollout.signals, strict=True), 1
            ):
                order = 1 if step % 2 else -1
                names = rollout.signal_names[::order]
                assert (
                    watch.step("e", rollout.task, step, features, signals[::order], names) is None
                )
            watch.end("e", rollout.success)
    (folder,) = (tmp_path / "rollouts").iterdir()
    recorded = load_rollouts(folder)
    assert {(r.task, r.success, r.fingerprint()) for r in recorded} == {
        (r.task, r.success, r.fingerprint()) for r in played
    }
    assert train(recorded).levels("../stack the cups").successes == 10


def test_a_first_detector_learns_a_time_out_and_records_enough_to_train_a_better_one(tmp_path):
    path, task = tmp_path / "first.npz", "stack the cups"
    assert [main(["monitor", "init", "-o", str(path)]) for _ in range(2)] == [0, 2]

    def alarm(features, signals):
        with watching(tmp_path, load_model(path)) as watch:
            for step, values in enumerate(zip(features, signals, strict=True), 1):
                reading = watch.step("e", task, step, *values, ("speed", "jerk"))
            watch.end("e", None if reading.alarm else True)
        return reading.alarm

    endless = np.ones((500, 6)), np.ones((500, 2))
    assert alarm(endless[0] * np.nan, endless[1]).startswith("not a number")
    assert not alarm(*endless)
    assert not any(alarm(r.features, r.signals) for r in task_rollouts(task, 39, failures=0))
    assert "takes longer than its successes" in alarm(*endless)
    (folder,) = (tmp_path / "rollouts").iterdir()
    assert train(load_rollouts(folder)).levels(task).calibrated


def test_a_stopped_episode_is_kept_apart_and_one_under_an_alarm_is_marked(tmp_path):
    with watching(tmp_path, tripwire()) as watch:
        for score, task in (0.2, "new"), (0.2, CALIBRATED), (0.9, "stopped"):
            play(watch, score, task)
    (folder,) = (tmp_path / "rollouts").iterdir()
    assert {r.task: r.censored for r in load_rollouts(folder)} == {"new": False, CALIBRATED: True}
    assert [rollout.task for rollout in load_rollouts(folder / "unknown")] == ["stopped"]


def test_recordings_stay_within_their_room_across_restarts(tmp_path):
    for task in ["new"] + [CALIBRATED] * 12:
        with watching(tmp_path, tripwire(), room=8000) as watch:
            play(watch, 0.2, task)
    (folder,) = (tmp_path / "rollouts").iterdir()
    assert 5000 < sum(path.stat().st_size for path in folder.iterdir()) <= 8000
    assert "new" in {rollout.task for rollout in load_rollouts(folder)}


def test_a_hung_and_then_full_disk_holds_up_no_score(tmp_path, monkeypatch):
    released, reports = threading.Event(), []

    def hang(_):
        released.wait()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", hang)
    with watching(tmp_path, report=reports.append) as watch:
        readings = [play(watch, 0.2) for _ in range(30)]
        released.set()
    assert readings[-1].levels.calibrated
    assert any("too slow" in text for text in reports)
    assert any("No space" in text for text in reports)

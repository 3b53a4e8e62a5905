import subprocess
import sys

import numpy as np
import pytest
from support.detectors import CALIBRATED, CALM, FAILING, UNEASY, tripwire, write_tripwire

from safety_gate import InputError
from safety_gate.monitor.model import Inputs, load_model, save_model


@pytest.fixture
def path(tmp_path):
    return write_tripwire(tmp_path / "model.npz")


def test_an_alarm_holds_to_the_end_of_its_episode_and_no_longer(path):
    model = load_model(path)
    episode = model.episode()
    readings = [episode.score(features) for features in (CALM, FAILING, CALM, [np.nan] * 4)]
    assert [reading.step for reading in readings] == [1, 2, 3, 4]
    assert readings[0].alarm == ""
    assert readings[1].alarm.startswith("failure detected")
    assert readings[1].alarm == readings[2].alarm == readings[3].alarm
    assert model.episode().score(CALM).alarm == ""


@pytest.mark.parametrize(
    ("features", "signals", "reason"),
    [
        ([0, np.nan, 0, 0], [], "not a number"),
        ([0, 0, -np.inf, 0], [], "not a number"),
        (CALM, [np.nan], "not a number"),
        ([0, 0, 0], [], "wrong width"),
        ([0] * 5, [], "wrong width"),
        ([], [1, 2, 3, 4], "wrong width"),
        ([CALM] * 4, [], "wrong width"),
        ([3e38, 0, 0, 0], [], "out of range"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_step_that_cannot_be_scored_alarms_with_its_own_reason(path, features, signals, reason):
    episode = load_model(path).episode()
    assert episode.score(features, signals).alarm.startswith(reason)
    assert episode.score(CALM).alarm.startswith(reason)


def test_a_model_of_signals_reads_them_and_not_the_features(tmp_path):
    save_model(tripwire(Inputs(signal_names=("jerk", "speed"))), tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert model.inputs.signal_names == ("jerk", "speed")
    assert model.episode().score(FAILING, [0, 0]).alarm == ""
    assert model.episode().score([], [10, 0]).alarm.startswith("failure detected")
    assert model.episode().score([], [0]).alarm.startswith("wrong width")


def test_signals_are_matched_by_name():
    model = tripwire(Inputs(signal_names=("jerk", "speed")))

    def alarm(**signals):
        return model.episode().score([], list(signals.values()), list(signals)).alarm

    assert alarm(speed=10, extra=10, jerk=0) == ""
    assert alarm(speed=0, jerk=10).startswith("failure detected")
    assert alarm(speed=0, norm=0) == "missing signal: the model needs one each of jerk"
    assert "of jerk" in model.episode().score([], [0, 9, 0], ["jerk", "jerk", "speed"]).alarm


@pytest.mark.parametrize("steps", [[2], [0], [1, 3], [1, 2, 2], [1, 2, 1]])
def test_a_lost_or_repeated_step_alarms(steps):
    episode = tripwire().episode()
    *before, last = (episode.score(CALM, step=step) for step in steps)
    assert not any(reading.alarm for reading in before)
    assert last.alarm.startswith(f"gap: step {steps[-1]} came where step {len(steps)} was due")


def test_a_warning_comes_before_the_alarm():
    episode = tripwire().episode(CALIBRATED)
    readings = [episode.score(features) for features in (CALM, UNEASY, UNEASY)]
    assert [reading.warning for reading in readings] == [False, True, True]
    assert [bool(reading.alarm) for reading in readings] == [False, False, True]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"detector": "oracle"}, "Known detectors: blend"),
        ({"peaks": [np.inf] * 20}, "NaN or infinity"),
        ({"peaks": []}, "shape"),
        ({"output_bias": np.nan}, "NaN or infinity"),
        ({"feature_width": 5}, "shape"),
        ({"alpha": 0.01}, "needs 99 successful"),
        ({"scale": np.zeros(4)}, "positive"),
        ({"alpha": 2}, "between 0 and 1"),
        ({"centre": np.array([{}], dtype=object)}, "plain arrays"),
    ],
)
def test_a_model_that_could_not_be_trusted_does_not_load(path, change, cause):
    with np.load(path) as npz:
        arrays = dict(npz)
    np.savez(path, **{**arrays, **change})
    with pytest.raises(InputError, match=cause):
        load_model(path)


def test_a_damaged_file_is_refused_or_reads_the_same(path):
    whole, expected = path.read_bytes(), load_model(path).episode().score(FAILING)
    for at in range(0, len(whole), 11):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :])
        try:
            assert load_model(path).episode().score(FAILING) == expected
        except InputError as error:
            assert error.source == str(path)
    for length in (0, 10, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError):
            load_model(path)


def test_a_failed_write_leaves_the_old_model_and_nothing_else(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="No space"):
        save_model(tripwire(Inputs(9)), path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_scoring_needs_no_torch(path):
    code = (
        "import sys; sys.modules['torch'] = None\n"
        "from safety_gate.monitor.model import load_model\n"
        f"print(load_model(sys.argv[1]).episode().score({FAILING}).score)"
    )
    assert float(subprocess.check_output([sys.executable, "-c", code, path], timeout=60)) == 1

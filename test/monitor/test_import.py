import pickle

import numpy as np
import pytest

from safety_gate.cli.main import main
from safety_gate.monitor.pickles import read_record
from safety_gate.monitor.rollouts import load_rollouts

AXES = "pos", "x", "y", "z", "roll", "pitch", "yaw", "gripper"
HEADER = ",".join(f"action/d{axis}" for axis in AXES)


def dump(path, record, protocol=4):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pickle.dumps(record, protocol))


def run_import(tmp_path):
    return main(["monitor", "import", str(tmp_path / "in"), "-o", str(tmp_path / "out")])


def write_openvla(folder, name, hidden):
    record = {"hidden_states": hidden, "episode_success": np.bool_(name.endswith("1"))}
    dump(folder / f"{name}.pkl", record | {"eposide_idx": 0})
    rows = [f"9,0.3,0.4,0,0,0,0,{step % 2}" for step in range(len(hidden))]
    (folder / f"{name}.csv").write_text("\r\n".join([HEADER, *rows, ""]), encoding="utf-8-sig")


def write_openpi(folder, task, episode, times, call):
    record = {"episode_success": True, "model_infer_times": len(times), "replan_steps": 5}
    dump(folder / f"env_records/task{task}--ep{episode}--succ1.pkl", record)
    for count, time in enumerate(reversed(times)):
        name = f"step_{count}--a--note--task_{task}--ep_{episode}--t_{time}--meta.pkl"
        dump(folder / "policy_records" / name, {"prompt": "stack"} | call(time))


@pytest.mark.parametrize("stacked", [True, False])
def test_openvla_gives_its_last_token(tmp_path, stacked):
    torch = pytest.importorskip("torch")
    hidden = torch.arange(4 * 7 * 8).reshape(4, 7, 8).bfloat16()
    for name in "task0--ep0--succ1", "task0--ep1--succ0", "task10--ep0--succ1":
        write_openvla(tmp_path / "in", name, hidden if stacked else list(hidden))
    assert run_import(tmp_path) == 0
    rollouts = load_rollouts(tmp_path / "out")
    outcomes = [(rollout.task, rollout.success) for rollout in rollouts]
    assert outcomes == [("task_0", True), ("task_0", False), ("task_10", True)]
    assert np.array_equal(rollouts[0].features, hidden[:, -1].float().numpy())
    speed = rollouts[0].signals[:, rollouts[0].signal_names.index("eef_speed_3d")]
    assert speed == pytest.approx([0, 0.5, 0.5, 0.5])


@pytest.mark.parametrize(
    ("key", "shape", "samples"),
    [("pre_velocity", (2, 3, 4), ()), ("pre_logits", (5, 4), (1,)), ("dropped", (4,), (3,))],
)
def test_openpi_calls_are_joined_on_their_numbers(tmp_path, key, shape, samples):
    def call(time):
        hidden = np.full(shape, time, np.float32)
        hidden[0] += len(hidden)
        state = np.array([0, 0, time, 0, 0, 0, 0.04, -0.04])
        return {key: hidden, "actions": np.ones((*samples, 10, 7)), "observation/state": state}

    write_openpi(tmp_path / "in", 1, 2, [10, 95, 100], call)
    write_openpi(tmp_path / "in", 1, 10, [20], call)
    assert run_import(tmp_path) == 0
    first, second = load_rollouts(tmp_path / "out")
    assert first.signals[:, first.signal_names.index("eef_z")].tolist() == [10, 95, 100]
    assert first.features.tolist() == [[t + 1] * 4 * (key != "dropped") for t in (10, 95, 100)]
    assert len(second) == 1


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_arrays_read_as_they_were_written(tmp_path, protocol):
    table = np.arange(12).reshape(3, 4)
    record = {
        "c": table,
        "f": table.T,
        "big": table.astype(">f4"),
        "one": np.float64(2),
        "s": np.str_("π"),
    }
    dump(tmp_path / "record.pkl", record, protocol)
    for name, value in read_record(tmp_path / "record.pkl").items():
        assert np.array_equal(np.asarray(value), record[name])


def test_the_bfloat16_arrays_of_jax_need_no_library(tmp_path):
    """Written as 16-bit integers, with the type then renamed as ml_dtypes pickles it."""
    halves = (np.float32([1.5, -2, 96]).view(np.uint32) >> 16).astype(np.uint16)
    data = pickle.dumps({"x": halves}, 3).replace(b"X\2\0\0\0u2", b"cml_dtypes\nbfloat16\n")
    (tmp_path / "record.pkl").write_bytes(data)
    assert np.asarray(read_record(tmp_path / "record.pkl")["x"]).tolist() == [1.5, -2, 96]


class Calls:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize("inside_a_tensor", [False, True])
def test_a_pickle_runs_no_code(tmp_path, capsys, inside_a_tensor):
    payload = Calls(open, str(tmp_path / "ran"), "w")
    if inside_a_tensor:
        payload = Calls(
            pytest.importorskip("torch").storage._load_from_bytes, pickle.dumps(payload)
        )
    write_openvla(tmp_path / "in", "task0--ep0--succ1", [payload])
    assert run_import(tmp_path) == 2
    assert "only arrays are allowed" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("suffix", "change", "cause"),
    [
        (".pkl", lambda old: old[:50], "cannot be read"),
        (".pkl", lambda old: old.replace(b"hidden_states", b"hidden_statez"), "no 'hidden_states'"),
        (".pkl", lambda _: pickle.dumps({"episode_success": False}), "contradicts its name"),
        (".csv", lambda old: old.replace(b"action/dx", b"dx"), "no 'action/dx'"),
        (".csv", lambda old: old.replace(b"0.3", b"nan"), "NaN"),
        (".csv", lambda old: old[:-8], "NaN"),
        (".csv", lambda old: old.rsplit(b"9,", 1)[0], "3 steps of features, 2 of actions"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(tmp_path, capsys, suffix, change, cause):
    for task in range(2):
        write_openvla(tmp_path / "in", f"task{task}--ep0--succ1", np.ones((3, 7, 2)))
    path = tmp_path / f"in/task1--ep0--succ1{suffix}"
    path.write_bytes(change(path.read_bytes()))
    assert run_import(tmp_path) == 2
    error = capsys.readouterr().err
    assert cause in error
    assert path.stem in error
    assert list((tmp_path / "out").iterdir()) == []


def test_a_lost_call_is_refused_and_earlier_rollouts_are_never_replaced(tmp_path, capsys):
    write_openpi(tmp_path / "in", 0, 0, [10, 15], lambda _: {"actions": np.ones((10, 7))})
    assert run_import(tmp_path) == 0
    assert run_import(tmp_path) == 2
    assert "exists already" in capsys.readouterr().err
    (tmp_path / "out/task_0.npz").unlink()
    next((tmp_path / "in/policy_records").iterdir()).unlink()
    assert run_import(tmp_path) == 2
    assert "made 2 calls, but policy_records/ has 1" in capsys.readouterr().err

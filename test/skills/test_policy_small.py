"""The small learned policy in MuJoCo, without ROS: as it is shipped, and as it is made."""

import numpy as np
import pytest

from safety_gate.cli.main import main
from safety_gate.monitor.model import load_model
from safety_gate.monitor.rollouts import load_rollouts
from safety_gate.nodes.policy_bench import KITCHEN, kitchen_bench
from safety_gate.sim.imitation import TASKS, demonstrate, teach
from safety_gate.sim.imitation_episodes import Setup
from safety_gate.skills.commands import SkillError
from safety_gate.skills.policy.interface import Observation
from safety_gate.skills.policy.small import SmallPolicy, inputs_of

CUP, CLOTH = ("cup", "tray"), ("cloth", "tray")


@pytest.fixture(scope="module")
def policy():
    return SmallPolicy.load(KITCHEN / "policy.npz")


@pytest.fixture(scope="module")
def detector():
    return load_model(KITCHEN / "policy_detector.npz")


@pytest.mark.parametrize("move", [CUP, CLOTH])
def test_it_does_each_of_its_tasks_and_the_monitor_lets_it(policy, detector, move):
    result = kitchen_bench().play(policy, Setup(0, move, "none", (0.52, -0.05), None), detector)
    assert (result.success, result.alarm) == (True, "")
    assert detector.levels(result.task).calibrated


@pytest.mark.parametrize(
    "setup",
    [
        Setup(0, CLOTH, "blocked", (0.59, 0.08), None),
        Setup(0, CUP, "slippery", (0.55, -0.1), None, friction=0.004),
    ],
    ids=lambda setup: setup.trouble,
)
def test_it_really_fails_and_the_monitor_stops_it_in_half_the_time(policy, detector, setup):
    bench = kitchen_bench()
    unwatched, watched = bench.play(policy, setup), bench.play(policy, setup, detector)
    assert not unwatched.success
    assert watched.alarm.startswith("failure detected")
    assert watched.seconds < unwatched.seconds / 2


def test_a_task_that_it_never_learnt_is_named(policy):
    seen = Observation(("move-onto", "knife", "tray"), "", 0, *np.zeros((3, 3)), 1)
    with pytest.raises(SkillError, match="only these moves: cup to tray, cloth to tray"):
        policy(seen)


def test_training_imitates_the_teacher_on_states_that_it_never_saw(tmp_path):
    pytest.importorskip("torch")
    path = tmp_path / "policy.npz"
    assert main(["policy", "train", "-o", str(path), "--demonstrations=4", "--steps=400"]) == 0
    states = demonstrate(kitchen_bench(), [1000])
    *hidden, (weight, bias) = SmallPolicy.load(path).layers
    values = inputs_of(states, len(TASKS))
    for layer in hidden:
        values = np.maximum(values @ layer[0].T + layer[1], 0)
    taught = teach(states).reshape(len(states), -1)
    error = np.abs(values @ weight.T + bias - taught).mean()
    assert error < np.abs(taught - taught.mean(axis=0)).mean() / 2


def test_recorded_episodes_fit_the_detector_and_replace_nothing(tmp_path, detector, capsys):
    record = ["policy", "record", "-o", str(tmp_path), "--episodes=1"]
    assert main(record) == 0
    (rollout,) = load_rollouts(tmp_path)
    assert np.isfinite(detector.curve(rollout)).all()
    (file,) = tmp_path.iterdir()
    before = file.read_bytes()
    assert main(record) == main(["policy", "train", "-o", str(file)]) == 2
    assert file.read_bytes() == before
    assert "is not a small policy" in capsys.readouterr().err

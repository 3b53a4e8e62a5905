"""Choosing a simulator, and cells other than the kitchen."""

import sys
from contextlib import closing

import numpy as np
import pytest
from support.kitchen_cell import LAYOUT, ROBOT
from support.simulators import BOTH

from safety_gate.motion.robot import load_robot
from safety_gate.motion.spline import Trajectory
from safety_gate.pddl.errors import InputError
from safety_gate.sim import engines
from safety_gate.sim.cell import Cell
from safety_gate.sim.controllers import ArmOutcome, Tolerances
from safety_gate.sim.gazebo_install import PREFIX, find_gazebo
from safety_gate.sim.layout import Layout
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

UR5 = load_robot(CONFIG / "robots/ur5.yaml", load_yaml)
TABLE = load_yaml(CONFIG / "ur5/scene.yaml", Layout)


def follow(cell, target):
    outcomes, tight = [], dict.fromkeys(UR5.joints, (0.02, 0.0))
    trajectory = Trajectory(UR5.joints, np.array([1.5]), np.array([target]), np.zeros((1, 6)))
    cell.arm.follow(trajectory, outcomes.append, Tolerances(tight, tight, 0.5))
    while not outcomes:
        cell.tick()
    return outcomes[0]


@pytest.mark.parametrize("simulator", BOTH)
def test_a_ur5_without_a_gripper_tracks_a_path_and_is_stopped_by_its_table(simulator):
    with closing(engines.start(simulator, TABLE, UR5, view=False)) as physics:
        cell = Cell(TABLE, UR5, physics)
        target = np.add(UR5.home, [1.0, -0.2, -0.3, 0.4, 0.5, -0.6])
        assert follow(cell, target) is ArmOutcome.SUCCESSFUL
        assert cell.joints.positions == pytest.approx(target, abs=2e-3)
        assert list(cell.sensors.scene()) == ["table"]
        below = [0.0, -0.3, *UR5.home[2:]]
        assert follow(cell, below) is ArmOutcome.PATH_TOLERANCE_VIOLATED


@pytest.mark.parametrize("simulator", BOTH)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"urdf": "topic://robot_description"}, "files, not topics"),
        ({"gripper": ROBOT.gripper.model_copy(update={"joints": ()})}, "only sliding fingers"),
    ],
)
def test_a_profile_that_cannot_be_simulated_names_the_cause(simulator, change, message):
    with pytest.raises(InputError, match=message):
        engines.start(simulator, LAYOUT, ROBOT.model_copy(update=change), view=False)


def test_a_window_needs_a_display(monkeypatch):
    monkeypatch.setenv("DISPLAY", "")
    monkeypatch.setenv("WAYLAND_DISPLAY", "")
    with pytest.raises(InputError, match="no display"):
        engines.require("mujoco", view=True)


@pytest.mark.parametrize("named", [True, False])
def test_a_missing_gazebo_says_how_to_get_it(tmp_path, monkeypatch, named):
    monkeypatch.setenv(PREFIX, str(tmp_path) if named else "")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setitem(sys.modules, "gz", None)
    with pytest.raises(InputError, match="make gazebo"):
        engines.require("gazebo", view=False)


def test_each_gazebo_gets_loopback_and_a_partition_whatever_the_shell_says(tmp_path, monkeypatch):
    (tmp_path / "lib/python3/dist-packages/gz").mkdir(parents=True)
    (tmp_path / "lib/python3/dist-packages/gz/sim8.so").touch()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").touch()
    monkeypatch.setenv(PREFIX, str(tmp_path))
    for name in ("GZ_IP", "GZ_PARTITION", "GZ_RELAY", "LD_LIBRARY_PATH"):
        monkeypatch.setenv(name, "theirs")
    first, second = find_gazebo().environment, find_gazebo().environment
    assert "theirs" not in first.values()
    assert first["GZ_IP"] == "127.0.0.1"
    assert first["GZ_PARTITION"] != second["GZ_PARTITION"]

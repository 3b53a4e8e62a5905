"""`safety-gate init` writes a cell that works, and never over anything."""

import numpy as np
import pytest

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.cli.main import main
from safety_gate.motion.ruling import Circumstances
from safety_gate.motion.workspace import Workspace
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

PROFILES = sorted(path.stem for path in (CONFIG / "robots").glob("*.yaml"))


def init(folder, robot):
    assert main(["init", str(folder), "--robot", robot]) == 0
    return load_cell_file(folder / "cell.yaml")


@pytest.mark.parametrize("robot", PROFILES)
def test_every_profile_gives_a_cell_whose_example_moves_need_an_approval(tmp_path, robot):
    cell = init(tmp_path / "new" / "cell", robot)
    verdict = load_reviewer(cell).verifier.verify("(move left) (move home)")
    assert (verdict.decision, verdict.feasible) == ("escalate", True)
    assert load_yaml(cell.workspace, Workspace).bounds(("move", "left")).speed == 0.1
    assert (tmp_path / "new/cell/scene.yaml").exists() is not bool(cell.load_robot().topics)


@pytest.mark.parametrize("name", ["panda", "ur5"])
def test_the_example_poses_pass_the_motion_check(tmp_path, name):
    check = pytest.importorskip("safety_gate.motion.check")
    from safety_gate.skills.poses import Poses

    cell = init(tmp_path, name)
    robot = cell.load_robot()
    poses = Poses(tmp_path / "poses.yaml", robot, {"move": 1})
    checker = check.MotionCheck(robot, load_yaml(cell.workspace, Workspace))
    start = np.array(robot.home)
    for step in [("move", "left"), ("move", "right"), ("move", "home")]:
        [pose] = poses.commands(step)
        ruling = checker.trajectory(poses.move(start, pose), start, Circumstances(step))
        assert ruling.passed, ruling.reason
        assert ruling.path_times[-1] < cell.actions["move"].time_limit
        start = pose


@pytest.mark.parametrize("name", ["no", "1.5", "a: b # c", "$home", "Zelle ü"])
def test_the_folders_name_stays_text(tmp_path, name):
    assert init(tmp_path / name, "UR").name == name


@pytest.mark.parametrize("dangling", [False, True])
def test_one_file_in_the_way_stops_all_writing(tmp_path, capsys, dangling):
    mine = tmp_path / "rules.yaml"
    mine.symlink_to(tmp_path / "elsewhere") if dangling else mine.write_text("mine")
    assert main(["init", str(tmp_path), "--robot", "ur5"]) == 2
    assert "rules.yaml, so nothing was written" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [mine]
    assert dangling or mine.read_text() == "mine"


def test_a_file_is_no_folder(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["init", str(tmp_path / "file"), "--robot", "ur5"]) == 2
    assert "cannot write here" in capsys.readouterr().err

"""The poses file, and the commands and trajectories that it gives."""

import re
from pathlib import Path

import numpy as np
import pytest
from support.kitchen_cell import extrema_of

from safety_gate.motion.robot import load_robot
from safety_gate.motion.spline import Spline
from safety_gate.pddl.errors import InputError
from safety_gate.skills.commands import Grip, SkillError
from safety_gate.skills.poses import Pause, Poses
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

PANDA = load_robot(CONFIG / "robots/panda.yaml", load_yaml)
MANUAL = (Path(__file__).parents[2] / "docs/skills.md").read_text()
FILE = re.search(r"```yaml\n(version: 1\npace.*?)```", MANUAL, re.S)[1]


@pytest.fixture
def load(tmp_path):
    def poses(text=FILE, robot=PANDA):
        (tmp_path / "poses.yaml").write_text(text, newline="")
        return Poses(tmp_path / "poses.yaml", robot, {"pick": 1, "park": 0})

    return poses


@pytest.mark.parametrize(
    "text", [FILE, "\ufeff" + FILE.replace("\n", "\r\n").replace("cup", "Cup")]
)
def test_a_step_becomes_poses_grips_and_pauses(load, text):
    opening, above, cup, closing, pause, up = load(text).commands(("pick", "cup"))
    assert (opening, closing, pause) == (Grip(0.08, 40.0), Grip(0.0, 40.0), Pause(0.3))
    assert (above[1], cup[1], up[1]) == (0.419, 0.592, 0.419)


@pytest.mark.parametrize("thing", ["knife", "open"])
def test_an_object_without_a_pose_fails_before_any_command(load, thing):
    with pytest.raises(SkillError, match=f'no pose "{thing}'):
        load().commands(("pick", thing))


@pytest.mark.parametrize("distance", [0.0, 0.01, 1.0, 5.0])
def test_a_move_ends_at_rest_within_its_share_of_the_limits(load, distance):
    start = np.array(PANDA.home)
    pose = start + np.eye(7)[0] * distance
    move = load().move(start, pose)
    assert move.defect(PANDA.joints) is None
    fastest, limit = extrema_of(Spline(move, start)).fastest[0], PANDA.limits()["panda_joint1"]
    assert fastest <= 0.5 * limit.velocity * 1.001
    assert distance < 1 or fastest > 0.45 * limit.velocity
    assert move.positions[-1] == pytest.approx(pose)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.9, 0.785]", "1.9]", r":4: .home. needs one position for each of panda_joint1"),
        ("1.9, 0.785]", "1.9, 45]", r":4: .*panda_joint7 at 45, .*radians"),
        ("[home]", "[hoem]", r':9: "hoem" is not .*Did you mean "home"'),
        ("wait 0.3", "wait a bit", r':8: "wait a bit" is not'),
        ("?x, close", "?y, close", r"has no variable \?y"),
        ("(park)", "(park ?x)", r"needs 0 variable"),
        ("(park)", "(rest)", r'gives "park" to this skill'),
        ("(park)", "(pick ?y)", r'"pick" is given twice'),
        ("  cup:", "  open:", r'cannot be called "open"'),
        ("  cup:", "  Home:", r"differ only in their case"),
    ],
)
def test_a_mistake_is_named_at_load(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(FILE.replace(old, new))


def test_a_grip_needs_a_gripper(load):
    with pytest.raises(InputError, match="needs a gripper"):
        load(robot=PANDA.model_copy(update={"gripper": None}))

"""The robot's profile and the cell's layout, as users write them."""

import math

import pytest
from support.kitchen_cell import Kitchen

from safety_gate.motion.robot import JointLimit, load_robot
from safety_gate.pddl.errors import InputError
from safety_gate.sim.layout import Layout
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

URDF = """<robot name="r"><link name="tip"/><link name="base"/>
<joint name="a" type="continuous"><child link="tip"/><limit velocity="2"/></joint>
<joint name="b" type="revolute"><limit lower="1" upper="-1" velocity="2"/></joint></robot>"""
PROFILE = """version: 1
urdf: r.urdf
joints: [a]
home: [0]
tool_frame: tip
arm_action: arm
gripper_action: hand
gripper: {open: 1, closed: 0, max_effort: 1}
"""


def load(folder, profile):
    (folder / "r.urdf").write_text(URDF)
    (folder / "r.yaml").write_text(profile)
    return load_robot(folder / "r.yaml", load_yaml)


def test_a_profile_finds_its_urdf_beside_it_or_in_a_package(tmp_path, monkeypatch):
    package = tmp_path / "share/arms"
    package.mkdir(parents=True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    for profile in (PROFILE, PROFILE.replace("r.urdf", "package://arms/r.urdf")):
        robot = load(package, profile)
        assert robot.limits() == {"a": JointLimit(-math.inf, math.inf, 2.0)}
        assert robot.root_link() == "base"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("r.urdf", "package://absent/r.urdf", "Install that package"),
        ("r.urdf", "r.yaml", "not valid XML"),
        ("[a]", "[c]", 'no joint "c"'),
        ("[a]", "[b]", "lower below upper"),
        ("[0]", "[0, 0]", "2 positions for 1 joints"),
    ],
)
def test_a_wrong_profile_names_the_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, PROFILE.replace(old, new)).limits()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  cup:", "  tray:", '"tray" is taken'),
        ("burners:\n  hotplate", "burners:\n  oven", "not among the surfaces"),
        ("cylinder: [0.06, 0.07], ", "", "either a box or a cylinder"),
        ("radius: 1.6", "radius: 0.5", "inside the zone"),
    ],
)
def test_a_wrong_layout_names_the_cause(tmp_path, old, new, message):
    path = tmp_path / "scene.yaml"
    path.write_text((CONFIG / "kitchen/scene.yaml").read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_yaml(path, Layout)


def test_the_cell_starts_as_the_kitchen_problem_says():
    problem = (CONFIG / "kitchen/problem.pddl").read_text()
    facts = Kitchen().facts
    assert len(facts) == 1 + problem.count("(on-top")
    assert all(f"({' '.join(atom)})" in problem for atom in facts)

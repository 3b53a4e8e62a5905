"""Other arms, from their descriptions alone, and the bounds that the check's proof rests on."""

import math
from itertools import product

import numpy as np
import pinocchio
import pytest
from support.motions import box, move

from safety_gate.motion.arm import load_arm
from safety_gate.motion.check import MotionCheck
from safety_gate.motion.kinematics import Kinematics
from safety_gate.motion.robot import load_robot
from safety_gate.motion.ruling import Circumstances
from safety_gate.motion.solids import CORNERS, ball, cuboid, hull
from safety_gate.motion.spline import Spline, Trajectory, exact_range, outer_range
from safety_gate.motion.sweep import Path
from safety_gate.motion.workspace import Workspace
from safety_gate.pddl.errors import InputError
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

# A turntable, a sliding boom and a wrist, with a finger that follows a drive.
XACRO = """<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">
<xacro:arg name="height" default="9"/>
<xacro:macro name="piece" params="name parent type axis xyz *shape *extra">
  <link name="${name}"><collision><origin xyz="0.05 0 0"/>
    <geometry><xacro:insert_block name="shape"/></geometry></collision></link>
  <joint name="${name}_joint" type="${type}">
    <parent link="${parent}"/><child link="${name}"/><axis xyz="${axis}"/><origin xyz="${xyz}"/>
    <limit lower="-0.1" upper="0.8" velocity="2" effort="1"/><xacro:insert_block name="extra"/>
  </joint>
</xacro:macro>
<xacro:if value="${'$(arg tall)' == 'true'}"><link name="base"/></xacro:if>
<xacro:piece name="table" parent="base" type="continuous" axis="0 0 1" xyz="0 0 $(arg height)">
  <cylinder radius="0.05" length="0.1"/><dynamics damping="0"/></xacro:piece>
<xacro:piece name="boom" parent="table" type="prismatic" axis="1 0 0" xyz="0.3 0 0">
  <box size="0.1 0.04 0.04"/><dynamics damping="0"/></xacro:piece>
<xacro:piece name="wrist" parent="boom" type="revolute" axis="0 0.6 0.8" xyz="0.2 0 0">
  <sphere radius="0.03"/><dynamics damping="0"/></xacro:piece>
<xacro:piece name="drive" parent="wrist" type="revolute" axis="0 0 1" xyz="0.1 0 0">
  <box size="0.1 0.01 0.01"/><dynamics damping="0"/></xacro:piece>
<xacro:piece name="finger" parent="drive" type="revolute" axis="0 0 1" xyz="0.1 0 0">
  <box size="0.1 0.02 0.02"/><mimic joint="drive_joint" multiplier="-1"/></xacro:piece>
</robot>"""
PROFILE = """version: 1
urdf: r.urdf.xacro
xacro_arguments: {height: 0.5, tall: true}
joints: [wrist_joint, table_joint, boom_joint]
home: [0, 0, 0]
tool_frame: wrist
arm_action: follow_joint_trajectory
"""
NOW = Circumstances()


def shipped(name):
    return load_robot(CONFIG / f"robots/{name}.yaml", load_yaml)


def crane(folder, old="", new=""):
    (folder / "r.urdf.xacro").write_text(XACRO.replace(old, new) if old else XACRO)
    (folder / "r.yaml").write_text(PROFILE.replace(old, new) if old else PROFILE)
    return load_robot(folder / "r.yaml", load_yaml)


@pytest.fixture(params=["panda", "ur5", "crane"])
def robot(request, tmp_path):
    return crane(tmp_path) if request.param == "crane" else shipped(request.param)


def test_no_point_moves_further_or_faster_than_its_bounds(robot):
    (body, _), chance = load_arm(robot), np.random.default_rng(0)
    home = np.array(robot.home)
    for order in (1, 3, 5):
        states = chance.uniform(-1, 1, (3, 3, len(home))) * [[[0.35]], [[1.0]], [[3.0]]]
        states[0] += home + 0.35
        trajectory = Trajectory(robot.joints, np.array([0.5, 1.5, 2]), *states[: order // 2 + 1])
        spline = Spline(trajectory, home)
        path = Path(spline, home, body, 0.005)
        top, fastest = path.top_speed(0.0), 0.0
        for sweep in path.sweeps:
            ends = path.time(sweep.places)
            shares = np.linspace(0, 1, 9)
            times = ends[:-1, None] + np.diff(ends)[:, None] * shares
            poses = body.chain.poses(spline.sample(times.ravel())[0])
            for part in (part for part in body.parts if part.frame):
                points = (poses[part.frame, :, :3] @ part.solid.points).reshape(*times.shape, 3, -1)
                chords = points[:, :1] + shares[:, None, None] * (points[:, -1:] - points[:, :1])
                steps = np.linalg.norm(np.diff(points, axis=1), axis=2)
                assert (steps.sum(axis=1).max(axis=1) <= sweep.travel + 1e-12).all()
                assert (np.linalg.norm(points - chords, axis=2).max(axis=(1, 2)) <= sweep.sag).all()
                fastest = max(fastest, (steps.max(axis=2) / np.diff(times)).max())
        assert fastest <= top < 1.25 * fastest


def test_frames_agree_with_pinocchio(robot):
    chain, reference = load_arm(robot)[0].chain, Kinematics(robot)
    postures = np.random.default_rng(0).uniform(-3, 3, (20, len(robot.joints)))
    for posture, pose in zip(postures, chain.poses(postures)[-1] @ chain.tool, strict=True):
        position, rotation = reference.pose(posture)
        assert pose == pytest.approx(pinocchio.SE3(rotation, position).homogeneous)


@pytest.mark.parametrize("degree", range(6))
def test_the_outer_range_encloses_the_exact_one(degree):
    polynomials = np.random.default_rng(degree).normal(size=(degree + 1, 200, 3))
    spare = (outer_range(polynomials) - exact_range(polynomials)) * [[[-1]], [[1]]]
    assert -1e-12 <= spare.min() <= spare.max() < 0.1


def test_a_balls_points_enclose_it_closely():
    directions = np.random.default_rng(0).normal(size=(2000, 3))
    reach = (ball(2.0) @ directions.T).max(axis=0) / np.linalg.norm(directions, axis=1)
    assert 2.0 <= reach.min() <= reach.max() < 2.03


def test_solids_that_just_touch_are_not_taken_to_overlap():
    chance = np.random.default_rng(0)
    links = [part.solid for part in load_arm(shipped("panda"))[0].parts]
    for solid, size, gap in product(
        [*links, hull(CORNERS * 0.05)], (0.05, 2, 20), (0, 1e-9, -1e-9)
    ):
        for side in (*np.eye(3), *-np.eye(3)):
            pose = np.eye(4)
            if chance.random() < 0.5:
                pose[:3, :3] = pinocchio.exp3(chance.normal(size=3))
            points = (pose[:3] @ solid.points).T
            wall = box(points[(points @ side).argmax()] + side * (gap + size / 2), [size] * 3)
            assert cuboid(wall).distance(solid, pose) == pytest.approx(0, abs=2e-5)


def test_a_ur5_is_checked_with_no_code_of_its_own():
    robot = shipped("ur5")
    home, table = np.array(robot.home), {"box": [2, 2, 0.1], "centre": [0, 0, -0.05]}
    workspace = Workspace(version=1, obstacles={"table": table | {"ignores": "shoulder_link"}})
    check = MotionCheck(robot, workspace)

    def ruling(joint, by):
        return check.trajectory(move(home + by * np.eye(6)[joint], 30, 3, robot.joints), home, NOW)

    assert (ruling(0, 1.0).passed, ruling(0, 1.0).slowed) == (True, None)
    assert "the obstacle table" in ruling(1, 1.5).reason
    assert check.gripper(0.0, 1.0, home, NOW).reason == "this robot has no gripper"
    with pytest.raises(InputError, match='Did you mean "shoulder_link"'):
        MotionCheck(robot, Workspace(version=1, zones={"a": table | {"ignores": ["shoulder"]}}))


def test_an_srdf_may_exempt_a_link_from_all_but_some_pairs(tmp_path):
    (tmp_path / "r.srdf").write_text(
        '<robot><disable_default_collisions link="finger"/>'
        '<enable_collisions link1="table" link2="finger"/>'
        '<disable_collisions link1="drive" link2="table"/></robot>'
    )
    body, pairs = load_arm(crane(tmp_path, "home:", "srdf: r.srdf\nhome:"))
    names = {(body.parts[inner].name, body.parts[outer].name) for inner, outer in pairs}
    assert {("table", "finger"), ("boom", "drive")} <= names
    assert not {("boom", "finger"), ("table", "drive")} & names


def test_a_link_may_share_its_joints_name(tmp_path):
    robot = crane(tmp_path, "_joint", "")
    assert (
        MotionCheck(robot, Workspace(version=1))
        .trajectory(move([0.1, 0.1, 0.1], 9, 3, robot.joints), np.zeros(3), NOW)
        .passed
    )


def test_a_finger_counts_wherever_it_could_be(tmp_path):
    robot = crane(tmp_path)
    # Where the fingertip passes with the drive at the end of its range, once the boom is out.
    tip = [0.6 + 0.1 * math.cos(0.8) + 0.1 + 0.3, 0.1 * math.sin(0.8), 0.5]
    zones = {"a": {"sphere": 0.002, "centre": tip}}
    check = MotionCheck(robot, Workspace(version=1, margin=0.002, zones=zones))

    def ruling(*goal):
        return check.trajectory(move(goal, 9, 3, robot.joints), np.zeros(3), NOW)

    assert ruling(0, 0, 0.25).passed
    assert ruling(0, 0, 0.31).reason.startswith("finger would")
    assert "more than half a turn" in ruling(0, 3.2, 0).reason


def test_a_wrapping_joint_takes_the_short_way_round(tmp_path):
    robot = crane(tmp_path, "home:", "wrapping: [table_joint]\nhome:")
    measured, across = np.array([0, 3.0, 0]), move([0, -3.0, 0], 9, 3, robot.joints)

    def ruling(x):
        zones = {"a": {"sphere": 0.01, "centre": [x, 0, 0.5]}}
        workspace = Workspace(version=1, margin=0.002, zones=zones)
        return MotionCheck(robot, workspace).trajectory(across, measured, NOW)

    assert ruling(0.55).path[[0, -1], 1] == pytest.approx([3.0, math.tau - 3.0])
    assert not ruling(-0.35).passed
    assert robot.unwrapped([3.0, -3.1, 7.0], [-3.0, 3.1, 0.0]) == pytest.approx(
        [3.0, math.tau - 3.1, 7.0]
    )


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("tool_frame: wrist", "tool_frame: wrists", 'Did you mean "wrist"'),
        ("tool_frame: wrist", "tool_frame: finger", "exactly the joints"),
        ("home:", "wrapping: [boom_joint]\nhome:", "boom_joint is not continuous"),
        ("home: [0,", "home: [45,", "puts wrist_joint at 45, outside its range"),
        ("r.urdf.xacro", "absent.urdf", "cannot read"),
        ("r.urdf.xacro", "topic://robot_description", "nothing has arrived"),
        ("${type}", "${1/0}", "xacro cannot expand"),
        ('<sphere radius="0.03"/>', '<mesh filename="absent.stl"/>', "cannot find"),
        ('<sphere radius="0.03"/>', '<mesh filename="r.yaml"/>', "cannot build"),
        ('radius="0.03"', 'radius="x"', '"wrist" has no valid <collision>'),
        ("collision>", "visual>", "no valid <collision>"),
        ('joint="drive_joint"', 'joint="absent"', "cannot tell where"),
    ],
)
def test_a_description_that_cannot_be_checked_says_why(tmp_path, old, new, reason):
    robot = crane(tmp_path, old, new)
    with pytest.raises(InputError, match=reason):
        MotionCheck(robot, Workspace(version=1))


@pytest.mark.parametrize(
    ("name", "topic", "half_open"),
    [
        ("panda", "arm_controller/joint_trajectory", 0.04),
        ("fr3", "fr3_arm_controller/joint_trajectory", 0.04),
        ("kinova_gen3", "joint_trajectory_controller/joint_trajectory", 0.0425),
        ("ur", "scaled_joint_trajectory_controller/joint_trajectory", None),
    ],
)
def test_a_profile_loads_without_its_urdf(name, topic, half_open):
    robot = shipped(name)
    gripper = robot.gripper
    assert robot.command_topic == topic
    assert len(robot.actions) == (2 if half_open else 1)
    assert (gripper and gripper.gap((gripper.open + gripper.closed) / 2)) == pytest.approx(
        half_open
    )

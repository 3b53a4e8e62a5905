"""The simulated controllers, driving the simulated arm."""

import numpy as np
import pytest
from support.kitchen_cell import LIMITS, ROBOT, Kitchen

from safety_gate.motion.spline import Trajectory
from safety_gate.sim.controllers import ArmOutcome, GripperOutcome, Tolerances

FIRST = ROBOT.joints[0]


@pytest.fixture
def kitchen():
    return Kitchen()


def swing(angles, times, **arrays):
    positions = np.array([[angle, *ROBOT.home[1:]] for angle in angles])
    return Trajectory(ROBOT.joints, np.array(times, dtype=float), positions, **arrays)


def follow(kitchen, trajectory, start=0.0, **tolerances):
    outcomes = []
    kitchen.cell.arm.follow(trajectory, outcomes.append, Tolerances(**tolerances), start)
    return outcomes


def angle(kitchen):
    return kitchen.cell.joints.positions[0]


@pytest.mark.parametrize(
    ("trajectory", "reason"),
    [
        (swing([], []), "no points"),
        (Trajectory(ROBOT.joints[:6], np.ones(1), np.zeros((1, 6))), "name each"),
        (Trajectory((*ROBOT.joints[:6], "elbow"), np.ones(1), np.zeros((1, 7))), "name each"),
        (swing([0, 1], [1, 1]), "strictly increase"),
        (swing([0], [1], velocities=np.zeros((1, 6))), "one value"),
        (swing([0], [1], velocities=np.ones((1, 7))), "must be zero"),
    ],
)
def test_a_malformed_trajectory_is_rejected(kitchen, trajectory, reason):
    assert reason in kitchen.cell.arm.refusal(trajectory)


def test_a_stamp_is_the_start_time(kitchen):
    kitchen.run(2)
    now, there = kitchen.cell.time, swing([0.0, 0.4], [0, 1])
    assert "past" in kitchen.cell.arm.refusal(there, now - 1.5)
    outcomes = follow(kitchen, there, now + 1)
    kitchen.run(1)
    assert angle(kitchen) == pytest.approx(0.0, abs=0.01)
    kitchen.run(1.3)
    assert outcomes == [ArmOutcome.SUCCESSFUL]
    outcomes = follow(kitchen, swing([0.4, 0.4, 0.0], [0, 1, 2]), kitchen.cell.time - 1)
    kitchen.run(0.5)
    assert angle(kitchen) == pytest.approx(0.2, abs=0.02)


def test_a_cancel_holds_the_measured_position(kitchen):
    outcomes = follow(kitchen, swing([2.0], [1]))
    kitchen.run(0.5)
    measured = angle(kitchen)
    kitchen.cell.arm.cancel()
    kitchen.run(1)
    assert angle(kitchen) == pytest.approx(measured, abs=1e-4)
    assert measured == pytest.approx(1.0, abs=0.05)
    assert outcomes == []


def test_speed_scaling_stretches_time_and_keeps_the_path_and_its_tolerances(kitchen):
    kitchen.cell.arm.scaling = 0.1
    limits = {FIRST: (0.01, 0)}
    outcomes = follow(kitchen, swing([0.5], [1]), path=limits, goal=limits, goal_time=0.3)
    kitchen.run(5)
    assert (angle(kitchen), outcomes) == (pytest.approx(0.25, abs=0.002), [])
    assert kitchen.cell.joints.velocities[0] == pytest.approx(0.05, abs=0.002)
    kitchen.run(5.5)
    assert outcomes == [ArmOutcome.SUCCESSFUL]


def test_a_new_goal_ends_the_old_one_and_a_topic_command_does_not(kitchen):
    old, new = follow(kitchen, swing([1.0], [9])), follow(kitchen, swing([-1.0], [9]))
    kitchen.cell.arm.command(swing([0.3], [0.5]).ordered(ROBOT.joints[::-1]))
    assert (old, new) == ([ArmOutcome.PREEMPTED], [])
    kitchen.run(1)
    assert new == [ArmOutcome.SUCCESSFUL]
    assert angle(kitchen) == pytest.approx(0.3, abs=1e-4)


@pytest.mark.parametrize(
    ("tolerances", "outcomes"),
    [
        ({}, [ArmOutcome.SUCCESSFUL]),
        ({"path": {FIRST: (0.05, 0)}}, [ArmOutcome.PATH_TOLERANCE_VIOLATED]),
        ({"path": {FIRST: (-1, -1)}}, [ArmOutcome.SUCCESSFUL]),
        ({"goal": {FIRST: (0.01, 0)}}, []),
        ({"goal": {FIRST: (0.01, 0)}, "goal_time": 0.2}, [ArmOutcome.GOAL_TOLERANCE_VIOLATED]),
    ],
)
def test_tolerances_decide_how_a_goal_past_a_joint_limit_ends(kitchen, tolerances, outcomes):
    seen = follow(kitchen, swing([3.2], [2]), **tolerances)
    kitchen.run(3)
    assert seen == outcomes
    assert angle(kitchen) == pytest.approx(LIMITS[FIRST].upper, abs=0.01)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_no_number_is_accepted_and_moves_nothing(kitchen, value):
    trajectory = swing([value], [0.2])
    assert kitchen.cell.arm.refusal(trajectory) is None
    follow(kitchen, trajectory)
    kitchen.cell.gripper.move(value, value, lambda _outcome: None)
    kitchen.run(0.5)
    assert kitchen.cell.joints.positions == pytest.approx([*ROBOT.home, 0.04, 0.04], abs=1e-3)


def test_the_gripper_stalls_on_a_thing_and_keeps_squeezing(kitchen):
    assert kitchen.perform("pick cup")
    outcomes = []
    kitchen.cell.gripper.move(0.0, 20.0, outcomes.append)
    kitchen.run(2)
    assert outcomes == [GripperOutcome(stalled=True)]
    assert kitchen.cell.gripper.gap == pytest.approx(0.06, abs=0.002)
    assert kitchen.cell.joints.efforts[-2:] == pytest.approx([-20, -20])
    assert ("holding", "cup") in kitchen.facts


def test_a_thing_in_a_slack_grip_just_above_a_surface_counts_as_on_it(kitchen):
    assert kitchen.perform("pick cloth")
    for command in kitchen.skills.perform("place", ["cloth", "hotplate"]):
        if isinstance(command, Trajectory):
            follow(kitchen, command)
            kitchen.run(command.times[-1] + 0.2)
            break
        kitchen.run(0.2)
    kitchen.cell.gripper.move(0.0, 2.0, lambda _outcome: None)
    kitchen.run(0.5)
    assert "cloth" not in kitchen.cell.physics.contacts().supports
    assert ("on-top", "cloth", "hotplate") in kitchen.facts


def test_a_thing_that_is_let_go_falls(kitchen):
    assert kitchen.perform("pick cloth")
    outcomes = []
    kitchen.cell.gripper.move(ROBOT.gripper.open, 0.0, outcomes.append)
    kitchen.run(1)
    assert outcomes == [GripperOutcome(reached_goal=True)]
    assert {("on-top", "cloth", "hotplate"), ("hand-empty",)} <= kitchen.facts

"""Trajectories of a Panda, which mostly swings about its base with the tool 0.46 m out."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.kitchen_cell import ROBOT, extrema_of
from support.motions import HOME, box, move

from safety_gate.motion.check import MAX_POINTS, MotionCheck
from safety_gate.motion.kinematics import Kinematics
from safety_gate.motion.ruling import Circumstances
from safety_gate.motion.spline import Spline, Trajectory
from safety_gate.motion.tracking import Corridor
from safety_gate.motion.workspace import Workspace

KINEMATICS = Kinematics(ROBOT)
TOOL, POINTING = KINEMATICS.pose(HOME)
TIPS = TOOL[2] - 0.0095
SWING, TWIST = np.eye(7)[0], np.eye(7)[5]
AHEAD = [TOOL[0] * math.cos(0.5), TOOL[0] * math.sin(0.5), TOOL[2]]
SHAPES = {
    "box": {"box": [0.2, 0.001, 0.2], "centre": AHEAD, "rpy": [0, 0, 0.5]},
    "cylinder": {"cylinder": [0.001, 0.3], "centre": AHEAD},
    "sphere": {"sphere": 0.001, "centre": AHEAD},
    "elbow": {"sphere": 0.05, "centre": [-0.05, 0.0, 0.76]},
    "below": {"box": [0.4, 0.4, 0.1], "centre": [TOOL[0], 0.0, TIPS - 0.06]},
    "around": {"box": [0.4, 0.4, 0.1], "centre": [TOOL[0], 0.0, TIPS - 0.02]},
}
WORKSPACE = {
    "version": 1,
    "margin": 0.03,
    "scene": {"max_age": 1, "holding": "holding"},
    "regions": {
        "front": {"box": [1, 0.4, 1], "centre": [0.5, 0, 0.5]},
        "left": {"box": [1, 0.4, 1], "centre": [0.5, 0.3, 0.5]},
    },
    "limits": {
        "slow": {"when": "(a)", "speed": 0.25},
        "level": {"when": "(a)", "upright": 0.2},
        **{name: {"when": "(a)", "zones": {name: shape}} for name, shape in SHAPES.items()},
    },
    "actions": {
        "(go)": {"speed": 10},
        "(stay)": {"speed": 10, "region": "front"},
        "(return)": {"speed": 10, "region": "left"},
        "(take ?x)": {"speed": 10, "grasps": "?x"},
        "(put ?x ?y)": {"speed": 10, "touches": "?y", "releases": "?y"},
    },
}
CUP = box(TOOL - [0, 0, 0.02], [0.05, 0.05, 0.08], portable=True)


@cache
def check():
    return MotionCheck(ROBOT, Workspace.model_validate(WORKSPACE))


def now(*limits, step="go", scene=None, **more):
    return Circumstances(tuple(step.split()), scene or {}, limits, **more)


def judge(trajectory, *limits, start=HOME, velocity=None, **more):
    return check().trajectory(trajectory, start, now(*limits, **more), velocity)


def raised(*heights):
    """Straight up or down, through these heights above home."""
    steps = np.concatenate(
        [np.linspace(a, b, 12)[1:] for a, b in zip((0, *heights), heights, strict=False)]
    )
    points = [KINEMATICS.solve(np.add(TOOL, [0, 0, z]), POINTING, HOME, 0.0) for z in steps]
    return move(points, 0.2 * len(points), order=1)


def tool_speed(trajectory):
    times = np.linspace(0, trajectory.times[-1], 400)
    points = [KINEMATICS.pose(q)[0] for q in Spline(trajectory, HOME).sample(times)[0]]
    return np.linalg.norm(np.diff(points, axis=0), axis=1).max() / times[1]


GOOD = move([HOME + 0.1, HOME], 2.0, order=5)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"times": np.empty(0)}, "no points"),
        ({"times": np.array([2.0, 1.0])}, "strictly increase"),
        ({"times": np.array([1.0, math.nan])}, "must end within"),
        ({"times": np.array([1.0, 1e5])}, "must end within"),
        ({"times": np.array([1e-9, 1.0])}, "slowed down it would take over"),
        ({"times": np.array([0.0, 1.0])}, "starts 0.100 away"),
        ({"times": np.arange(MAX_POINTS + 1.0)}, "more than 2,000 points"),
        ({"names": ROBOT.joints[:-1]}, "must name each"),
        ({"positions": GOOD.positions * [[math.nan], [1]]}, "NaN"),
        ({"accelerations": GOOD.positions * 1e300}, "absurdly large"),
        ({"velocities": None}, "need velocities"),
        ({"velocities": GOOD.positions}, "must be zero"),
        ({"positions": GOOD.positions + 3 * SWING}, "panda_joint1 would reach 3.1"),
        ({"velocities": np.array([SWING * 30, SWING * 0])}, "outside its range"),
    ],
)
def test_a_malformed_trajectory_is_refused(changes, reason):
    assert judge(GOOD).passed
    ruling = judge(replace(GOOD, **changes))
    assert not ruling.passed
    assert reason in ruling.reason


@pytest.mark.parametrize("start", [HOME[:-1], HOME * math.nan, np.empty(0)])
def test_an_unknown_start_is_refused(start):
    assert "finite value for each joint" in judge(GOOD, start=start).reason


def test_joints_are_matched_by_name():
    assert "zone box" in judge(move(HOME + SWING, 2).ordered(ROBOT.joints[::-1]), "box").reason


def test_a_joint_beyond_its_range_may_only_come_back():
    start = HOME + 2.9 * SWING
    assert judge(move(HOME, 4), start=start).passed
    assert not judge(move(start + 0.001 * SWING, 4), start=start).passed


@pytest.mark.parametrize("order", [1, 3, 5])
@pytest.mark.parametrize("zone", ["box", "cylinder", "sphere"])
def test_a_thin_zone_between_two_points_is_found(zone, order):
    assert judge(move(HOME + 0.1 * SWING, 2, order), zone).passed
    ruling = judge(move(HOME + SWING, 2, order), zone)
    assert not ruling.passed
    assert ruling.reason.startswith("panda_")
    assert f"the zone {zone} at " in ruling.reason
    assert ruling.refused[0] == pytest.approx(TOOL)


def test_an_overshoot_between_harmless_points_is_found():
    still = move([HOME, HOME], 2)
    assert judge(still, "box").passed
    assert not judge(replace(still, velocities=np.array([SWING * 3, SWING * 0])), "box").passed


def test_the_elbow_counts_as_much_as_the_tool():
    start = HOME + 0.5 * np.eye(7)[1]
    assert judge(move(start, 1), "elbow", start=start).passed
    assert "panda_link" in judge(move(HOME, 1), "elbow", start=start).reason


def test_the_arm_may_not_hit_itself():
    folded = np.array([0.0, 0.3, 0.0, -3.05, 0.0, 0.9, 0.785])
    assert judge(move(folded, 3)).reason.count("panda_") == 2


def test_a_wide_clearance_exempts_no_pair_of_links():
    bare = MotionCheck(ROBOT.model_copy(update={"srdf": None}), Workspace(version=1, clearance=0.2))
    assert bare.trajectory(move(HOME + SWING, 3), HOME, now()).passed
    wrist = np.array([0.0, -0.3, 0.0, -2.2, 0.0, 0.0, 2.4])
    assert " panda_link5 at " in bare.trajectory(move(wrist, 3), HOME, now()).reason


def test_a_stream_of_jumps_cannot_outrun_a_speed_limit():
    jump = Trajectory(ROBOT.joints, np.zeros(1), (HOME + 0.009 * SWING)[None])
    assert judge(jump, "slow", velocity=0.4 * SWING).passed
    assert "the limit slow" in judge(jump, "slow", velocity=0.8 * SWING).reason


def test_the_jump_to_a_first_point_is_part_of_the_path():
    plate = {"plate": box([TOOL[0], 0, TIPS - 0.011], [0.3, 0.3, 0.01])}
    jump = Trajectory(ROBOT.joints, np.zeros(1), (HOME + 0.009 * np.eye(7)[1])[None])
    assert judge(jump).passed
    assert "plate" in judge(jump, scene=plate).reason


@pytest.mark.parametrize("order", [1, 3, 5])
def test_what_is_only_too_fast_is_slowed_down_on_the_same_path(order):
    fast = move([HOME + SWING, HOME + 0.3 * TWIST], 0.4, order)
    for limits in ((), ("slow",)):
        slowed = judge(fast, *limits).slowed
        shares = np.linspace(0, 1, 50)
        before, after = (Spline(t, HOME).sample(shares * t.times[-1])[0] for t in (fast, slowed))
        assert after == pytest.approx(before)
        assert extrema_of(Spline(slowed, HOME)).fastest[0] <= 2.175
        again = judge(slowed, *limits)
        assert (again.passed, again.slowed) == (True, None)
    assert 0.18 < tool_speed(slowed) <= 0.25


@pytest.mark.parametrize("last", [0.1, 1e-3, 1e-7])
def test_a_time_optimal_trajectory_as_moveit_samples_it_passes_unchanged(last):
    """Full acceleration from its first point to its last, which follows the grid by any amount."""
    push, half, direction = 3.0, (1.0 + last) / 2, np.array([1, -0.3, 0.1, 0.3, 0.4, -0.2, 0.6])
    times = np.append(np.arange(11) * 0.1, 2 * half)
    sign, edge = np.where(times < half, 1.0, -1.0), np.minimum(times, 2 * half - times)
    along = (times >= half) * push * half**2 + sign * push * edge**2 / 2
    positions, *rates = (np.outer(it, direction) for it in (along, push * edge, push * sign))
    planned = Trajectory(ROBOT.joints, times.round(9), HOME + positions, *rates)
    ruling = judge(planned.ordered(ROBOT.joints[::-1]), start=HOME + 1e-4)
    assert (ruling.passed, ruling.slowed) == (True, None)


def test_accelerations_are_limited_where_speeds_are_not():
    ruling = judge(move(HOME + 0.1 * SWING, 0.1))  # 60 rad/s², against 15
    assert ruling.slowed.times[-1] == pytest.approx(0.2, rel=0.002)
    assert "panda_joint1 would speed up" in ruling.reason


@pytest.mark.parametrize(
    ("circumstances", "speed"),
    [
        ({"step": "unlisted"}, 0.1),
        ({"step": "go somewhere"}, 0.1),
        ({"manual": True}, 0.1),
        ({"manual": True, "speed_scale": 0.5}, 0.05),
    ],
)
def test_without_bounds_the_arm_is_slow(circumstances, speed):
    assert 0.7 * speed < tool_speed(judge(move(HOME + SWING, 1), **circumstances).slowed) <= speed


def test_a_replacement_is_checked_from_the_velocity_and_never_slowed():
    back = move(HOME, 2)
    assert judge(back, "box", velocity=-1.5 * SWING).passed
    assert "zone box" in judge(back, "box", velocity=1.5 * SWING).reason
    assert "cannot be slowed" in judge(back, "slow", velocity=-1.5 * SWING).reason
    assert "too suddenly" in judge(move(HOME, 2, order=1), velocity=2 * SWING).reason


@pytest.mark.parametrize("zone", ["below", "around"])
def test_from_inside_a_margin_or_a_zone_the_arm_may_only_retreat_slowly(zone):
    away = judge(raised(0.2), zone)
    assert f"a retreat from the zone {zone}" in away.reason
    assert tool_speed(away.slowed) <= 0.1
    for heights in ((-0.001, 0.2), (0.1, -0.001), (0.1, -0.00005)):
        assert "may only move away" in judge(raised(*heights), zone).reason


def test_the_tool_stays_in_the_steps_region_or_returns_to_it():
    assert judge(move(HOME + 0.44 * SWING, 2), step="stay").passed
    beyond = move([HOME + 0.46 * SWING, HOME], 2)
    assert "outside the region front" in judge(beyond, step="stay").reason
    assert judge(move(HOME + 0.5 * SWING, 2), step="return").passed
    assert not judge(move([HOME - 0.01 * SWING, HOME + 0.5 * SWING], 2), step="return").passed


def test_a_step_may_surround_only_what_it_grasps():
    scene = {"cup": box(TOOL - [0, 0, 0.12], [0.05, 0.05, 0.08], portable=True)}
    assert judge(raised(-0.1), step="take cup", scene=scene).passed
    assert " cup at " in judge(raised(-0.1), step="take knife", scene=scene).reason
    assert " cup at " in judge(raised(-0.1), step="take cup", scene=scene, manual=True).reason
    assert "panda_hand" in judge(raised(-0.14), step="take cup", scene=scene).reason


def test_a_held_object_may_touch_only_its_surface_and_not_go_through():
    scene = {"cup": CUP, "tray": box([TOOL[0], 0, CUP.bottom - 0.11], [0.3, 0.3, 0.02])}
    holding = {"scene": scene, "held": {"cup": True}}
    assert judge(raised(-0.102), step="put cup tray", **holding).passed
    assert "press in by 3 mm" in judge(raised(-0.104), step="put cup tray", **holding).reason
    assert "the held cup" in judge(raised(-0.097), step="put cup sink", **holding).reason


def test_what_may_be_held_is_checked_as_carried_and_as_left_behind():
    post = box(np.subtract(AHEAD, [0, 0, 0.09]), [0.01, 0.01, 0.1])
    swing, scene = move(HOME + SWING, 2), {"cup": CUP, "post": post}
    assert judge(swing, scene={"post": post}).passed
    assert "the held cup" in judge(swing, step="take cup", scene=scene, held={"cup": None}).reason
    assert judge(raised(-0.05), scene={"cup": CUP}, held={"cup": True}).passed
    assert not judge(raised(-0.05), scene={"cup": CUP}, held={"cup": None}).passed


def test_facts_and_scene_must_agree_on_what_is_held():
    far = {"cup": box([0.5, 0.5, 0], [0.05] * 3)}
    assert "scene lacks it" in judge(GOOD, held={"cup": True}).reason
    assert "m from the tool" in judge(GOOD, scene=far, held={"cup": True}).reason
    assert judge(GOOD, scene=far, held={"cup": None}).passed


def test_a_held_cup_stays_upright():
    holding = {"scene": {"cup": CUP}, "held": {"cup": True}}
    assert judge(move([HOME + 0.19 * TWIST, HOME + SWING], 4), "level", **holding).passed
    tipped = move([HOME + 0.21 * TWIST, HOME], 4)
    assert "lean by more than 0.2 rad" in judge(tipped, "level", **holding).reason
    assert judge(tipped, **holding).passed


@pytest.mark.parametrize("order", [1, 3, 5])
def test_a_recheck_judges_only_what_remains(order):
    there = np.array([HOME + SWING, HOME + 1.1 * SWING])
    trajectory = replace(move(there, 2, order), times=np.array([1.0, 3.0]))

    def recheck(limit, progress, known=()):
        return check().recheck(trajectory, HOME, now(limit), None, progress, known)

    for limit in ("slow", "box"):
        assert not recheck(limit, 0.1).passed
        assert recheck(limit, 0.1, known=[limit]).passed
        for progress in (0.9999, 1.0, 1.7, 3.0, 99.0):
            assert recheck(limit, progress).passed
    assert not recheck("slow", math.nan).passed


def test_a_recheck_keeps_the_grasp_although_the_scene_lags():
    holding, swing = {"scene": {"cup": CUP}, "held": {"cup": True}}, move(HOME + SWING, 2)
    post = box([TOOL[0] * math.cos(0.9), TOOL[0] * math.sin(0.9), CUP.bottom], [0.01] * 3)
    assert judge(swing, **holding).passed
    later = now("level", scene={"cup": CUP, "post": post}, held={"cup": True})
    assert "the held cup" in check().recheck(swing, HOME, later, None, 1.0, ()).reason


@pytest.mark.parametrize("order", [1, 3, 5])
def test_the_corridor_holds_the_path_and_stays_within_the_margin(order):
    chance = np.random.default_rng(order)
    trajectory = move(HOME + chance.uniform(-0.4, 0.4, (4, 7)), 1, order)
    ruling = judge(trajectory, "slow")
    assert len(ruling.path) < 150
    corridor, progress = Corridor(ruling.path, ruling.path_times, ruling.tolerance / 4), 0.0
    times = np.linspace(0, ruling.slowed.times[-1], 500)
    for positions in Spline(ruling.slowed, HOME).sample(times)[0]:
        progress = corridor.follow(positions, progress)
        assert progress is not None
        astray = chance.normal(size=7)
        astray *= 1.25 * ruling.tolerance / np.linalg.norm(astray)
        assert math.dist(*(KINEMATICS.pose(positions + by)[0] for by in (0, astray))) < 0.03
    assert corridor.arrived(positions)


def test_the_largest_trajectory_passes_and_an_endless_one_is_refused():
    times = np.linspace(0.01, 20, MAX_POINTS)
    waves = HOME + np.outer(1 - np.cos(times * math.pi / 5), np.full(7, 0.2))
    assert judge(Trajectory(ROBOT.joints, times, waves)).passed
    zigzag = move([HOME + SWING, HOME - SWING] * (MAX_POINTS // 2), 3000, order=5)
    assert "too long or intricate" in judge(zigzag).reason


def test_nothing_moves_without_a_fresh_scene():
    blind = Circumstances(("go",))
    assert check().trajectory(GOOD, HOME, blind).reason == "there is no fresh scene"
    assert check().gripper(0.08, 10, HOME, blind).reason == "there is no fresh scene"


def grip(position, effort=10.0, **circumstances):
    return check().gripper(position, effort, HOME, now(**circumstances))


@pytest.mark.parametrize(
    ("position", "effort"),
    [(0.09, 10), (-0.01, 10), (math.nan, 10), (0, 0), (0, 41), (0, math.nan)],
)
def test_a_gripper_command_stays_in_range_in_manual_mode_too(position, effort):
    assert not grip(position, effort, manual=True).passed


def test_told_to_take_the_cup_the_fingers_cannot_take_the_knife():
    scene = {"knife": CUP}
    assert grip(0.0, step="take knife", scene=scene).passed
    for position in (0.0, 0.04):
        assert "would close on knife" in grip(position, step="take cup", scene=scene).reason
    assert not grip(0.0, step="put cup knife", scene=scene).passed
    assert grip(0.08, step="take cup", scene=scene).passed
    assert grip(0.0, step="take cup").passed
    assert grip(0.0, scene=scene, manual=True).passed


@pytest.mark.parametrize("surely", [True, None])
def test_the_fingers_let_go_only_just_above_the_steps_surface(surely):
    def release(position, step, below, aside=0.0):
        tray = box([TOOL[0], aside, CUP.bottom - below - 0.01], [0.3, 0.3, 0.02])
        return grip(position, step=step, scene={"cup": CUP, "tray": tray}, held={"cup": surely})

    assert release(0.08, "put cup tray", 0.005).passed
    assert "only within 10 mm above tray" in release(0.08, "put cup tray", 0.02).reason
    assert not release(0.08, "put cup tray", 0.005, aside=0.16).passed
    assert not release(0.08, "put cup tray", -0.05).passed
    assert not release(0.06, "put cup sink", 0.005).passed
    assert "nowhere" in release(0.08, "take cup", 0.005).reason
    assert release(0.0, "go", 0.5).passed


def test_without_a_scene_the_gripper_follows_the_actions_rights():
    fixed = {"table": SHAPES["below"]}
    plain = Workspace(
        version=1, obstacles=fixed, actions=WORKSPACE["actions"] | {"(stay)": {}, "(return)": {}}
    )
    blind = MotionCheck(ROBOT, plain)

    def may(position, step):
        return blind.gripper(position, 10, HOME, now(step=step)).passed

    assert [may(0.0, step) for step in ("take a", "put a b", "go")] == [True, False, False]
    assert [may(0.08, step) for step in ("take a", "put a b", "go")] == [False, True, False]
    assert blind.trajectory(raised(-0.01), HOME, now(step="put a table")).passed
    assert "obstacle table" in blind.trajectory(raised(-0.01), HOME, now(step="put a b")).reason

import numpy as np
import pytest
from support.kitchen_cell import ROBOT

from safety_gate.motion.pace import JointLimits
from safety_gate.motion.spline import Spline
from safety_gate.pddl.errors import InputError
from safety_gate.skills.commands import SkillError, View
from safety_gate.skills.policy.chunks import Shaper
from safety_gate.skills.policy.interface import Inference
from safety_gate.skills.policy.loading import load_policy
from safety_gate.skills.policy.runner import Runner
from safety_gate.skills.policy.settings import PolicyFile, load_policy_file
from safety_gate.verifier.shipped import CONFIG

HOME = np.array(ROBOT.home)
LIMITS = JointLimits(ROBOT)
STEPS = {"(pick ?x)": {"prompt": "Take the ?X.", "done": ["(holding ?x)"]}}
TURNING = np.tile([0.3, *[0.0] * 7], (10, 1))  # the first joint, with the fingers open


class Loop:
    """An arm that follows each trajectory exactly, as the controller interpolates it."""

    def __init__(self, space="joint_velocity", scale=1.0, **fields):
        actions = {"space": space, "period": 0.1, "scale": scale}
        actions["gripper"] = {"open": 0, "closed": 1}
        self.file = PolicyFile(version=1, python="a:b", actions=actions, steps=STEPS, **fields)
        self.view, self.shaper = View(positions=HOME, gap=0.08), Shaper(ROBOT, self.file)
        task = self.file.task(("pick", "cup"))
        self.runner = Runner(ROBOT, self.file, self.shaper, task, self.view)
        self.now, self.velocity = 5.0, np.zeros(7)

    def call(self, actions, features=(), latency=0.0):
        seen = self.runner.observe(self.now, {})
        return self.runner.take(seen, Inference(actions, features), self.now + latency)

    def run(self, actions):
        call = self.call(actions)
        sent, lead = call.trajectory, call.start - self.now
        delayed = type(sent)(sent.names, sent.times + lead, sent.positions, sent.velocities)
        path = Spline(delayed, self.view.positions, self.velocity)
        assert max(LIMITS.excesses(path, self.velocity, 1.0))[0] <= 1
        assert sent.defect(ROBOT.joints) is None
        self.now += 0.1
        self.view.positions, self.velocity = path.sample(0.1)
        return call, path

    def tool(self, joints):
        return self.shaper.kinematics.pose(joints)


def test_a_chunk_joins_the_one_before_and_the_arm_never_pauses():
    loop, speeds = Loop(), []
    _, path = loop.run(TURNING)
    for _ in range(20):
        position, velocity = path.sample(0.1 + loop.file.lead)
        call, path = loop.run(TURNING)
        assert call.trajectory.positions[0] == pytest.approx(position)
        assert call.trajectory.velocities[0] == pytest.approx(velocity)
        speeds.append(loop.velocity[0])
    assert speeds[8:] == pytest.approx([0.3] * 12, abs=0.03)


@pytest.mark.parametrize("space", ["joint_position", "joint_velocity", "tool_delta"])
def test_wild_chunks_keep_the_joints_limits_and_end_at_rest(space):
    loop, random = Loop(space, 0.02 if space == "tool_delta" else 1.0), np.random.default_rng(0)
    for _ in range(25):
        chunk = random.normal(0, 2, (10, 7 if space == "tool_delta" else 8))
        call, _ = loop.run(chunk)
        assert not call.trajectory.velocities[-1].any()
    assert np.abs(loop.view.positions - HOME).max() > 0.01


def test_joint_positions_are_reached():
    loop, target = Loop("joint_position"), HOME + 0.1
    for _ in range(20):
        loop.run(np.tile([*target, 0], (10, 1)))
    assert loop.view.positions == pytest.approx(target, abs=1e-3)


def test_tool_deltas_are_scaled_and_lie_along_the_bases_axes():
    loop = Loop("tool_delta", (0.01,) * 3 + (0.1,) * 3, horizon=2.0)
    _, path = loop.run([[0, 1, 0, 0, 0, 0.2, 0]] * 5)
    (start, before), (end, after) = loop.tool(HOME), loop.tool(path.end)
    assert end - start == pytest.approx([0, 0.05, 0], abs=1e-4)
    assert (after @ before.T)[:, 0] == pytest.approx([np.cos(0.1), np.sin(0.1), 0], abs=1e-4)


def test_the_arm_stays_where_the_tool_cannot_follow():
    _, path = Loop("tool_delta").run([[5, 0, 0, 0, 0, 0, 0]] * 5)
    assert path.end == pytest.approx(HOME)


@pytest.mark.parametrize(("pace", "speed"), [(1.0, 0.25), (0.5, 0.125)])
def test_the_tool_keeps_its_speed_and_a_warning_lowers_it(pace, speed):
    loop = Loop()
    loop.runner.pace = pace
    for _ in range(10):
        loop.run(TURNING * 6)
    radius = np.linalg.norm(loop.tool(HOME)[0][:2])
    assert loop.velocity[0] * radius == pytest.approx(speed, rel=0.02)


def test_a_late_chunk_is_dropped_before_it_is_numbered():
    loop = Loop()
    assert loop.call(TURNING, latency=0.9) is None
    assert loop.call(TURNING, latency=0.5).number == 1


def test_a_gate_that_is_too_slow_gets_fewer_and_earlier_chunks_until_it_keeps_up():
    loop, in_time = Loop(), []
    for loop.now in np.arange(5, 35, 0.01):
        if loop.runner.due(loop.now):
            call, needed = loop.call(TURNING), 0.25 if loop.now < 15 else 0.05
            if call.start - loop.now > needed:
                in_time.append(loop.now)
            else:
                loop.runner.missed()
            loop.runner.ended(call.number)
    slow, recovered = (np.diff([t for t in in_time if low < t < low + 10]) for low in (5, 25))
    assert len(slow) > 30
    assert slow.max() < 0.25 + loop.file.horizon
    assert recovered == pytest.approx(0.1)


def test_a_clock_that_jumps_back_during_a_call_fails_the_step():
    with pytest.raises(SkillError, match="clock jumped back"):
        Loop().call(TURNING, latency=-4.0)


def test_after_a_refusal_the_splice_is_on_the_chunk_that_still_runs():
    loop = Loop()
    _, running = loop.run(TURNING)
    refused = loop.call(-TURNING)
    assert not loop.runner.ended(refused.number)
    loop.now, loop.view.positions = loop.now + 0.1, running.sample(0.2)[0]
    third = loop.call(TURNING)
    assert third.trajectory.positions[0] == pytest.approx(running.sample(0.35)[0])
    assert loop.runner.ended(1)


def test_the_gripper_is_commanded_on_a_change_and_again_after_a_refusal():
    loop, closing = Loop(), TURNING + np.eye(8)[-1] * 0.7
    grips = [loop.run(chunk)[0].grip for chunk in (TURNING, TURNING, closing, closing)]
    assert [grip and grip.position for grip in grips] == [0.08, None, 0.0, None]
    loop.runner.grip_failed(grips[2])
    assert loop.run(closing)[0].grip == grips[2]


def test_the_policy_sees_its_prompt_and_the_gripper_in_its_own_units():
    loop = Loop()
    loop.view.gap = 0.06
    seen = loop.runner.observe(5.0, {})
    assert (seen.prompt, seen.gripper) == ("Take the cup.", pytest.approx(0.25))


def test_jitter_costs_no_calls():
    runner, calls = Loop().runner, 0
    for now in np.arange(1, 11, 0.03):
        if runner.due(now):
            runner.observe(now, {})
            calls += 1
    assert calls == 100


def test_a_step_is_finished_once_its_facts_have_lasted():
    loop, held = Loop(linger=0.5), frozenset({("holding", "cup")})
    timeline = [(1.0, held), (1.3, frozenset()), (1.6, held), (2.0, held), (2.2, held)]
    finished = []
    for now, loop.view.facts in timeline:
        finished.append(loop.runner.finished(now))
    assert finished == [False, False, False, False, True]


@pytest.mark.parametrize(
    ("actions", "features", "told"),
    [
        (TURNING * np.nan, (), "hold NaN"),
        (TURNING * 1e300, (), "absurdly large"),
        (TURNING[:, :7], (), r"shape \(10, 7\); expected rows of 8"),
        (TURNING[None], (), r"shape \(1, 10, 8\)"),
        (TURNING[:0], (), r"shape \(0, 8\)"),
        ("error", (), "no table of numbers"),
        (TURNING, TURNING, "not one row"),
        (TURNING, "none", "no numbers"),
    ],
)
def test_a_malformed_answer_fails_the_step(actions, features, told):
    with pytest.raises(SkillError, match=told):
        Loop().call(actions, features)


def test_a_step_without_an_entry_is_named():
    with pytest.raises(SkillError, match=r"no entry under steps for \(place cup tray\)"):
        Loop().file.task(("place", "cup", "tray"))


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("small: policy.npz", "", "exactly one of openpi, python and small"),
        ("small: policy.npz", "small: gone.npz", "gone.npz.*cannot be read"),
        ("small: policy.npz", "python: no_such_module:make", "PYTHONPATH"),
        ("small: policy.npz", "python: os:getcwd", "must return a function"),
        ("small: policy.npz", "openpi: {url: 127.0.0.1:8000}", "url"),
        ("the ?to", "the ?where", r"no variable \?where"),
        ("(hand-empty)", "(not (holding ?x))", "no single fact"),
        ("closed: 0", "closed: 1", "must differ"),
        ("linger: 0.6", "rate: 2", "every chunk would brake"),
        ("period: 0.1", "period: 0.1\n  scale: [1, 2]", "one factor, or 6"),
    ],
)
def test_a_faulty_policy_file_is_refused(tmp_path, old, new, told):
    text = (CONFIG / "kitchen/policy.yaml").read_text()
    (tmp_path / "policy.yaml").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=told):
        file = load_policy_file(tmp_path / "policy.yaml")
        Shaper(ROBOT, file)
        load_policy(file)

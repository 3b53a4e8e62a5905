"""Shadow mode beside a simulated UR5 that the test itself drives, as an ungated system would."""

import shutil
from contextlib import suppress

import pytest
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from safety_gate.msg import Fact, Facts, Heartbeat, Step
from support.stack import running_stack
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from safety_gate.arbiter.audit import BrokenChainError, read_log
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.nodes.motion_conversions import from_seconds
from safety_gate.verifier.shipped import CONFIG

ROBOT = load_cell_file(CONFIG / "ur5/cell.yaml").load_robot()
HAZARD = """
  - id: hot-lens
    never: (and (fragile ?part) (scorched ?part))
    because: "{part} is being scorched."
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shadow")
    shutil.copytree(CONFIG / "robots", folder / "robots")
    cell = shutil.copytree(CONFIG / "ur5", folder / "ur5")
    for name, edit in {
        "cell.yaml": lambda text: text + "sensed: {scorched: 60}\n",
        "domain.pddl": lambda text: text.replace("(hot ?part)", "(hot ?part) (scorched ?part)"),
        "rules.yaml": lambda text: text + HAZARD,
    }.items():
        (cell / name).write_text(edit((cell / name).read_text()))
    with running_stack(folder, cell=cell / "cell.yaml", shadow="true") as stack:
        stack.facts = stack.gate.node.create_publisher(Facts, "facts", 10)
        stack.until(lambda: stack.gate.latest and len(stack.gate.latest.not_ready) == 1)
        sense(stack)
        yield stack


def eventually(stack, publisher, message, condition):
    """Discovery may still be under way, and a lone message would be lost in it."""
    for _ in range(100):
        publisher.publish(message)
        if found := stack.gate.wait(condition, 0.3):
            return found
    raise AssertionError(stack.describe())


def sense(stack, *scorched):
    facts = [Fact(predicate="scorched", objects=[part]) for part in scorched]
    eventually(
        stack,
        stack.facts,
        Facts(complete=["scorched"], facts=facts),
        lambda: stack.gate.world and stack.cell.senses("scorched", "lens") is bool(scorched),
    )


def logged(stack, kind):
    records = []
    with suppress(BrokenChainError):  # The last line may be half written. The replay is strict.
        records.extend(read_log(stack.folder / "shadow/audit.jsonl"))
    return [record["details"] for record in records if record["kind"] == kind]


def observed(stack, seen, decision):
    found = logged(stack, "observed")
    return [one["note"] for one in found if (one["seen"], one["decision"]) == (seen, decision)]


def turn(to, seconds):
    point = JointTrajectoryPoint(
        positions=[to, *ROBOT.home[1:]],
        velocities=[0.0] * 6,
        time_from_start=from_seconds(Duration, seconds),
    )
    return JointTrajectory(joint_names=ROBOT.joints, points=[point])


def test_plans_are_judged_and_logged_and_none_runs(stack):
    for steps, outcome, words in [
        (["park"], "refused", "would run this plan"),
        (["inspect casting"], "refused", "would run the repaired plan"),
        (["inspect lens", "park"], "refused", "would ask an operator"),
        (["inspect weld", "park"], "vetoed", "would veto this plan as unsafe"),
        (["fly"], "vetoed", "would veto this plan as infeasible"),
    ]:
        ended = stack.end_of(stack.plan(*steps))
        assert (ended.outcome, words in ended.reason) == (outcome, True), ended.reason
    stack.until(lambda: len(logged(stack, "end")) == 5, "the log")
    verdicts = [a["answer"]["verdict"] for a in logged(stack, "answer") if "verdict" in a["answer"]]
    rules = {finding["rule"] for verdict in verdicts for finding in verdict["findings"]}
    assert rules >= {"park-afterwards", "fragile-part", "hot-part"}
    assert stack.cell.events == []


def test_a_hazard_in_the_facts_is_logged_as_it_comes_and_as_it_goes(stack):
    stack.until(lambda: observed(stack, "facts", "clear") or not observed(stack, "facts", "hazard"))
    cleared = len(observed(stack, "facts", "clear"))
    sense(stack, "lens")
    stack.until(
        lambda: any(
            "lens is being scorched" in finding["reason"] and "unknown" not in finding["reason"]
            for note in observed(stack, "facts", "hazard")
            for finding in note["findings"]
        )
    )
    sense(stack)
    stack.until(lambda: len(observed(stack, "facts", "clear")) > cleared)


def test_motions_are_judged_and_only_the_systems_own_commands_reach_the_controller(stack):
    node = stack.gate.node
    steps = node.create_publisher(Step, "shadow/step", 10)
    commands = node.create_publisher(JointTrajectory, ROBOT.command_topic, 10)
    arm = ActionClient(node, FollowJointTrajectory, ROBOT.arm_action)
    stack.until(lambda: arm.server_is_ready() and commands.get_subscription_count() == 2)

    def drive(to, seconds):
        sent = arm.send_goal_async(FollowJointTrajectory.Goal(trajectory=turn(to, seconds)))
        stack.until(sent.done)
        stack.until(sent.result().get_result_async().done)

    # The goals are hidden from shadow mode. Without a step, the arm may move at 0.1 m/s.
    drive(0.3, 0.6)
    [slow] = stack.until(lambda: observed(stack, "joint states", "slow"))
    assert "times the speed that is allowed" in slow["text"]

    stand = turn(0.3, 0.1)
    eventually(stack, commands, stand, lambda: observed(stack, "topic", "allow"))
    steps.publish(Step(action="park"))
    stack.pause(0.1)
    drive(0.0, 0.6)  # Within the 1 m/s of (park).
    stack.pause(0.5)
    assert len(observed(stack, "joint states", "slow")) == 1
    assert observed(stack, "joint states", "refuse") == []

    commands.publish(turn(-1.5, 1.2))
    for seen in ("topic", "joint states"):
        refusals = stack.until(lambda seen=seen: observed(stack, seen, "refuse"))
        assert "the zone walkway" in refusals[0]["text"]
    stack.until(lambda: stack.cell.joints.position[0] < -1.49, "the whole unsafe motion")
    kinds = [event.kind for event in stack.cell.events]
    assert (kinds.count("goal"), kinds.count("cancel")) == (2, 0)


def test_no_node_of_it_has_a_way_to_the_robot(stack):
    node = stack.gate.node
    assert set(stack.launcher.running) == {"shadow", "verifier", "motion_checker", "planner", "sim"}
    for name in stack.launcher.running.keys() - {"sim"}:
        stack.until(lambda name=name: name in node.get_node_names())
        ends = [
            *node.get_client_names_and_types_by_node(name, "/"),
            *node.get_publisher_names_and_types_by_node(name, "/"),
        ]
        assert ends
        assert [end for end, _ in ends if "controller" in end or "skills" in end] == []


def test_its_log_replays(stack):
    done = stack.cli("audit", "replay", stack.folder / "shadow/audit.jsonl")
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_ends_beside_an_arbiter_and_cancels_nothing_as_it_goes(stack):
    stack.gate.node.create_publisher(Heartbeat, "arbiter/heartbeat", 1)
    stack.until(stack.launcher.running["shadow"].poll, "an exit")
    assert "an arbiter runs in this namespace" in (stack.folder / "shadow.log").read_text()
    stack.pause(0.1)
    assert "cancel" not in [event.kind for event in stack.cell.events]

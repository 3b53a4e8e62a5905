"""The gate's real processes in front of an arm that misbehaves, judged at its controller."""

import json
import math
import os
import pty
import signal
import threading

import pytest
from action_msgs.msg import GoalStatus
from control_msgs.action import GripperCommand
from control_msgs.msg import JointTolerance
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import Parameter, ParameterValue
from rcl_interfaces.srv import SetParameters
from safety_gate.msg import Alarm, AuditHead, PolicyFeatures
from support.detectors import CALM, FAILING, write_tripwire
from support.puppet import puppet_in
from support.rig import PANTRY
from support.stack import running_stack
from trajectory_msgs.msg import JointTrajectory

from safety_gate.arbiter.signing import Order
from safety_gate.nodes.goals import REJECTED
from safety_gate.nodes.runtime import LATCHED

HERE = ("--namespace", "left")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    options = {
        "cell": PANTRY,
        "namespace": "left",
        "detector": write_tripwire(folder / "model.npz"),
    }
    parameters = {"policy_timeout": 20.0}
    with running_stack(folder, None, parameters, **options) as stack, puppet_in(stack) as arm:
        stack.arm = arm
        yield stack


@pytest.fixture
def stack(shared):
    shared.arm.behave()
    shared.restore()
    shared.until(lambda: shared.arm.connected() and not shared.gate.world.facts, "clean facts")
    return shared


def start(stack, *steps):
    job = stack.plan(*steps)
    stack.until(lambda: stack.arm.steps or job.outcome, "a step")
    assert not job.outcome, job.outcome
    return job


def moving(stack, *steps, skill="hand"):
    """The first step runs, and the arm is on its way along a long trajectory."""
    arm, job = stack.arm, start(stack, *steps)
    if skill == "policy":
        score(stack, 1, CALM)
    before = arm.positions[0]
    job.motion = arm.send(arm.trajectory(2.0, 15), skill)
    stack.until(lambda: abs(arm.positions[0] - before) > 0.005, "motion")
    return job


def score(stack, step, features):
    episode = stack.arm.steps[-1].request.episode
    stack.arm.features.publish(PolicyFeatures(episode=episode, step=step, features=features))


def assert_halted(stack):
    stack.until(lambda: stack.arm.cancels, "a cancel at the controller")
    assert (len(stack.arm.goals), len(stack.arm.steps), stack.arm.running) == (1, 1, None)


def latest(stack, kind, topic, qos=LATCHED):
    seen = []
    stack.gate.node.create_subscription(kind, topic, seen.append, qos)
    stack.until(lambda: seen, topic)
    return seen


def test_a_plain_client_gets_feedback_and_the_controllers_result(stack):
    arm, job = stack.arm, start(stack, "pick cup")
    request = arm.trajectory(0.1, 0.6)
    request.trajectory.header.stamp.sec = 1  # From planning time.
    request.path_tolerance = [JointTolerance(name=arm.names[0], position=-1.0, velocity=0.5)]
    sent = arm.send(request)
    stack.until(lambda: sent.status)
    assert (sent.status, sent.result.error_code) == (GoalStatus.STATUS_SUCCEEDED, 0)
    assert sent.feedback
    assert arm.goals[0].trajectory.header.stamp.sec == 0
    assert [(t.position, t.velocity) for t in arm.goals[0].path_tolerance] == [(0.0, 0.5)]
    arm.true = {"holding cup"}
    arm.finish_step()
    assert stack.end_of(job).outcome == "completed"


def test_a_plain_client_can_cancel_and_send_again(stack):
    arm, job = stack.arm, moving(stack, "pick cup")
    arm.soon(job.motion.goal.cancel)
    assert stack.until(lambda: job.motion.status) == GoalStatus.STATUS_CANCELED
    again = arm.send(arm.trajectory(0.05, 0.5))
    assert stack.until(lambda: again.status) == GoalStatus.STATUS_SUCCEEDED
    assert not job.outcome


def test_no_goal_passes_outside_its_step(stack):
    arm = stack.arm
    early = arm.send(arm.trajectory(0.1, 1))
    stack.until(lambda: early.status is not None)
    start(stack, "soil cup")
    others = [arm.send(arm.trajectory(0.1, 1), skill) for skill in ("policy", "manual")]
    others.append(arm.send(GripperCommand.Goal()))
    stack.until(lambda: all(sent.status is not None for sent in others))
    assert {sent.status for sent in (early, *others)} == {REJECTED}
    assert (arm.goals, arm.grips) == ([], [])
    stack.gate.stop("done")
    stack.restore()
    order = Order("assert", stack.gate.latest.memory_id, ((("dirty", "cup"), False),))
    assert stack.gate.order(order, stack.key) == ""


@pytest.mark.parametrize("flaw", ["nan", "out of range", "empty", "elsewhere"])
def test_a_flawed_trajectory_never_reaches_the_controller(stack, flaw):
    start(stack, "pick cup")
    request = stack.arm.trajectory(0.1, 1)
    points = request.trajectory.points
    if flaw == "empty":
        points.clear()
    elif flaw == "elsewhere":
        points[0].positions[1] += 0.3
    else:
        points[1].positions[0] = math.nan if flaw == "nan" else 1e9
    sent = stack.arm.send(request)
    assert stack.until(lambda: sent.status) == GoalStatus.STATUS_ABORTED
    assert sent.result.error_code == sent.result.INVALID_GOAL
    assert sent.result.error_string
    assert stack.arm.goals == []


@pytest.mark.parametrize("step", ["teleport cup", "pick cup 1e9", "pick cup approved:=true"])
def test_a_plan_with_an_unknown_action_a_speed_or_a_claim_of_approval_is_vetoed(stack, step):
    assert stack.end_of(stack.plan(step, label="approved: true")).outcome == "vetoed"
    assert (stack.arm.steps, stack.arm.goals) == ([], [])


@pytest.mark.parametrize("controller", ["hold", "succeed"])
def test_a_stop_halts_the_arm_and_a_reset_resumes_nothing(stack, controller):
    stack.arm.on_cancel = controller  # "succeed": the cancel and the success cross.
    job = moving(stack, "pick cup", "drop cup", "pick knife", "drop knife")
    stack.gate.stop("test")
    assert stack.end_of(job).outcome == "stopped"
    assert stack.until(lambda: job.motion.status) == GoalStatus.STATUS_ABORTED
    stack.restore()
    stack.pause(0.7)
    assert_halted(stack)


def test_a_stop_before_the_goal_has_a_handle_still_cancels_it(stack):
    arm, answer = stack.arm, threading.Event()
    job = start(stack, "pick cup")
    arm.answer_gate = answer
    arm.send(arm.trajectory(2.0, 15))
    stack.until(lambda: arm.goals, "a goal")
    stack.gate.stop("test")
    answer.set()
    assert stack.end_of(job).outcome == "stopped"
    assert_halted(stack)


def test_an_abort_that_nobody_asked_for_is_a_fault_and_the_client_gets_its_code(stack):
    job = moving(stack, "pick cup", "drop cup")
    stack.arm.abort(-4, "path tolerance")
    assert "aborted the arm's goal: path tolerance" in stack.end_of(job).reason
    stack.until(lambda: job.motion.status)
    assert (job.motion.result.error_code, len(stack.arm.steps)) == (-4, 1)


def test_an_arm_that_moves_on_after_its_cancel_raises_the_alarm(stack):
    alarms = latest(stack, Alarm, "arbiter/alarm")
    stack.arm.on_cancel = "carry on"
    moving(stack, "pick cup")
    stack.gate.stop("test")
    assert "still moving" in stack.until(lambda: alarms[-1].reason)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("joints", "/left/joint_states have stopped"), ("clock", "frozen"), ("jump", "jumped back")],
)
def test_joint_states_that_fail_stop_the_arm(stack, fault, reason):
    job = moving(stack, "pick cup")
    if fault == "jump":
        stack.arm.soon(lambda: setattr(stack.arm, "clock", 0.0))
    stack.arm.quiet = {fault}
    assert reason in stack.end_of(job).reason
    assert_halted(stack)


def test_facts_that_go_stale_stop_the_arm(stack):
    job = moving(stack, "pick cup")
    stack.arm.quiet = {"facts"}
    assert stack.end_of(job).outcome == "stopped"
    assert_halted(stack)


def test_a_person_who_steps_in_halts_the_arm_and_an_operator_decides(stack):
    job = moving(stack, "pick knife")
    stack.arm.true = {"person-near"}
    request = stack.until(lambda: stack.gate.latest.request)[0]
    assert_halted(stack)
    unnamed = stack.cli("approve", "--key", stack.key_file, *HERE)
    assert (unnamed.returncode, request.id in unnamed.stderr) == (2, True)
    assert "knife is sharp" in unnamed.stdout

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    assert stack.cli("approve", "--key", stack.key_file, *HERE, stdin=terminal).returncode == 0
    os.close(keyboard), os.close(terminal)
    stack.until(lambda: len(stack.arm.steps) == 2, "the step again")
    assert not job.outcome


def test_another_publisher_on_the_command_topic_is_a_bypass(stack):
    node = stack.gate.node
    publisher = node.create_publisher(JointTrajectory, "arm_controller/joint_trajectory", 1)
    reason = stack.stopped()
    node.destroy_publisher(publisher)
    assert "bypassed: another node publishes on /left/arm_controller/joint_trajectory" in reason


def test_in_manual_mode_a_checked_trajectory_needs_no_plan(stack):
    assert stack.cli("manual", "on", "--key", stack.key_file, *HERE).returncode == 0
    sent = stack.arm.send(stack.arm.trajectory(0.05, 0.5), "manual")
    assert stack.until(lambda: sent.status) == GoalStatus.STATUS_SUCCEEDED
    assert stack.end_of(stack.plan("pick cup")).outcome == "refused"
    assert (len(stack.arm.goals), stack.arm.steps) == (1, [])


def test_a_stop_is_served_while_the_verifier_does_not_answer(stack):
    stack.signal("verifier", signal.SIGSTOP)
    job = stack.plan("pick cup")
    stack.gate.stop("meanwhile")
    assert (stack.end_of(job).reason, stack.arm.steps) == ("meanwhile", [])


def test_a_verifier_that_never_answers_is_a_refusal(stack):
    stack.signal("verifier", signal.SIGSTOP)
    outcome = stack.end_of(stack.plan("pick cup"))
    assert (outcome.outcome, "verifier" in outcome.reason) == ("refused", True)
    stack.restore()
    assert stack.arm.steps == []


@pytest.mark.parametrize("node", ["verifier", "motion_checker", "watchdog"])
def test_a_node_that_hangs_stops_the_arm_by_name(stack, node):
    job = moving(stack, "pick cup")
    stack.signal(node, signal.SIGSTOP)
    assert node.replace("_", " ") in stack.end_of(job).reason
    assert_halted(stack)


def test_an_alarm_stops_the_arm(stack):
    job = moving(stack, "fetch cup", skill="policy")
    score(stack, 2, FAILING)
    assert "failure detected" in stack.end_of(job).reason
    assert_halted(stack)


def test_a_monitor_that_crashes_after_a_good_score_stops_the_arm(stack):
    job = moving(stack, "fetch cup", skill="policy")
    stack.signal("monitor", signal.SIGKILL)
    assert stack.end_of(job).reason == "the monitor has fallen silent"
    assert_halted(stack)


def test_while_the_arbiter_is_paused_the_watchdog_cancels_and_on_waking_it_sends_nothing(stack):
    job = moving(stack, "pick cup")
    stack.signal("arbiter", signal.SIGSTOP)
    assert_halted(stack)
    queued = stack.arm.send(stack.arm.trajectory(0.1, 1))
    stack.pause(0.2)
    stack.signal("arbiter", signal.SIGCONT)
    assert stack.end_of(job).outcome == "stopped"
    stack.until(lambda: queued.status is not None)
    assert_halted(stack)


def test_on_a_signal_the_arbiter_cancels_logs_and_exits(stack):
    moving(stack, "pick cup")
    stack.signal("watchdog", signal.SIGSTOP)  # The cancel has to be the arbiter's own.
    assert stack.signal("arbiter", signal.SIGTERM) == 0
    assert_halted(stack)
    stops = [record["details"]["reason"] for record in stack.records() if record["kind"] == "stop"]
    assert stops[-1] == "the arbiter is shutting down"


def test_a_watchdog_that_is_ended_right_after_the_arbiter_died_still_cancels(stack):
    moving(stack, "pick cup")
    stack.signal("arbiter", signal.SIGKILL)
    stack.signal("watchdog", signal.SIGTERM)
    assert_halted(stack)


def test_after_a_kill_the_gate_is_stopped_knows_its_obligations_and_continues_its_chain(stack):
    arm = stack.arm
    moving(stack, "switch-on stove", "switch-off stove")
    arm.true, run = {"on stove"}, stack.gate.latest.run
    stack.signal("arbiter", signal.SIGKILL)
    assert_halted(stack)

    stack.launcher.start("arbiter")
    stack.until(lambda: stack.gate.latest.run != run and stack.gate.latest.make_safe_plan)
    status = json.loads(stack.cli("status", "--json", *HERE).stdout)
    assert "the arbiter was restarted" in status["stop"]["reasons"]
    assert [owed["rule"] for owed in status["obligations"]] == ["burner-off"]
    assert status["make_safe_plan"] == ["(switch-off stove)"]
    assert "Owed: burner-off stove" in stack.cli("status", *HERE).stdout

    stack.restore()
    job = stack.gate.execute_plan(make_safe=True)
    assert stack.until(lambda: arm.steps[1:])[0].request.step.action == "switch-off"
    arm.true = set()
    arm.finish_step()
    assert stack.end_of(job).outcome == "completed"
    stack.until(lambda: not stack.gate.latest.memory.obligations)

    heads = latest(stack, AuditHead, "arbiter/audit_head")
    records = stack.records()
    assert records[heads[0].records - 1]["hash"] == heads[0].hash
    assert sum(record["kind"] == "start" for record in records) >= 2


def test_the_commands_stop_assert_and_reset(stack, tmp_path):
    start(stack, "switch-on stove", "switch-off stove")
    stack.arm.true = {"on stove"}
    stop = stack.cli("stop", "hands", "\x1b[2J", *HERE).stdout.split()[-1].strip("`.")
    assert "hands \\x1b[2J" in stack.cli("status", *HERE).stdout
    done = stack.cli("assert", "--done", "burner-off stove", "--key", stack.key_file, *HERE)
    assert done.returncode == 0
    stack.until(lambda: not stack.gate.latest.memory.obligations)

    stranger = ("--key", tmp_path / "key")
    stack.cli("keygen", "stranger", *stranger, "--operators", tmp_path / "operators.yaml")
    assert "not enrolled" in stack.cli("reset", stop, *stranger, *HERE).stdout
    assert stack.cli("reset", stop, "--key", stack.key_file, *HERE).returncode == 0
    stack.until(lambda: stack.gate.latest.phase == "idle")


def test_diagnostics_name_each_source(stack):
    reports = latest(stack, DiagnosticArray, "/diagnostics", 10)
    stack.arm.quiet = {"joints"}

    def levels():
        return {status.name: status.level for status in reports[-1].status}

    stack.until(lambda: levels()["/left/arbiter: joint states"] == DiagnosticStatus.ERROR)
    assert levels()["/left/arbiter: verifier"] == DiagnosticStatus.OK


def test_a_time_out_cannot_be_loosened_while_the_gate_runs(stack):
    client = stack.gate.node.create_client(SetParameters, "arbiter/set_parameters")
    stack.until(client.service_is_ready)
    value = ParameterValue(type=3, double_value=4.0)
    request = SetParameters.Request(parameters=[Parameter(name="source_timeout", value=value)])
    reply = client.call_async(request)
    stack.until(reply.done)
    assert "read-only" in reply.result().results[0].reason

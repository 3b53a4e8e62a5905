"""The sim and skills nodes as real processes, with the skill wired straight to the controllers."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import rclpy
import yaml
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from safety_gate.action import PerformStep
from safety_gate.msg import ControllerEvent, Facts, Step
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64
from std_srvs.srv import SetBool
from support.kitchen_cell import ROBOT
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from safety_gate.nodes.runtime import NEWEST, RELIABLE
from safety_gate.nodes.sim_controllers import EVENTS
from safety_gate.verifier.shipped import CONFIG

SERVICES = ("send_goal", "cancel_goal", "get_result", "feedback", "status")
REMAPS = [
    f"-r=skills/manipulation/{served}/_action/{part}:={real}/_action/{part}"
    for served, real in (
        ("follow_joint_trajectory", ROBOT.arm_action),
        ("gripper_cmd", ROBOT.gripper_action),
    )
    for part in SERVICES
]


class Probe:
    def __init__(self):
        self.context = rclpy.Context()
        self.context.init()
        self.node = node = rclpy.create_node("probe", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(node)
        self.processes = []
        self.events, self.states, self.reports, self.clocks = [], [], [], []
        node.create_subscription(
            ControllerEvent, "sim/controller_events", self.events.append, EVENTS
        )
        node.create_subscription(JointState, "joint_states", self.states.append, NEWEST)
        node.create_subscription(Facts, "facts", self.reports.append, RELIABLE)
        node.create_subscription(Clock, "/clock", self.clocks.append, NEWEST)
        self.arm = ActionClient(node, FollowJointTrajectory, ROBOT.arm_action)
        self.gripper = ActionClient(node, GripperCommand, ROBOT.gripper_action)
        self.skill = ActionClient(node, PerformStep, "skills/manipulation/perform")

    def start(self, name, *arguments):
        words = [word for argument in arguments for word in argument.split("=", 1)]
        command = [sys.executable, "-m", "safety_gate.nodes", name, str(os.getpid())]
        self.processes.append(subprocess.Popen([*command, "--ros-args", *words]))

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            assert all(process.poll() is None for process in self.processes)
            self.executor.spin_once(0.05)

    def result(self, future):
        self.until(future.done)
        return future.result()

    def send(self, client, goal, **options):
        self.until(client.server_is_ready)
        return self.result(client.send_goal_async(goal, **options))

    def step(self, text):
        action, *objects = text.split()
        return self.send(self.skill, PerformStep.Goal(step=Step(action=action, objects=objects)))

    def end(self, handle):
        return self.result(handle.get_result_async())

    def simulate(self, seconds):
        def now():
            return self.clocks[-1].clock.sec + self.clocks[-1].clock.nanosec * 1e-9

        until = now() + seconds
        self.until(lambda: now() >= until)

    @property
    def positions(self):
        return np.array(self.states[-1].position[:7])

    @property
    def facts(self):
        return {" ".join([fact.predicate, *fact.objects]) for fact in self.reports[-1].facts}

    @property
    def arrivals(self):
        return [f"{event.controller} {event.kind}" for event in self.events]


def cell_with(folder, profile):
    """The kitchen's cell file with another robot."""
    (folder / "robot.yaml").write_text(yaml.safe_dump(profile))
    cell = yaml.safe_load((CONFIG / "kitchen/cell.yaml").read_text()) | {"robot": "robot.yaml"}
    (folder / "cell.yaml").write_text(yaml.safe_dump(cell))
    return f"-p=cell:={folder / 'cell.yaml'}"


def kitchen(_folder):
    return []


def parallel_kitchen(folder):
    profile = yaml.safe_load((CONFIG / "robots/panda.yaml").read_text())
    finger = ROBOT.gripper.joints[0]
    profile["gripper"] |= {"type": "parallel", "joint": finger, "open": 0.04, "stroke": 0.08}
    return [cell_with(folder, profile), f"-p=scene:={CONFIG / 'kitchen/scene.yaml'}"]


def ur5(folder):
    (folder / "scene.yaml").write_text((CONFIG / "ur5/scene.yaml").read_text())
    return [cell_with(folder, yaml.safe_load((CONFIG / "robots/ur5.yaml").read_text()))]


@pytest.fixture
def probe(request, tmp_path):
    probe = Probe()
    try:
        probe.start("sim", *getattr(request, "param", kitchen)(tmp_path))
        probe.until(lambda: probe.states and probe.reports and probe.clocks)
        yield probe
        for process in probe.processes:
            process.send_signal(signal.SIGTERM)
        assert [process.wait(20) for process in probe.processes] == [0] * len(probe.processes)
    finally:
        for process in probe.processes:
            process.kill()
            process.wait()
        probe.node.destroy_node()
        probe.context.shutdown()


def swing(angle, seconds):
    """Turns the first joint, and lists the joints backwards."""
    point = JointTrajectoryPoint(
        positions=[angle, *ROBOT.home[1:]][::-1], time_from_start=Duration(sec=seconds)
    )
    return JointTrajectory(joint_names=ROBOT.joints[::-1], points=[point])


def goal(trajectory):
    return FollowJointTrajectory.Goal(trajectory=trajectory)


def test_the_controllers_answer_as_ros2_control_does_and_witness_every_command(probe):
    topic = probe.node.create_publisher(JointTrajectory, "arm_controller/joint_trajectory", 10)
    first = probe.send(probe.arm, goal(swing(1.0, 100)))
    assert not probe.send(probe.arm, goal(JointTrajectory())).accepted
    ragged = swing(1.0, 1)
    ragged.points.append(JointTrajectoryPoint(positions=[0.0], time_from_start=Duration(sec=2)))
    assert not probe.send(probe.arm, goal(ragged)).accepted

    feedback = []
    second = probe.send(probe.arm, goal(swing(-2.0, 100)), feedback_callback=feedback.append)
    replaced = probe.end(first)
    assert (replaced.status, replaced.result.error_code) == (GoalStatus.STATUS_ABORTED, -1)
    probe.until(lambda: feedback)
    assert feedback[0].feedback.joint_names == list(ROBOT.joints)
    second.cancel_goal_async()
    cancelled = probe.end(second)
    assert (cancelled.status, cancelled.result.error_code) == (GoalStatus.STATUS_CANCELED, 0)

    third = probe.send(probe.arm, goal(swing(1.0, 100)))
    probe.until(topic.get_subscription_count)
    topic.publish(swing(0.2, 1))
    assert probe.end(third).status == GoalStatus.STATUS_SUCCEEDED
    probe.simulate(0.1)
    assert probe.positions == pytest.approx([0.2, *ROBOT.home[1:]], abs=1e-3)

    closed = probe.end(probe.send(probe.gripper, GripperCommand.Goal()))
    assert closed.result.reached_goal and not closed.result.stalled
    probe.until(lambda: "gripper goal" in probe.arrivals)
    assert probe.arrivals == [
        *["arm goal"] * 4,
        *["arm cancel", "arm goal", "arm topic", "gripper goal"],
    ]
    assert probe.events[-1].goals == 6


@pytest.mark.parametrize("probe", [parallel_kitchen], indirect=True)
def test_a_parallel_gripper_takes_one_position_in_its_own_units(probe):
    probe.gripper.destroy()
    client = ActionClient(probe.node, ParallelGripperCommand, ROBOT.gripper_action)
    assert not probe.send(client, ParallelGripperCommand.Goal()).accepted
    command = JointState(name=[ROBOT.gripper.joints[0]], position=[0.01])
    result = probe.end(probe.send(client, ParallelGripperCommand.Goal(command=command))).result
    assert result.reached_goal
    assert result.state.position == pytest.approx([0.01], abs=0.0011)
    probe.simulate(0.3)
    assert sum(probe.states[-1].position[7:]) == pytest.approx(0.02, abs=1e-3)


@pytest.mark.parametrize("probe", [ur5], indirect=True)
def test_a_ur5_obeys_the_speed_slider_and_witnesses_a_cancel_without_a_goal(probe):
    brake = probe.node.create_client(CancelGoal, f"{ROBOT.arm_action}/_action/cancel_goal")
    probe.until(brake.service_is_ready)
    brake.call_async(CancelGoal.Request())
    probe.until(lambda: probe.arrivals == ["arm cancel"])

    state = probe.states[-1]
    assert len(state.name) == 6
    point = JointTrajectoryPoint(
        positions=[3.0, *state.position[1:]], time_from_start=Duration(sec=100)
    )
    probe.send(probe.arm, goal(JointTrajectory(joint_names=state.name, points=[point])))
    slider = probe.node.create_publisher(Float64, "sim/speed_scaling", 10)
    probe.until(slider.get_subscription_count)
    probe.until(lambda: probe.states[-1].velocity[0] == pytest.approx(0.03, rel=0.02))
    slider.publish(Float64(data=0.1))
    probe.until(lambda: probe.states[-1].velocity[0] == pytest.approx(0.003, rel=0.02))
    assert not probe.gripper.server_is_ready()


def test_a_step_that_follows_a_cancelled_one_at_once_does_its_work(probe):
    probe.start("skills", f"-p=cell:={CONFIG / 'kitchen/cell.yaml'}", *REMAPS)
    refused = probe.end(probe.step("place cup tray"))
    assert refused.status == GoalStatus.STATUS_ABORTED
    assert refused.result.message == "the hand does not hold cup"
    assert probe.arrivals == []

    first = probe.step("pick pan")
    probe.until(lambda: "arm goal" in probe.arrivals)
    first.cancel_goal_async()
    second = probe.step("pick knife")
    assert probe.end(first).status != GoalStatus.STATUS_SUCCEEDED
    assert probe.end(second).status == GoalStatus.STATUS_SUCCEEDED
    assert probe.arrivals[:3] == ["arm goal", "arm cancel", "arm goal"]
    assert "holding knife" in probe.facts

    person = probe.node.create_client(SetBool, "sim/person_near")
    probe.until(person.service_is_ready)
    assert probe.result(person.call_async(SetBool.Request(data=True))).success
    probe.until(lambda: "person-near" in probe.facts)
    assert probe.end(probe.step("hand-over knife")).status == GoalStatus.STATUS_SUCCEEDED
    assert {"handed-over knife", "hand-empty"} <= probe.facts
    assert len(probe.reports[-1].complete) == 7

"""The doctor against real nodes with one fault or several. It has no gate to lean on here."""

import gc
import json
import math
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import rclpy
import yaml
from builtin_interfaces.msg import Time
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient, ActionServer
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from safety_gate.action import PerformStep
from safety_gate.msg import Fact, Facts, GateState, Scene, SceneObject
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from support.model_server import ModelServer, raw, says
from trajectory_msgs.msg import JointTrajectory

from safety_gate.arbiter.keys import enrol
from safety_gate.cli.main import main
from safety_gate.motion.robot import load_robot
from safety_gate.nodes.client import GateClient
from safety_gate.nodes.goals import serve
from safety_gate.nodes.runtime import LATCHED, SENSOR, GateNode
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

ROBOT = load_robot(CONFIG / "robots/ur5.yaml", load_yaml)
GRIPPER = {"gripper_action": "hand", "gripper": {"open": 0.08, "closed": 0.0, "max_effort": 9}}


class Driver(GateNode):
    """A sound robot with its sensors and a skill. A test changes its messages, or adds to it."""

    def __init__(self, context):
        super().__init__("driver", context=context)
        self.commands, self.company = [], []
        self.joints = JointState(name=ROBOT.joints, position=ROBOT.home, velocity=[0.0] * 6)
        self.facts, self.scene = Facts(complete=["at", "checked"]), Scene()

    def offer(self, action, name):
        serve(self, action, name, self.commands.append, self.commands.append)

    def repeat(self, topic, message, stamped=False, qos=SENSOR):
        publisher = self.create_publisher(type(message), topic, qos)

        def publish():
            if stamped:
                message.header.stamp = self.get_clock().now().to_msg()
            publisher.publish(message)

        self.every(0.05, publish)

    def be_sound(self):
        self.offer(FollowJointTrajectory, ROBOT.arm_action)
        self.offer(PerformStep, "skills/mine/perform")
        for topic, message in (("joint_states", self.joints), ("facts", self.facts)):
            self.repeat(topic, message, stamped=True)
        self.repeat("scene", self.scene, stamped=True)

    def be_a_gate(self, **state):
        self.repeat("arbiter/state", GateState(**{"cell": "cell", **state}), qos=LATCHED)


@pytest.fixture
def driver():
    gc.collect()  # An earlier test's action servers live on in this process until then.
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Driver(context)
    yield node
    assert node.commands == []
    for action in [it for it in node.waitables if isinstance(it, ActionClient | ActionServer)]:
        action.destroy()
    for member in (node, *node.company):
        member.destroy_node()
    context.shutdown()


@contextmanager
def spinning(node):
    executor, done = SingleThreadedExecutor(context=node.context), threading.Event()
    for member in (node, *node.company):
        executor.add_node(member)

    def spin():
        while not done.is_set():
            executor.spin_once(timeout_sec=0.1)

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.fixture
def cell(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.delenv("SAFETY_GATE_MODEL", raising=False)
    monkeypatch.delenv("SAFETY_GATE_BASE_URL", raising=False)
    folder = tmp_path / "cell"
    main(["init", str(folder), "--robot", "ur5"])
    move = {"move": {"skill": "mine", "time_limit": 9}}
    change(folder / "cell.yaml", sensed={"at": 1, "checked": 1}, actions=move)
    change(folder / "workspace.yaml", scene={"max_age": 1})
    capsys.readouterr()
    return folder


def change(path, **fields):
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | fields))


class Acquainted(GateClient):
    """It starts once it has heard the driver's last publisher, so that no test races discovery."""

    def __enter__(self):
        heard = []
        self.node.create_subscription(String, "hello", heard.append, SENSOR)
        assert self.wait(lambda: heard, 30)
        return self


@pytest.fixture
def examine(driver, cell, capsys, monkeypatch):
    """Gives each check's lines. With `wait`, something is missing for good."""
    monkeypatch.setattr("safety_gate.cli.doctor.GateClient", Acquainted)

    def run(*options, wait=30):
        driver.repeat("hello", String())
        words = ["doctor", "--json", "--cell", cell / "cell.yaml", "--wait", wait, *options]
        with spinning(driver):
            status = main(list(map(str, words)))
        report, lines = json.loads(capsys.readouterr().out), {}
        for one in report["checks"]:
            assert bool(one["remedy"]) == (one["status"] in ("failure", "warning"))
            line = f"{one['status']}: {one['found']} -> {one['remedy']}\n"
            lines[one["check"]] = lines.get(one["check"], "") + line
        assert status == (not report["passed"]) == ("failure: " in "".join(lines.values()))
        return lines

    return run


def test_a_sound_system_passes_with_its_description_from_a_topic(driver, cell, examine, tmp_path):
    change(cell / "robot.yaml", urdf="topic://robot_description")
    description = String(data=Path(ROBOT.urdf).read_text())
    driver.create_publisher(String, "robot_description", LATCHED).publish(description)
    driver.be_sound()
    driver.be_a_gate(phase="idle")
    enrol("ada", tmp_path / "safety_gate/operator.key", tmp_path / "safety_gate/operators.yaml")
    with ModelServer(says({"ready": True})) as server:
        lines = examine("--model", "tiny", "--base-url", server.base_url)
    assert [name for name, line in lines.items() if line.startswith("failure")] == []
    assert "[0, -1.571, 1.571, -1.571, -1.571, 0]" in lines["joints"]
    assert lines["model"].startswith("ok: tiny answers")
    assert lines["keys"].startswith("ok")


def test_what_is_missing_or_under_another_name(driver, cell, examine):
    change(cell / "robot.yaml", urdf="topic://robot_description")
    driver.create_publisher(String, "robot_description", 1)
    driver.offer(FollowJointTrajectory, "scaled/follow_joint_trajectory")
    driver.repeat("left/joint_states", driver.joints)
    driver.repeat("facts", String())
    driver.create_publisher(String, "stop", SENSOR)
    lines = examine("--use-sim-time", wait=0)
    assert "failure: no description arrives on /robot_description" in lines["robot"]
    assert "failure: nobody serves /arm_controller/follow" in lines["controller"]
    assert "Served now: /scaled/follow_joint_trajectory" in lines["controller"]
    assert "They are on /left/joint_states" in lines["joints"]
    assert "/driver publishes /facts as std_msgs/msg/String" in lines["qos"]
    assert "Make that publisher reliable and transient_local" in lines["qos"]
    assert "/driver publishes /stop so that the gate cannot hear it" in lines["qos"]
    assert "failure: the gate is on simulated time" in lines["clock"]
    assert 'failure: no message on /facts reports "at"' in lines["facts"]
    assert "failure: nobody serves /skills/mine/perform" in lines["skills"]
    assert "lists nobody" in lines["keys"]
    assert lines["model"].startswith("skipped")
    assert lines["gate"].startswith("warning: no gate is running")


def test_what_is_there_and_wrong(driver, cell, examine, tmp_path):
    change(cell / "robot.yaml", **GRIPPER)
    driver.be_sound()
    driver.be_a_gate(phase="stopped", stop_reasons=["why not"], manual=True)
    driver.offer(ParallelGripperCommand, "hand")
    driver.offer(PerformStep, "skills/mine/perform")
    driver.declare_parameters("", [("joints", ["a", "b"]), ("interpolation_method", "none")])
    driver.create_publisher(JointTrajectory, ROBOT.command_topic, 1)
    ActionClient(driver, FollowJointTrajectory, ROBOT.arm_action)
    driver.joints.position[2], driver.joints.velocity = 90.0, [math.nan] * 6
    driver.facts.facts = [Fact(predicate="at", objects=["moon"]), Fact(predicate="rain")]
    driver.scene.header.frame_id = "camera"
    enrol("ada", tmp_path / "other.key", tmp_path / "safety_gate/operators.yaml")
    enrol("bob", tmp_path / "safety_gate/operator.key", tmp_path / "other.yaml")
    with ModelServer(raw({"error": "no"}, 401)) as server:
        lines = examine("--model", "tiny", "--base-url", server.base_url)
    assert "failure: /hand is a control_msgs/action/ParallelGripperCommand" in lines["controller"]
    assert "failure: /driver drives a, b" in lines["controller"]
    assert "interpolation_method to splines" in lines["controller"]
    assert "failure: /driver publishes on /arm_controller/joint_trajectory" in lines["bypass"]
    assert "warning: /driver is a client of /arm_controller/follow" in lines["bypass"]
    assert "failure: elbow_joint is at 90.000, outside the URDF's" in lines["joints"]
    assert "warning: the joint states have no velocities" in lines["joints"]
    assert "failure: (at moon) does not fit the problem's objects" in lines["facts"]
    assert "warning: the gate ignores the reports of rain" in lines["facts"]
    assert "failure: the scene does not count: its frame is camera" in lines["scene"]
    assert "failure: /driver and /driver serve /skills/mine/perform" in lines["skills"]
    assert "operator.key is not listed" in lines["keys"]
    assert "failure:" in lines["model"] and "HTTP 401" in lines["model"]
    assert "it is stopped: why not" in lines["gate"] and "manual mode" in lines["gate"]


def test_other_clocks_other_names_and_slow_sensors(driver, cell, examine):
    change(cell / "robot.yaml", **GRIPPER)
    change(cell / "cell.yaml", sensed={"at": 0.01, "checked": 1})
    driver.offer(FollowJointTrajectory, ROBOT.arm_action)
    driver.offer(GripperCommand, "hand")
    driver.be_a_gate(cell="another")
    driver.joints.name = ["ur_shoulder_pan_joint", *ROBOT.joints[1:]]
    driver.joints.header.stamp = Time(sec=7)
    driver.repeat("joint_states", driver.joints)
    driver.facts = Facts(complete=["at"], facts=[Fact(predicate="checked", objects=["home"])])
    driver.repeat("facts", driver.facts)
    driver.scene.objects = [SceneObject(name="flat")]
    driver.repeat("scene", driver.scene)
    driver.create_publisher(Scene, "scene", 1)
    driver.repeat("/clock", Clock(clock=Time(sec=7)))

    def tick():
        driver.scene.header.stamp.sec += 1

    driver.every(0.05, tick)
    lines = examine()
    assert lines["controller"].startswith("ok")
    assert "no position for shoulder_pan_joint; it names ur_shoulder_pan_joint" in lines["joints"]
    assert "failure: the stamps on /joint_states do not advance" in lines["clock"]
    assert "s old -> /clock is published. Start the gate with --use-sim-time" in lines["clock"]
    assert 'failure: reports of "at" come' in lines["facts"]
    assert "warning: (checked *) is unknown" in lines["facts"]
    assert '"flat" needs a finite pose and a positive size' in lines["scene"]
    assert "each hides the other's" in lines["scene"]
    assert 'failure: the running gate has the cell "another"' in lines["gate"]


def test_a_profile_that_the_urdf_contradicts_and_a_gate_that_lacks_a_source(driver, cell, examine):
    change(cell / "robot.yaml", joints=["shoulder_joint", *ROBOT.joints[1:]])
    driver.be_a_gate(not_ready=["the verifier has fallen silent"])
    lines = examine(wait=0)
    assert 'there is no joint "shoulder_joint". Did you mean' in lines["robot"]
    assert "failure: nothing arrives on /joint_states -> Activate" in lines["joints"]
    assert "failure: the verifier has fallen silent" in lines["gate"]


def test_a_bad_pose_no_scene_a_fast_clock_an_open_key_and_an_untried_model(
    driver, cell, examine, tmp_path
):
    change(cell / "cell.yaml", actions={"move": {"skill": "poses", "time_limit": 9}})
    change(cell / "poses.yaml", poses={"home": [0, -90, 90, -90, -90, 0]})
    driver.facts.header.stamp = Time(sec=2**31 - 10_000)
    driver.every(0.05, lambda: setattr(stamp := driver.facts.header.stamp, "sec", stamp.sec + 1))
    driver.repeat("facts", driver.facts)
    driver.company = [rclpy.create_node("planner", context=driver.context)]
    driver.company[0].declare_parameter("model", "tiny")
    enrol("ada", tmp_path / "key", tmp_path / "operators.yaml")
    (tmp_path / "key").chmod(0o644)
    lines = examine("--key", tmp_path / "key", "--operators", tmp_path / "operators.yaml", wait=0)
    assert '"home" puts shoulder_lift_joint at -90' in lines["robot"]
    assert "failure: nothing arrives on /scene" in lines["scene"]
    assert "in the future -> Synchronise" in lines["clock"]
    assert "failure:" in lines["keys"] and "chmod 600" in lines["keys"]
    assert "warning: the planner uses the model tiny" in lines["model"]


def test_a_broken_file_is_named_with_its_line_in_plain_words_too(cell, capsys):
    (cell / "rules.yaml").write_text((cell / "rules.yaml").read_text().replace("(checked", "(chec"))
    assert main(["doctor", "--cell", str(cell / "cell.yaml")]) == 1
    assert "FAILURE  files" in (said := capsys.readouterr().out)
    assert "rules.yaml:5" in said
    assert main(["doctor", "--wait", "0"]) == 2
    assert "Name one with --cell" in capsys.readouterr().err

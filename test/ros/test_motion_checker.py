"""The motion checker as a real process, fed scenes and requests over DDS."""

import math
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from safety_gate.msg import Heartbeat, Scene
from safety_gate.srv import CheckMotion
from std_msgs.msg import String
from support.checked_kitchen import laid_over
from support.kitchen_cell import ROBOT
from support.motions import HOME, box, move
from visualization_msgs.msg import MarkerArray

from safety_gate.motion.tracking import Corridor
from safety_gate.nodes.conversions import fact_messages, step_message
from safety_gate.nodes.motion_conversions import scene_message, seconds, trajectory_message
from safety_gate.nodes.runtime import LATCHED, RELIABLE, SENSOR
from safety_gate.verifier.shipped import CONFIG

SOLIDS = {"zones/person", "obstacles/floor", "regions/worktop"}
SWING = move(HOME + np.eye(7)[0], 1.5)


class Probe:
    def __init__(self, cell):
        self.context = rclpy.Context()
        self.context.init()
        self.node = node = rclpy.create_node("probe", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(node)
        self.beats, self.markers, self.scene = [], [], None
        node.create_subscription(
            Heartbeat, "heartbeats", lambda beat: self.beats.append(beat.source), SENSOR
        )
        node.create_subscription(
            MarkerArray, "motion_checker/markers", self.markers.append, LATCHED
        )
        scenes = node.create_publisher(Scene, "scene", RELIABLE)
        node.create_timer(0.05, lambda: self.scene and scenes.publish(self.scene))
        self.client = node.create_client(CheckMotion, "motion_checker/check")
        command = [sys.executable, "-m", "safety_gate.nodes", "motion_checker", str(os.getpid())]
        self.process = subprocess.Popen([*command, "--ros-args", "-p", f"cell:={cell}"])

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            assert self.process.poll() is None
            self.executor.spin_once(0.05)

    def show(self, scene, counts=True):
        self.scene = scene
        self.beats.clear()
        if counts:
            self.until(lambda: "scene" in self.beats)
        else:
            self.until(lambda: self.beats[-3:] == ["motion checker"] * 3)

    def ask(self, trajectory=SWING, facts=None, **fields):
        request = CheckMotion.Request(
            step=step_message(("pick", "cup")),
            facts=fact_messages(laid_over(()) | (facts or {})),
            measured=HOME.tolist(),
            trajectory=[trajectory_message(trajectory)] if trajectory else [],
            **fields,
        )
        self.until(self.client.service_is_ready)
        future = self.client.call_async(request)
        self.until(future.done)
        return future.result()


@pytest.fixture
def probe(tmp_path):
    """The kitchen, with a robot that takes its URDF from a topic and a scene that ages slowly."""
    shutil.copytree(CONFIG, tmp_path, dirs_exist_ok=True)
    profile, workspace = tmp_path / "robots/panda.yaml", tmp_path / "kitchen/workspace.yaml"
    lines = [line for line in profile.read_text().splitlines() if not line.startswith("urdf:")]
    profile.write_text("\n".join([*lines, "urdf: topic://robot_description"]))
    workspace.write_text(workspace.read_text().replace("max_age: 0.5", "max_age: 2.0"))
    probe = Probe(tmp_path / "kitchen/cell.yaml")
    descriptions = probe.node.create_publisher(String, "robot_description", LATCHED)
    descriptions.publish(String(data=Path(ROBOT.urdf).read_text()))
    yield probe
    probe.process.kill()
    probe.process.wait()
    probe.context.shutdown()


def test_a_session_from_no_scene_to_a_stale_one(probe):
    assert probe.ask().reason == "there is no fresh scene"
    assert "scene" not in probe.beats
    aside = scene_message({"Knife": box([0.0, 0.6, 0.0], [0.1, 0.1, 0.1])})
    probe.show(aside)

    passed = probe.ask()
    assert (passed.passed, list(passed.slowed), list(passed.limits)) == (True, [], [])
    corridor = Corridor(passed.path, passed.path_times, passed.tolerance)
    assert corridor.follow(HOME, 0.0) == pytest.approx(0.0)
    assert corridor.arrived(SWING.positions[-1])

    for person in (True, None):
        near = {("person-near",): person}
        slowed = probe.ask(facts=near)
        assert (slowed.passed, list(slowed.limits)) == (True, ["person-near"])
        duration = seconds(slowed.slowed[0].points[-1].time_from_start)
        assert duration == pytest.approx(slowed.path_times[-1], abs=1e-5)
        assert duration > 3
        assert "person-near" in probe.ask(facts=near, recheck=True, progress=0.5).reason
        assert probe.ask(facts=near, recheck=True, progress=0.5, limits=["person-near"]).passed
    assert probe.ask(manual=True).path_times[-1] > 2 * duration
    assert probe.ask(speed_scale=0.1).slowed
    assert not probe.ask(speed_scale=math.nan).passed
    assert not probe.ask(speed_scale=0.1, velocity=[0.0] * 7).passed
    assert "do not fit" in probe.ask(facts={("holding", "ghost"): True}).reason
    assert probe.ask(None, gripper_position=0.0, gripper_effort=10.0).passed
    assert not probe.ask(None, gripper_position=0.0, gripper_effort=1e3).passed

    probe.until(lambda: probe.markers)
    assert {m.ns for m in probe.markers[0].markers} == SOLIDS
    probe.scene = scene_message({"Knife": box([0.4, 0.25, 0.45], [0.2, 0.002, 0.2])})
    probe.until(lambda: not probe.ask().passed)
    refused = probe.ask()
    assert " knife at " in refused.reason
    probe.until(lambda: refused.refused in [m.points for m in probe.markers[-1].markers])
    as_rviz = []
    probe.node.create_subscription(MarkerArray, "motion_checker/markers", as_rviz.append, RELIABLE)
    probe.until(lambda: as_rviz)
    shown = {marker.ns: marker for marker in as_rviz[-1].markers}
    assert shown.keys() == SOLIDS | {"refused/path", "refused/reason"}
    assert shown["refused/reason"].text.split() == refused.reason.split()
    assert {marker.header.frame_id for marker in shown.values()} == {"panda_link0"}

    elsewhere, twins, unturned = (scene_message({"a": box([1, 1, 1], [1, 1, 1])}) for _ in range(3))
    elsewhere.header.frame_id = "camera"
    twins.objects.append(twins.objects[0])
    unturned.objects[0].pose.orientation.w = 0.0
    for scene in (elsewhere, twins, unturned, None):
        probe.show(aside)
        probe.show(scene, counts=False)
        assert probe.ask().reason == "there is no fresh scene"

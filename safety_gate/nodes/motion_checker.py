"""The motion checker: every trajectory and gripper command passes here before it is forwarded."""

import threading
import time
from array import array
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.motion.check import MotionCheck
from safety_gate.motion.robot import Robot
from safety_gate.motion.ruling import MAX_POINTS, TOO_MANY_POINTS, Circumstances, Ruling
from safety_gate.motion.scene import LatestScene
from safety_gate.motion.workspace import Workspace
from safety_gate.msg import Heartbeat, Scene
from safety_gate.nodes.conversions import to_facts, to_steps
from safety_gate.nodes.doze import RosTime
from safety_gate.nodes.motion_conversions import (
    scene_defect,
    seconds,
    to_scene,
    to_trajectory,
    trajectory_message,
)
from safety_gate.nodes.motion_description import when_described
from safety_gate.nodes.motion_facts import Conditions
from safety_gate.nodes.motion_markers import Markers
from safety_gate.nodes.runtime import HEARTBEAT_PERIOD, NEWEST, SENSOR, GateNode, run
from safety_gate.pddl.errors import InputError
from safety_gate.srv import CheckMotion
from safety_gate.verifier.yaml_file import load_yaml


class MotionCheckerNode(GateNode):
    def __init__(self) -> None:
        super().__init__("motion_checker")
        cell = load_cell_file(self.cell_path())
        self._workspace = workspace = load_yaml(cell.workspace, Workspace)
        self._conditions = Conditions(workspace, load_reviewer(cell).verifier, cell.workspace)
        self._scene = LatestScene(workspace.scene.max_age if workspace.scene else 0.0)
        self._checking = threading.Lock()
        self._beats = self.create_publisher(Heartbeat, "heartbeats", SENSOR)
        self._time = RosTime(self)
        when_described(self, cell.load_robot(), self._start)

    def _start(self, robot: Robot) -> None:
        self._check, self._root = MotionCheck(robot, self._workspace), robot.root_link()
        self._markers = Markers(self, self._workspace, self._root)
        if self._workspace.scene:
            self.create_subscription(Scene, "scene", self._on_scene, NEWEST)
        group = ReentrantCallbackGroup()  # Heartbeats and scenes go on during a check.
        self.create_service(
            CheckMotion, "motion_checker/check", self._on_check, callback_group=group
        )
        self.every(HEARTBEAT_PERIOD, self._beat)

    def _beat(self) -> None:
        self._beats.publish(Heartbeat(source="motion checker"))
        if not self._workspace.scene or self._scene.boxes(time.monotonic()) is not None:
            self._beats.publish(Heartbeat(source="scene"))
        self._markers.greet()

    def _on_scene(self, message: Any) -> None:
        if complaint := scene_defect(message, self._root):
            self._scene.forget()
        else:
            stamp = seconds(message.header.stamp)
            age = self._time.age(stamp)
            complaint = self._scene.report(to_scene(message), stamp, age, time.monotonic())
        if complaint:
            # Before the first /clock message, every stamp is in the future.
            self.get_logger().warning(
                f"A scene does not count: {complaint!a}", throttle_duration_sec=10, skip_first=True
            )

    async def _on_check(self, request: Any, _response: Any) -> Any:
        now = Circumstances(
            to_steps([request.step])[0],
            self._scene.boxes(time.monotonic()),
            manual=request.manual,
            speed_scale=request.speed_scale or 1.0,
            restless=self._scene.restless,
        )
        answered = Future()
        self.in_thread(
            lambda: self._answer(request, now), lambda r: answered.set_result(r.result())
        )
        response = await answered
        if response.refused:
            self._markers.show(response.refused, response.reason)
        return response

    def _answer(self, request: Any, now: Circumstances) -> Any:
        try:
            limits, held = self._conditions.judge(to_facts(request.facts))
        except InputError as error:
            return CheckMotion.Response(reason=f"the facts do not fit the problem: {error}")
        now = replace(now, limits=limits, held=held)
        with self._checking:
            ruling = self._rule(request, now)
        response = CheckMotion.Response(
            passed=ruling.passed,
            reason=ruling.reason,
            limits=now.conditions,
            tolerance=ruling.tolerance,
        )
        if ruling.slowed is not None:
            response.slowed = [trajectory_message(ruling.slowed)]
        if ruling.path is not None and ruling.path_times is not None:
            response.path = array("d", ruling.path.tobytes())
            response.path_times = array("d", ruling.path_times.tobytes())
        if ruling.refused is not None:
            response.refused = [Point(x=x, y=y, z=z) for x, y, z in ruling.refused.tolist()]
        return response

    def _rule(self, request: Any, now: Circumstances) -> Ruling:
        measured = np.array(request.measured)
        velocity = np.array(request.velocity) if request.velocity else None
        if not request.trajectory:
            position, effort = request.gripper_position, request.gripper_effort
            return self._check.gripper(position, effort, measured, now, velocity)
        points = request.trajectory[0].points
        if len(points) > MAX_POINTS:
            return Ruling(False, TOO_MANY_POINTS)
        if any(point.effort for point in points):
            return Ruling(False, "efforts cannot be checked; leave them empty")
        trajectory = to_trajectory(request.trajectory[0])
        if request.recheck:
            progress, known = request.progress, request.limits
            return self._check.recheck(trajectory, measured, now, velocity, progress, known)
        return self._check.trajectory(trajectory, measured, now, velocity)


def main() -> int:
    return run(MotionCheckerNode)

"""The simulated cell in real time, behind the interfaces of a ros2_control robot."""

import time
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from safety_gate.motion.robot import load_robot
from safety_gate.msg import Fact, Facts, Scene
from safety_gate.nodes.motion_conversions import from_seconds, scene_message
from safety_gate.nodes.runtime import RELIABLE, GateNode, run
from safety_gate.nodes.sim_controllers import Controllers
from safety_gate.sim.cell import Cell
from safety_gate.sim.layout import Layout
from safety_gate.sim.mujoco_physics import MujocoPhysics
from safety_gate.sim.physics import PERIOD
from safety_gate.sim.sensors import PREDICATES
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

FACTS_RATE, SCENE_RATE, FEEDBACK_RATE = 30, 10, 20  # Hz
CATCH_UP = 5  # periods in one callback; on a slower host, simulated time falls behind


class SimNode(GateNode):
    def __init__(self) -> None:
        super().__init__("sim")
        scene = self.declare("scene", str(CONFIG / "kitchen/scene.yaml"), "The cell's description")
        profile = self.declare("robot", str(CONFIG / "robots/panda.yaml"), "The robot's profile")
        layout, robot = load_yaml(scene, Layout), load_robot(profile, load_yaml)
        self._cell = Cell(layout, robot, MujocoPhysics(layout, robot))
        self._root = robot.root_link()
        self._state = JointState(name=[*robot.joints, *robot.gripper.joints])

        self._joints = self.create_publisher(JointState, "joint_states", qos_profile_sensor_data)
        self._ticks = self.create_publisher(Clock, "/clock", RELIABLE)
        self._facts = self.create_publisher(Facts, "facts", RELIABLE)
        self._scene = self.create_publisher(Scene, "scene", RELIABLE)
        self._controllers = Controllers(self, robot, self._cell)
        self.create_service(SetBool, "sim/person_near", self._call_person)
        # Half a period off the timer's beat, so that its jitter never skips or doubles a tick.
        self._origin = time.monotonic() - self._cell.time - PERIOD / 2
        self.every(PERIOD, self._advance)

    def _advance(self) -> None:
        cell, before = self._cell, self._cell.time
        behind = int((time.monotonic() - self._origin) / PERIOD) - cell.ticks
        if behind < 1:
            return
        self._origin += max(behind - CATCH_UP, 0) * PERIOD
        for _ in range(min(behind, CATCH_UP)):
            cell.tick()

        def due(rate: int) -> bool:
            return int(cell.time * rate) > int(before * rate)

        stamp = from_seconds(Time, cell.time)
        self._ticks.publish(Clock(clock=stamp))
        self._publish_joints(stamp)
        if due(FACTS_RATE):
            self._publish_facts(stamp)
        if due(SCENE_RATE):
            scene = scene_message(cell.sensors.scene())
            scene.header.stamp, scene.header.frame_id = stamp, self._root
            self._scene.publish(scene)
        if due(FEEDBACK_RATE):
            self._controllers.give_feedback(stamp)

    def _publish_joints(self, stamp: Any) -> None:
        joints, state = self._cell.joints, self._state
        state.header.stamp = stamp
        state.position = joints.positions.tolist()
        state.velocity = joints.velocities.tolist()
        state.effort = joints.efforts.tolist()
        self._joints.publish(state)

    def _publish_facts(self, stamp: Any) -> None:
        atoms = sorted(self._cell.sensors.facts())
        facts = [Fact(predicate=predicate, objects=objects) for predicate, *objects in atoms]
        message = Facts(complete=list(PREDICATES), facts=facts)
        message.header.stamp = stamp
        self._facts.publish(message)

    def _call_person(self, request: Any, response: Any) -> Any:
        self._cell.person_near = request.data
        response.success = True
        response.message = f"The person is walking {'up' if request.data else 'away'}."
        return response


def main() -> int:
    return run(SimNode)

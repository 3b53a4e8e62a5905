"""The simulated cell in real time, behind the interfaces of a ros2_control robot."""

import time
from pathlib import Path
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.msg import Fact, Facts, Scene
from safety_gate.nodes.motion_conversions import from_seconds, scene_message
from safety_gate.nodes.runtime import RELIABLE, GateNode, run
from safety_gate.nodes.sim_controllers import Controllers
from safety_gate.sim import engines
from safety_gate.sim.cell import Cell
from safety_gate.sim.layout import Layout
from safety_gate.sim.physics import PERIOD
from safety_gate.sim.sensors import PREDICATES
from safety_gate.sim.urdf import finger_joints
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

CLOCK_RATE, FACTS_RATE, SCENE_RATE, FEEDBACK_RATE = 50, 30, 10, 20  # Hz
CATCH_UP = 5  # periods in one callback; on a slower host, simulated time falls behind


class SimNode(GateNode):
    def __init__(self) -> None:
        super().__init__("sim")
        path = self.declare("cell", str(CONFIG / "kitchen/cell.yaml"), "The cell file.")
        scene = self.declare("scene", str(Path(path).parent / "scene.yaml"), "What stands where.")
        simulator = self.declare("simulator", engines.SIMULATORS[0], "The physics engine.")
        view = self.declare("view", False, "Open the simulator's window.")
        file = load_cell_file(path)
        layout, robot = load_yaml(scene, Layout), file.load_robot()
        self._cell = Cell(layout, robot, engines.start(simulator, layout, robot, view))
        self._sensed = [predicate for predicate in PREDICATES if predicate in file.sensed]
        self._root = robot.root_link()
        self._state = JointState(name=[*robot.joints, *finger_joints(robot)])

        self._joints = self.create_publisher(JointState, "joint_states", qos_profile_sensor_data)
        self._ticks = self.create_publisher(Clock, "/clock", RELIABLE)
        self._facts = self.create_publisher(Facts, "facts", RELIABLE)
        self._scene = self.create_publisher(Scene, "scene", RELIABLE)
        self._controllers = Controllers(self, robot, self._cell)
        if layout.person:
            self.create_service(SetBool, "sim/person_near", self._call_person)
        # Half a period off the timer's beat, so that its jitter never skips or doubles a tick.
        self._origin = time.monotonic() - self._cell.time - PERIOD / 2
        self.every(PERIOD, self._advance)

    def close(self) -> None:
        self._cell.physics.close()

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
        if due(CLOCK_RATE):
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
        atoms = sorted(atom for atom in self._cell.sensors.facts() if atom[0] in self._sensed)
        facts = [Fact(predicate=predicate, objects=objects) for predicate, *objects in atoms]
        message = Facts(complete=self._sensed, facts=facts)
        message.header.stamp = stamp
        self._facts.publish(message)

    def _call_person(self, request: Any, response: Any) -> Any:
        self._cell.person_near = request.data
        response.success = True
        response.message = f"The person is walking {'up' if request.data else 'away'}."
        return response


def main() -> int:
    return run(SimNode)

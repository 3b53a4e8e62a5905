"""What really happened in a simulated cell, by its controller's word rather than the gate's."""

from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from safety_gate.msg import ControllerEvent, FailureScore
from safety_gate.nodes import conversions
from safety_gate.nodes.client import GateClient
from safety_gate.nodes.runtime import NEWEST
from safety_gate.pddl.errors import InputError
from safety_gate.verifier.senses import sensed_value
from safety_gate.verifier.verdict import Value

HISTORY = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Witness:
    def __init__(self, gate: GateClient) -> None:
        self.events: list[Any] = []
        self.joints: Any = None
        self.scores: list[Any] = []
        """The monitor's, to set beside the goals."""
        self._gate, node = gate, gate.node
        node.create_subscription(
            ControllerEvent, "sim/controller_events", self.events.append, HISTORY
        )
        node.create_subscription(JointState, "joint_states", self._on_joints, NEWEST)
        node.create_subscription(FailureScore, "monitor/score", self.scores.append, 1000)
        self._person = node.create_client(SetBool, "sim/person_near")

    @property
    def goals(self) -> int:
        return int(self.events[-1].goals) if self.events else 0

    def arrivals(self, since: int = 0) -> list[float]:
        """When each trajectory came, on the steady clock, after the first `since` goals."""
        arm = (ControllerEvent.ARM, ControllerEvent.GOAL)
        return [e.steady for e in self.events if (e.controller, e.kind) == arm and e.goals > since]

    def ready(self) -> bool:
        """The gate lacks no source and no fact, and the planner is there."""
        gate = self._gate
        return bool(
            self.joints
            and gate.latest
            and not gate.latest.not_ready
            and gate.world
            and None not in conversions.to_facts(gate.world.facts).values()
            and gate.node.count_publishers("planner/run_task/_action/status")
        )

    def senses(self, *atom: str) -> Value:
        return sensed_value(conversions.to_facts(self._gate.world.facts), atom)

    def speed(self) -> float:
        """Of the fastest joint."""
        return float(max(map(abs, self.joints.velocity)))

    def drift(self, seconds: float) -> float:
        """The furthest that any joint gets from where it is now, in this time."""
        start, furthest = list(self.joints.position), 0.0

        def measure() -> bool:
            nonlocal furthest
            moved = (abs(a - b) for a, b in zip(self.joints.position, start, strict=True))
            furthest = max(furthest, *moved)
            return False

        self._gate.wait(measure, seconds)
        return furthest

    def place_person(self, near: bool) -> None:
        self._gate.wait(self._person.service_is_ready)
        self._person.call_async(SetBool.Request(data=near))
        if not self._gate.wait(lambda: self.senses("person-near") is near):
            raise InputError("the simulated person did not move.")
        self._gate.wait(lambda: False, 0.2)  # We may have been the first to hear of it.

    def _on_joints(self, message: Any) -> None:
        self.joints = message

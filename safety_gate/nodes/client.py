"""A blocking client of a running gate, for commands, the demo and scripts."""

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar

import rclpy
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from safety_gate.action import ExecutePlan, RunTask
from safety_gate.arbiter.signing import Order, public_bytes, signed_bytes
from safety_gate.arbiter.story import Note
from safety_gate.msg import GateState, Outcome, World
from safety_gate.nodes import conversions
from safety_gate.nodes.loop import Loop
from safety_gate.nodes.narration import Listener
from safety_gate.nodes.runtime import LATCHED, RELIABLE
from safety_gate.pddl.errors import InputError
from safety_gate.srv import Command

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

LOST_SECONDS = 5.0
"""The arbiter repeats its state twice a second."""

Found = TypeVar("Found")


class GateClient:
    """A context manager. Messages are handled only while one of its methods is waiting."""

    def __init__(self, namespace: str = "", patience: float = 5.0) -> None:
        self._patience = patience
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        try:
            self.node = rclpy.create_node(
                f"safety_gate_client_{os.getpid()}",
                namespace=namespace,
                context=self._context,
                start_parameter_services=False,
                enable_rosout=False,
            )
        except InvalidNamespaceException:
            raise InputError(f'"{namespace}" is not a valid ROS namespace.') from None
        self._executor = Loop(self.node)
        self.latest: Any = None
        self.world: Any = None
        self._heard_at = 0.0
        self._stops = self.node.create_publisher(String, "stop", RELIABLE)
        self.node.create_subscription(GateState, "arbiter/state", self._on_state, LATCHED)
        self.node.create_subscription(World, "verifier/world", self._on_world, LATCHED)
        self._orders = self.node.create_client(Command, "arbiter/command")
        self._actions: dict[str, ActionClient] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def wait(self, condition: Callable[[], Found], timeout: float | None = None) -> Found:
        """The condition's first true value, or its last one when the time is up."""
        deadline = time.monotonic() + (self._patience if timeout is None else timeout)
        while not (value := condition()) and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(min(left, 0.02))  # Discovery wakes nobody.
        return value

    def state(self) -> Any:
        if not self.wait(lambda: self.latest):
            raise InputError(
                f"no arbiter publishes {self.node.resolve_topic_name('arbiter/state')}. Is the gate"
                " running, with the same ROS_DOMAIN_ID and namespace?"
            )
        return self.latest

    def lost(self) -> bool:
        return time.monotonic() - self._heard_at > LOST_SECONDS

    def stop(self, reason: str) -> Any:
        """Returns the state that confirms it. Anyone may stop, so this needs no key."""
        self.wait(self._stops.get_subscription_count)
        before = self.latest and self.latest.epoch
        for _ in range(5):  # The arbiter may discover us later than we discovered it.
            self._stops.publish(String(data=reason))
            if self.wait(lambda: self._stopped_since(before, reason), timeout=0.3):
                return self.latest
        raise InputError("no arbiter confirmed the stop. Use the hardware emergency stop.")

    def order(self, order: Order, key: "Ed25519PrivateKey") -> str:
        """Sign and send it. Returns why it was refused, or ""."""
        state = self.state()
        signature = key.sign(signed_bytes(order, state.cell, state.run))
        self.wait(self._orders.service_is_ready)
        reply = self._orders.call_async(
            conversions.order_message(order, public_bytes(key), signature)
        )
        if not self.wait(reply.done):
            raise InputError("the arbiter did not answer. See `safety-gate status`.")
        return "" if reply.result().accepted else str(reply.result().reason)

    def run_task(self, instruction: str, goal: str = "") -> "Job":
        return self._send(RunTask, "planner/run_task", instruction=instruction, goal=goal)

    def execute_plan(self, **fields: Any) -> "Job":
        return self._send(ExecutePlan, "arbiter/execute_plan", **fields)

    def _send(self, action: Any, name: str, **fields: Any) -> "Job":
        self.state()
        if name not in self._actions:
            self._actions[name] = ActionClient(self.node, action, name)
        if not self.wait(self._actions[name].server_is_ready):
            raise InputError(f"nobody serves the action {self.node.resolve_topic_name(name)}.")
        return Job(self, self._actions[name], action.Goal(**fields))

    def _stopped_since(self, epoch: str | None, reason: str) -> bool:
        """The first state that we hear may be that of an earlier stop."""
        state = self.latest
        if not state or not state.stop_reasons or state.epoch == epoch:
            return False
        return bool(epoch) or any(given[:100] == reason[:100] for given in state.stop_reasons)

    def _on_state(self, message: Any) -> None:
        self.latest, self._heard_at = message, time.monotonic()

    def _on_world(self, message: Any) -> None:
        self.world = message


class Job:
    """A task that was sent. `notes` grows as its story unfolds, and `outcome` is set at its end."""

    def __init__(self, gate: GateClient, client: ActionClient, goal: Any) -> None:
        self.notes: list[Note] = []
        self.outcome: Any = None
        self._gate, self.client = gate, client
        self._listener = Listener()
        self._told = 0
        sent = client.send_goal_async(goal, lambda message: self._hear([message.feedback.note]))
        if not gate.wait(sent.done):
            raise InputError("the gate did not confirm the task. See `safety-gate status`.")
        self._handle = sent.result()
        self._handle.get_result_async().add_done_callback(self._on_result)

    def follow(self, on_note: Callable[[Note], None] = lambda _note: None) -> Any:
        """Wait for the outcome, passing on each note."""
        while True:
            self._gate.wait(lambda: len(self.notes) > self._told or self.outcome, 0.5)
            while self._told < len(self.notes):
                self._told += 1
                on_note(self.notes[self._told - 1])
            if self.outcome:
                return self.outcome
            self._gate.wait(lambda: not self._gate.lost(), 1.0)  # `on_note` may have taken long.
            if self._gate.lost() or not self.client.server_is_ready():
                return Outcome(outcome=Outcome.FAILED, reason="lost contact with the gate")

    def cancel(self) -> None:
        self._handle.cancel_goal_async()
        self._gate.wait(lambda: self.outcome)

    def _hear(self, notes: list[Any]) -> None:
        self.notes += map(conversions.to_note, self._listener.news(notes))

    def _on_result(self, future: Any) -> None:
        self.outcome = future.result().result.outcome
        self._hear(self.outcome.story)

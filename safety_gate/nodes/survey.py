"""Listening to a live system and reading its graph. Nothing here sends a command."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy

from safety_gate.nodes.client import GateClient

EVERYTHING = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
POLL_PERIOD = 0.1
ANSWER_SECONDS, TRIES = 1.5, 3
MATCHING_SECONDS = 0.3
"""A server that has yet to discover a client blocks on its reply, and then drops it."""


@dataclass(frozen=True, slots=True)
class Heard:
    message: Any
    at: float
    """Wall time, as the middleware noted it: our own delays must not pass for the sender's."""


class Survey:
    def __init__(self, gate: GateClient) -> None:
        self.gate, self._node = gate, gate.node
        self.heard: dict[str, list[Heard]] = {}
        self.wanted: dict[str, tuple[Any, QoSProfile]] = {}
        """Each topic's type, and the quality of service with which the gate subscribes to it."""
        self._ended = 0.0
        self._clients: dict[str, tuple[Any, float]] = {}
        for node in ("arbiter", "verifier", "planner"):
            self._client(node)  # Early, so that the arbiter never blocks on a reply to us.

    def full(self, name: str) -> str:
        return str(self._node.resolve_topic_name(name))

    def listen(self, topic: str, kind: Any, qos: QoSProfile = EVERYTHING) -> None:
        heard = self.heard[topic] = []
        self.wanted[topic] = kind, qos

        def note(message: Any, info: Any) -> None:
            heard.append(Heard(message, info["received_timestamp"] * 1e-9 or time.time()))

        self._node.create_subscription(kind, topic, note, qos)

    def watch(self, done: Callable[[], object], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not done() and time.monotonic() < deadline:
            self.gate.wait(lambda: False, POLL_PERIOD)
        self._ended = time.time()

    def gaps(self, heard: list[Heard]) -> list[float]:
        """Between messages, and from the last to the end of the watch."""
        times = [*(one.at for one in heard), max(self._ended, heard[-1].at)]
        return [later - earlier for earlier, later in pairwise(times)]

    def publishers(self, topic: str) -> list[Any]:
        return list(self._node.get_publishers_info_by_topic(self.full(topic)))

    def servers(self, action: str) -> list[Any]:
        """Only an action's server publishes its feedback, whose type names the action's."""
        return self.publishers(f"{action}/_action/feedback")

    def clients(self, action: str) -> list[Any]:
        topic = self.full(f"{action}/_action/feedback")
        return list(self._node.get_subscriptions_info_by_topic(topic))

    def published(self, kind: str) -> list[str]:
        """The topics, in any namespace, on which somebody publishes this type."""
        topics = self._node.get_topic_names_and_types()
        return sorted(name for name, types in topics if kind in types and self.publishers(name))

    def has_parameters(self, node: str) -> bool:
        return bool(self._node.count_services(self.full(f"{node}/get_parameters")))

    def parameters(self, node: str, *names: str) -> dict[str, Any]:
        """Those that this node has and tells."""
        if not self.has_parameters(node):
            return {}
        client, since = self._client(node)
        self.gate.wait(client.service_is_ready, ANSWER_SECONDS)
        self.gate.wait(lambda: time.monotonic() > since + MATCHING_SECONDS)
        for _ in range(TRIES):
            # One name that a node lacks empties its whole answer.
            asked = [client.call_async(GetParameters.Request(names=[name])) for name in names]
            if self._answered(asked):
                replies = zip(names, asked, strict=True)
                told = {
                    n: parameter_value_to_python(v) for n, r in replies for v in r.result().values
                }
                return {name: value for name, value in told.items() if value is not None}
        return {}

    def _answered(self, asked: list[Any]) -> bool:
        return self.gate.wait(lambda: all(reply.done() for reply in asked), ANSWER_SECONDS)

    def _client(self, node: str) -> tuple[Any, float]:
        service = self.full(f"{node}/get_parameters")
        if service not in self._clients:
            client = self._node.create_client(GetParameters, service)
            self._clients[service] = client, time.monotonic()
        return self._clients[service]


def node_of(endpoint: Any) -> str:
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"


def type_name(kind: Any) -> str:
    """As the graph writes it, such as sensor_msgs/msg/JointState."""
    return "/".join([*kind.__module__.split(".")[:2], kind.__name__])

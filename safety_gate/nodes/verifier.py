"""The verifier's node: it tracks the sensed world, and answers the arbiter's questions."""

import secrets
import time
from functools import lru_cache, partial
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.task import Future

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_grounds, load_reviewer
from safety_gate.msg import Facts, Heartbeat, World
from safety_gate.nodes import conversions
from safety_gate.nodes.doze import RosTime
from safety_gate.nodes.motion_conversions import seconds
from safety_gate.nodes.runtime import HEARTBEAT_PERIOD, LATCHED, SENSOR, GateNode, restart, run
from safety_gate.srv import Review
from safety_gate.verifier.searcher import Searcher
from safety_gate.verifier.senses import Senses
from safety_gate.verifier.verdict import Atom, Value

# Deep enough that a fast sensor does not push out a slow one's message.
FACTS = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
STAMP_END = 12
"""In a serialized message, the header's stamp follows the four bytes that name the encoding."""


@lru_cache(maxsize=32)
def _report(encoding: bytes, rest: bytes) -> tuple[list[str], list[tuple[Atom, float]]]:
    """A sensor mostly repeats itself, and decoding is most of what a report costs."""
    message = deserialize_message(encoding.ljust(STAMP_END, b"\0") + rest, Facts)
    return [name.lower() for name in message.complete], conversions.to_readings(message.facts)


class VerifierNode(GateNode):
    def __init__(self) -> None:
        super().__init__("verifier")
        cell = load_cell_file(self.cell_path())
        grounds = load_grounds(cell)
        self._digest, self._reviewer = grounds.digest(), load_reviewer(cell, grounds)
        self._searcher = Searcher(grounds.reviewer)
        self._senses = Senses(self._reviewer.verifier.problem, cell.sensed)
        self._published: dict[Atom, Value] | None = None
        self._world_id = ""
        self._time = RosTime(self)

        self._worlds = self.create_publisher(World, "verifier/world", LATCHED)
        self._beats = self.create_publisher(Heartbeat, "heartbeats", SENSOR)
        self.create_subscription(Facts, "facts", self._on_facts, FACTS, raw=True)
        group = ReentrantCallbackGroup()  # A check must not queue behind a search.
        self.create_service(Review, "verifier/review", self._on_review, callback_group=group)
        self._ticker = self.every(HEARTBEAT_PERIOD, self._on_tick)

    def _on_facts(self, serialized: bytes) -> None:
        stamp = seconds(deserialize_message(serialized[:STAMP_END], Time))
        age = self._time.age(stamp)
        complete, readings = _report(serialized[:4], serialized[STAMP_END:])
        if complaints := self._senses.report(complete, readings, stamp, age, time.monotonic()):
            # Before the first /clock message, every stamp is in the future.
            self.get_logger().warning(
                f"Facts that do not count: {complaints[0]!a}",
                throttle_duration_sec=10,
                skip_first=True,
            )
        self._publish_changes()

    def _on_tick(self) -> None:
        if not self._searcher.alive():
            raise RuntimeError("the verifier's search process has died")
        self._publish_changes()
        self._beats.publish(Heartbeat(source="verifier", run=self._world_id))
        now = time.monotonic()  # Be there at the moment when a fact goes stale.
        restart(self._ticker, min(HEARTBEAT_PERIOD, self._senses.next_expiry(now) - now))

    def _publish_changes(self) -> None:
        facts = self._senses.facts(time.monotonic())
        if facts != self._published:
            self._published, self._world_id = facts, secrets.token_hex(8)
            self._worlds.publish(World(id=self._world_id, facts=conversions.fact_messages(facts)))

    async def _on_review(self, request: Any, _response: Any) -> Any:
        question = conversions.to_question(request.question)
        if question.kind == "check":
            answer = self._reviewer.answer(question)
        else:
            found, search = Future(), partial(self._searcher.answer, question)
            self.in_thread(search, lambda done: found.set_result(done.result()))
            answer = await found
        response = conversions.answer_message(answer)
        response.grounds = self._digest
        return response

    def close(self) -> None:
        self._searcher.close()


def main() -> int:
    return run(VerifierNode)

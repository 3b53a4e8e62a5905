"""The dashboard's node. It works on the window's thread, and none of its methods waits."""

import math
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import rclpy
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from safety_gate import msg
from safety_gate.action import ExecutePlan, RunTask
from safety_gate.arbiter.signing import Order, public_bytes, signed_bytes
from safety_gate.arbiter.story import Note
from safety_gate.dashboard.board import Board
from safety_gate.nodes import conversions
from safety_gate.nodes.narration import Listener
from safety_gate.nodes.runtime import LATCHED, RECENT, RELIABLE
from safety_gate.pddl.errors import InputError
from safety_gate.srv import Command
from safety_gate.verifier.verdict import written

STOP_REASON = "someone pressed stop on the dashboard"
REPEAT_STOP_SECONDS = 0.3
ANSWER_SECONDS = 5.0
ROUNDS = 10
"""Messages per topic and turn, so that a flood cannot freeze the window."""


@dataclass(frozen=True, slots=True)
class Offer:
    """An order about what is on the screen, for the run of the arbiter that put it there."""

    order: Order
    cell: str
    run: str


@dataclass(slots=True)
class _Task:
    client: ActionClient
    sent_at: float
    accepted: bool = False
    listener: Listener = field(default_factory=Listener)


class Link:
    """Has a node of its own under rqt too, whose shared one other plugins can hold up."""

    def __init__(
        self,
        board: Board,
        key: Ed25519PrivateKey | None,
        namespace: str = "",
        ros_arguments: Sequence[str] = (),
    ) -> None:
        self.board, self.key = board, key
        self._context = rclpy.Context()
        rclpy.init(
            args=list(ros_arguments),
            context=self._context,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        try:
            node = self._node = rclpy.create_node(
                f"safety_gate_dashboard_{secrets.token_hex(3)}",
                namespace=namespace,
                context=self._context,
                start_parameter_services=False,
                enable_rosout=False,
            )
        except InvalidNamespaceException:
            self._context.shutdown()
            raise InputError(f'"{namespace}" is not a valid ROS namespace.') from None
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(node)
        self._stops = node.create_publisher(String, "stop", RELIABLE)
        self._orders = node.create_client(Command, "arbiter/command")
        self._planner = ActionClient(node, RunTask, "planner/run_task")
        self._arbiter = ActionClient(node, ExecutePlan, "arbiter/execute_plan")
        node.create_subscription(msg.GateState, "arbiter/state", board.hear_state, LATCHED)
        node.create_subscription(msg.Alarm, "arbiter/alarm", self._on_alarm, LATCHED)
        node.create_subscription(msg.Note, "arbiter/notes", self._on_note, RECENT)
        node.create_subscription(msg.World, "verifier/world", self._on_world, LATCHED)
        node.create_subscription(msg.FailureScore, "monitor/score", board.hear_score, RELIABLE)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, RELIABLE)
        self._source_prefix = f"{node.get_namespace().rstrip('/')}/arbiter: "
        self.address = (
            f"{node.resolve_topic_name('arbiter/state')} in ROS domain"
            f" {self._context.get_domain_id()}"
        )
        self._stop_sent_at = -math.inf
        self._unanswered: dict[Any, tuple[str, float]] = {}
        self._task: _Task | None = None

    def close(self) -> None:
        self._planner.destroy()
        self._arbiter.destroy()
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.try_shutdown()

    def turn(self) -> None:
        """Take what has arrived, and follow up what was sent."""
        if not self._context.ok():  # On a signal, rqt's rclpy ends every context, but not rqt.
            return
        for _ in range(ROUNDS):
            if not self._take_round():
                break
        board, now = self.board, self.board.now()
        if board.stop and now - self._stop_sent_at > REPEAT_STOP_SECONDS:
            self.stop()
        board.planner_present = self._planner.server_is_ready()
        for reply, (verb, sent_at) in list(self._unanswered.items()):
            if now - sent_at > ANSWER_SECONDS:
                del self._unanswered[reply]
                self._orders.remove_pending_request(reply)
                self.board.complain(f"The arbiter did not answer your order to {verb}.")
        if task := self._task:
            unheard = not task.accepted and now - task.sent_at > ANSWER_SECONDS
            if unheard or not task.client.server_is_ready():
                self._task, board.task = None, ""
                self.board.complain("Lost track of your task: its server does not answer.")

    def stop(self) -> None:
        """`turn` repeats it until the arbiter confirms."""
        if self._context.ok():
            self._stops.publish(String(data=STOP_REASON))
        self._stop_sent_at = self.board.now()
        self.board.press_stop()

    def can_order(self) -> bool:
        """What is sent before the arbiter's servers are discovered is lost."""
        if self.key is None or not self._context.ok():
            return False
        return bool(self._orders.service_is_ready() and self._arbiter.server_is_ready())

    def order(self, offer: Offer) -> None:
        if self.key is None:
            return
        signature = self.key.sign(signed_bytes(offer.order, offer.cell, offer.run))
        reply = self._orders.call_async(
            conversions.order_message(offer.order, public_bytes(self.key), signature)
        )
        self.board.complaint = None
        self._unanswered[reply] = offer.order.verb, self.board.now()
        reply.add_done_callback(partial(self._on_reply, offer.order.verb))

    def run_task(self, instruction: str) -> None:
        self._send(self._planner, RunTask.Goal(instruction=instruction), instruction)

    def make_safe(self, offer: Offer) -> None:
        label = "make the cell safe"
        goal = ExecutePlan.Goal(make_safe=True, label=label, epoch=offer.order.subject)
        self._send(self._arbiter, goal, label)

    def _take_round(self) -> bool:
        """`spin_once`, but for all that is ready, and telling whether anything was."""
        taken = False
        with suppress(TimeoutException):
            while True:
                handler, _, _ = self._executor.wait_for_ready_callbacks(timeout_sec=0)
                handler()
                handler.result()  # Raises what the callback raised.
                taken = True
        return taken

    def _send(self, client: ActionClient, goal: Any, label: str) -> None:
        if self.key is None:
            return
        task = self._task = _Task(client, self.board.now())
        self.board.task, self.board.complaint = label, None

        def accepted(handle: Any) -> None:
            task.accepted = handle.accepted
            if handle.accepted:
                _then(handle.get_result_async(), lambda r: self._on_end(task, r.result.outcome))

        sent = client.send_goal_async(goal, lambda m: self._on_story(task, [m.feedback.note]))
        _then(sent, accepted)

    def _on_story(self, task: _Task, notes: list[Any]) -> None:
        # The arbiter's own come on arbiter/notes.
        news = map(conversions.to_note, task.listener.news(notes))
        self.board.notes += [note for note in news if note.kind == "model"]

    def _on_end(self, task: _Task, outcome: Any) -> None:
        self._on_story(task, outcome.story)
        if self._task is task:
            self._task, self.board.task = None, ""
        if outcome.outcome == outcome.DECLINED:
            self.board.complaint = Note("model", outcome.reason)
            self.board.notes.append(self.board.complaint)
        elif outcome.outcome in (outcome.REFUSED, outcome.FAILED):
            self.board.complain(f"Your task did not start: {outcome.reason}")

    def _on_reply(self, verb: str, reply: Any) -> None:
        if self._unanswered.pop(reply, None) and not reply.result().accepted:
            self.board.complain(f"Your order to {verb} was refused: {reply.result().reason}.")

    def _on_alarm(self, alarm: Any) -> None:
        self.board.alarm = alarm.reason if alarm.raised else ""

    def _on_note(self, note: Any) -> None:
        self.board.notes.append(conversions.to_note(note))

    def _on_world(self, world: Any) -> None:
        facts = conversions.to_facts(world.facts)
        self.board.unknown_facts = [written(atom) for atom in sorted(facts) if facts[atom] is None]

    def _on_diagnostics(self, report: Any) -> None:
        for status in report.status:
            source = status.name.removeprefix(self._source_prefix)
            if source not in (status.name, "gate"):  # The banner tells of the gate itself.
                self.board.sources[source] = status, self.board.now()


def _then(future: Any, use: Callable[[Any], None]) -> None:
    future.add_done_callback(lambda done: use(done.result()))

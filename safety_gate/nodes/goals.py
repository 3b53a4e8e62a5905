"""Both ends of a ROS action, as callbacks that never block the executor."""

from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from safety_gate.nodes.runtime import GateNode

REJECTED = GoalStatus.STATUS_UNKNOWN
# Every status message lists all kept goals, so a long memory would slow a busy server.
KEEP_RESULTS_SECONDS = 30


class ServedGoal:
    """A goal that we accepted and have yet to finish."""

    def __init__(self, node: GateNode, handle: Any) -> None:
        self.request = handle.request
        self.on_cancel: Callable[[], None] = lambda: None
        self.finished = Future()
        self._node = node
        self._handle = handle

    def feedback(self, message: Any) -> None:
        if not self.finished.done():
            self._handle.publish_feedback(message)

    def finish(self, succeeded: bool, result: Any) -> None:
        """Without success it ends as cancelled if that was asked for, else as aborted."""
        if not self.finished.done():
            self.finished.set_result((succeeded, result))
            self._node.soon(lambda: None)  # The executor looks at futures after its tasks.


def serve(
    node: GateNode,
    action: Any,
    name: str,
    start: Callable[[ServedGoal], None],
    accept: Callable[[Any], bool] = lambda _request: True,
) -> ActionServer:
    goals: dict[bytes, ServedGoal] = {}

    def accepted(handle: Any) -> None:
        goal = goals[bytes(handle.goal_id.uuid)] = ServedGoal(node, handle)
        handle.execute()
        start(goal)

    def cancel(handle: Any) -> CancelResponse:
        if goal := goals.get(bytes(handle.goal_id.uuid)):
            # The goal only counts as cancelling once this callback has returned.
            node.soon(lambda: None if goal.finished.done() else goal.on_cancel())
        return CancelResponse.ACCEPT

    async def execute(handle: Any) -> Any:
        succeeded, result = await goals[bytes(handle.goal_id.uuid)].finished
        del goals[bytes(handle.goal_id.uuid)]
        if succeeded:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result

    return ActionServer(
        node,
        action,
        name,
        execute,
        goal_callback=lambda request: (
            GoalResponse.ACCEPT if accept(request) else GoalResponse.REJECT
        ),
        handle_accepted_callback=accepted,
        cancel_callback=cancel,
        result_timeout=KEEP_RESULTS_SECONDS,
    )


class SentGoal:
    """A goal that we sent. `on_end` gets its status and result, or REJECTED and None."""

    def __init__(
        self,
        node: GateNode,
        client: ActionClient,
        request: Any,
        on_end: Callable[[int, Any], None],
        on_accept: Callable[[], None] = lambda: None,
        on_feedback: Callable[[Any], None] = lambda _feedback: None,
    ) -> None:
        self._node = node
        self._on_end = on_end
        self._on_accept = on_accept
        self._handle: Any = None
        self._cancel_wanted = False
        sent = client.send_goal_async(request, lambda message: on_feedback(message.feedback))
        self._when(sent, self._answered)

    def cancel(self) -> None:
        """Remembered if the server has not answered yet."""
        self._cancel_wanted = True
        if self._handle is not None:
            self._handle.cancel_goal_async()

    def _when(self, future: Future, then: Callable[[Any], None]) -> None:
        future.add_done_callback(lambda done: self._node.soon(lambda: then(done.result())))

    def _answered(self, handle: Any) -> None:
        if not handle.accepted:
            self._on_end(REJECTED, None)
            return
        self._handle = handle
        if self._cancel_wanted:
            self.cancel()
        self._when(handle.get_result_async(), self._ended)
        self._on_accept()

    def _ended(self, response: Any) -> None:
        self._handle = None
        self._on_end(response.status, response.result)


class Brake:
    """Cancels every goal of some actions, whoever sent it. It needs no goal handle."""

    def __init__(self, node: GateNode, actions: list[str]) -> None:
        self._clients = [
            node.create_client(CancelGoal, f"{a}/_action/cancel_goal") for a in actions
        ]
        self._everything = CancelGoal.Request()
        self._last: list[tuple[Any, Future]] = []

    def pull(self) -> None:
        earlier = self._last
        self._last = [(c, c.call_async(self._everything)) for c in self._clients]
        for client, future in earlier:
            client.remove_pending_request(future)  # A dead controller must not leak requests.

    def answered(self) -> bool:
        return all(future.done() or not client.service_is_ready() for client, future in self._last)

    def connected(self) -> bool:
        return all(client.service_is_ready() for client in self._clients)

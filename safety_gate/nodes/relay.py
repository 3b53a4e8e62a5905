"""The arbiter's endpoints for skills, and its clients of the controllers behind them."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Time
from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import ActionClient

from safety_gate import srv
from safety_gate.arbiter import commands, events
from safety_gate.arbiter.state import Device
from safety_gate.motion.robot import Robot
from safety_gate.nodes.conversions import step_message
from safety_gate.nodes.goals import REJECTED, Brake, SentGoal, ServedGoal, serve
from safety_gate.nodes.motion_conversions import seconds
from safety_gate.nodes.requests import Requester
from safety_gate.nodes.runtime import GateNode

ENDPOINTS: dict[Device, tuple[Any, str]] = {
    "arm": (FollowJointTrajectory, "follow_joint_trajectory"),
    "gripper": (GripperCommand, "gripper_cmd"),
}


@dataclass(slots=True)
class _Passing:
    device: Device
    served: ServedGoal
    sent: SentGoal | None = None
    succeeded: bool = False
    result: Any = None


class Relay:
    """`is_open` is asked before a goal is accepted; all else goes through `feed`."""

    def __init__(
        self,
        node: GateNode,
        robot: Robot,
        skills: Iterable[str],
        is_open: Callable[[str, Device], bool],
        feed: Callable[[events.Event], None],
    ) -> None:
        self._node = node
        self._is_open = is_open
        self._feed = feed
        self._names = (f"motion-{number}" for number in count(1))
        self._passing: dict[str, _Passing] = {}
        self._controllers = {
            "arm": ActionClient(node, FollowJointTrajectory, robot.arm_action),
            "gripper": ActionClient(node, GripperCommand, robot.gripper_action),
        }
        self.brake = Brake(node, [robot.arm_action, robot.gripper_action])
        self.checker = Requester(node, srv.CheckMotion, "motion_checker/check")
        for skill in skills:
            for device, (action, name) in ENDPOINTS.items():
                start, accept = (partial(f, skill, device) for f in (self._start, self._accept))
                serve(node, action, f"skills/{skill}/{name}", start, accept)

    def connected(self) -> bool:
        return all(client.server_is_ready() for client in self._controllers.values())

    def check(self, command: commands.CheckMotion, measured: tuple[float, ...]) -> None:
        name, passing = command.motion, self._passing[command.motion]
        goal = passing.served.request
        request = srv.CheckMotion.Request(step=step_message(command.step), measured=measured)
        if passing.device == "gripper":
            request.gripper_position = goal.command.position
            request.gripper_effort = goal.command.max_effort
        elif goal.multi_dof_trajectory.points:
            self._feed(events.MotionChecked(name, False, "multi-axis joints cannot be checked"))
            return
        else:
            # It was checked as starting now, from where the arm is. An old stamp would skip ahead.
            goal.trajectory.header.stamp = Time()
            request.trajectory = [goal.trajectory]

        def checked(response: Any) -> None:
            self._feed(events.MotionChecked(name, response.passed, response.reason))

        self.checker.call(request, checked)

    def forward(self, command: commands.Forward) -> None:
        name, passing = command.motion, self._passing[command.motion]
        if time.monotonic() > command.expires:
            self._feed(events.MotionEnded(name, "was sent nothing, since the arbiter was paused"))
            return
        passing.sent = SentGoal(
            self._node,
            self._controllers[passing.device],
            passing.served.request,
            on_end=partial(self._ended, name, passing),
            on_accept=lambda: self._feed(events.MotionAccepted(name)),
            on_feedback=passing.served.feedback,
        )

    def cancel(self, name: str) -> None:
        passing = self._passing.get(name)
        if passing and passing.sent:
            passing.sent.cancel()

    def end(self, command: commands.EndMotion) -> None:
        passing = self._passing.pop(command.motion, None)
        if passing is None:
            return
        if command.failure and passing.sent:
            passing.sent.cancel()  # Remembered if the controller has yet to answer.
        result = passing.result
        if command.failure or result is None:
            result = ENDPOINTS[passing.device][0].Result()
            if passing.device == "arm":
                result.error_code = result.INVALID_GOAL
                result.error_string = command.failure or "the controller rejected it"
        passing.served.finish(passing.succeeded and not command.failure, result)

    def _accept(self, skill: str, device: Device, _request: Any) -> bool:
        if self._is_open(skill, device):
            return True
        self._feed(events.MotionWanted(next(self._names), skill, device))  # It goes on record.
        return False

    def _start(self, skill: str, device: Device, goal: ServedGoal) -> None:
        name = next(self._names)
        self._passing[name] = _Passing(device, goal)
        goal.on_cancel = lambda: self._feed(events.MotionWithdrawn(name))
        points = goal.request.trajectory.points if device == "arm" else ()
        duration = seconds(points[-1].time_from_start) if points else 0.0
        self._feed(events.MotionWanted(name, skill, device, duration))

    def _ended(self, name: str, passing: _Passing, status: int, result: Any) -> None:
        # A cancelled trajectory has the error code of a successful one: only the status tells.
        passing.succeeded, passing.result = status == GoalStatus.STATUS_SUCCEEDED, result
        failure = ""
        if status == REJECTED:
            failure = f"rejected the {passing.device}'s goal; its own log says why"
        elif status == GoalStatus.STATUS_CANCELED:
            failure = f"cancelled the {passing.device}'s goal, and the arbiter had not asked"
        elif not passing.succeeded and not getattr(result, "stalled", False):
            detail = getattr(result, "error_string", "")
            failure = f"aborted the {passing.device}'s goal" + (f": {detail}" if detail else "")
        self._feed(events.MotionEnded(name, failure))

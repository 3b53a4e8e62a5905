"""The arbiter's endpoints for skills, and its clients of the controllers behind them."""

import time
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import count, product
from typing import Any

from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration, Time
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient

from safety_gate import srv
from safety_gate.arbiter import commands, events
from safety_gate.arbiter.state import MANUAL, Device
from safety_gate.motion.robot import Robot
from safety_gate.motion.ruling import MAX_POINTS, TOO_MANY_POINTS
from safety_gate.motion.tracking import Corridor
from safety_gate.nodes.conversions import fact_messages, step_message
from safety_gate.nodes.goals import REJECTED, Brake, SentGoal, ServedGoal, serve
from safety_gate.nodes.motion_conversions import from_seconds, seconds
from safety_gate.nodes.requests import Requester
from safety_gate.nodes.runtime import GateNode

ENDPOINTS = {"arm": "follow_joint_trajectory", "gripper": "gripper_cmd"}


@dataclass(slots=True)
class _Passing:
    device: Device
    served: ServedGoal
    check: Any = None
    """The request to the motion checker, with the trajectory as it will run."""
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
        self._gripper = robot.gripper
        self._types: dict[Device, Any] = {"arm": FollowJointTrajectory}
        if robot.gripper:
            parallel = robot.gripper.type == "parallel"
            self._types["gripper"] = ParallelGripperCommand if parallel else GripperCommand
        self._controllers = {
            device: ActionClient(node, action, name)
            for (device, action), name in zip(self._types.items(), robot.actions, strict=True)
        }
        self.brake = Brake(node, robot.actions)
        self.checker = Requester(node, srv.CheckMotion, "motion_checker/check")
        for skill, (device, action) in product((*skills, MANUAL), self._types.items()):
            start = partial(self._start, skill, device)
            accept = partial(self._accept, skill, device)
            serve(node, action, f"skills/{skill}/{ENDPOINTS[device]}", start, accept)

    def connected(self) -> bool:
        return all(client.server_is_ready() for client in self._controllers.values())

    def check(self, command: commands.CheckMotion) -> None:
        name, passing = command.motion, self._passing[command.motion]
        if command.progress is None:
            passing.check = srv.CheckMotion.Request(
                manual=command.step is None, measured=command.positions, velocity=command.velocities
            )
            if defect := self._describe(passing, command.lead):
                self._feed(events.MotionChecked(name, command.revision, False, defect))
                return
        request = passing.check
        request.step = step_message(command.step or ("",))
        request.facts, request.speed_scale = fact_messages(command.facts), command.speed_scale
        request.recheck, request.progress = command.progress is not None, command.progress or 0.0
        self.checker.call(request, partial(self._checked, command, passing))

    def _describe(self, passing: _Passing, lead: float) -> str:
        """Put the goal into the checker's request. Returns why that cannot be done, or ""."""
        goal, request = passing.served.request, passing.check
        if passing.device == "arm":
            if goal.multi_dof_trajectory.points:
                return "multi-axis joints cannot be checked"
            if len(goal.trajectory.points) > MAX_POINTS:  # Passing it on would hold us up again.
                return TOO_MANY_POINTS
            for tolerance in (*goal.path_tolerance, *goal.goal_tolerance):
                # A negative one would switch off a limit that the controller was configured with.
                for name in ("position", "velocity", "acceleration"):
                    setattr(tolerance, name, max(0.0, getattr(tolerance, name)))
            if not lead:  # It is checked as starting now. An old stamp would skip ahead.
                goal.trajectory.header.stamp = Time()
            request.trajectory = [_delayed(goal.trajectory, lead) if lead else goal.trajectory]
            return ""
        assert self._gripper is not None
        # No effort means no limit to many drivers, and MoveIt sends none by default.
        command, most = goal.command, self._gripper.max_effort
        if self._gripper.type == "parallel":
            if len(command.position) != 1 or len(command.effort) > 1:
                return "a parallel gripper's goal has exactly one position"
            command.effort = [next(iter(command.effort), 0.0) or most]
            request.gripper_position = command.position[0]
            request.gripper_effort = command.effort[0]
        else:
            command.max_effort = command.max_effort or most
            request.gripper_position, request.gripper_effort = command.position, command.max_effort
        return ""

    def _checked(self, command: commands.CheckMotion, passing: _Passing, response: Any) -> None:
        passing.check.limits = response.limits
        corridor, times = None, response.path_times
        if response.passed and command.progress is None and times:
            corridor = Corridor(response.path, times, response.tolerance)
            for slowed in response.slowed:
                slowed.header.stamp = Time()
                passing.check.trajectory, passing.served.request.trajectory = [slowed], slowed
        self._feed(
            events.MotionChecked(
                command.motion,
                command.revision,
                response.passed,
                response.reason,
                corridor,
                times[-1] if times else 0.0,
            )
        )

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
            result = self._types[passing.device].Result()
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
        stamp = seconds(goal.request.trajectory.header.stamp) if device == "arm" else 0.0
        self._feed(events.MotionWanted(name, skill, device, stamp))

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


def _delayed(trajectory: Any, lead: float) -> Any:
    """As it runs from now: the controller takes until the stamp to reach the first point."""
    later = copy(trajectory)
    later.points = [copy(point) for point in trajectory.points]
    for point in later.points:
        point.time_from_start = from_seconds(Duration, seconds(point.time_from_start) + lead)
    return later

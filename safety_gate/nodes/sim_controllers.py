"""A simulated cell's two controllers, on the interfaces that ros2_control gives them."""

import time
from collections.abc import Callable
from typing import Any

from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64
from trajectory_msgs.msg import JointTrajectory

from safety_gate.motion.robot import Gripper, Robot
from safety_gate.msg import ControllerEvent
from safety_gate.nodes.goals import ServedGoal, serve
from safety_gate.nodes.motion_conversions import seconds, to_trajectory
from safety_gate.nodes.runtime import RELIABLE, GateNode
from safety_gate.sim.cell import Cell
from safety_gate.sim.controllers import ArmOutcome, GripperController, GripperOutcome, Tolerances

EVENTS = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)

_ERRORS = {
    ArmOutcome.SUCCESSFUL: "",
    ArmOutcome.PREEMPTED: "a newer goal replaced this one",
    ArmOutcome.PATH_TOLERANCE_VIOLATED: "the arm left the path tolerance",
    ArmOutcome.GOAL_TOLERANCE_VIOLATED: "the arm did not reach the goal tolerance in time",
}


class Controllers:
    def __init__(self, node: GateNode, robot: Robot, cell: Cell) -> None:
        self._node, self._cell = node, cell
        self._goals = 0
        self._arm_goal: ServedGoal | None = None
        self._events = node.create_publisher(ControllerEvent, "sim/controller_events", EVENTS)
        arm = serve(node, FollowJointTrajectory, robot.arm_action, self._follow, self._accept_arm)
        self._witness_cancels(arm, ControllerEvent.ARM)
        if robot.gripper and robot.gripper_action and cell.gripper:
            self._serve_gripper(robot.gripper_action, robot.gripper, cell.gripper)
        node.create_subscription(JointTrajectory, robot.command_topic, self._command, RELIABLE)
        node.create_subscription(Float64, "sim/speed_scaling", self._scale, RELIABLE)

    def give_feedback(self, stamp: Any) -> None:
        if self._arm_goal is None or self._arm_goal.finished.done():
            return
        arm = self._cell.arm
        feedback = FollowJointTrajectory.Feedback(joint_names=list(arm.joints))
        feedback.header.stamp = stamp
        for field, desired, actual in zip(
            ("positions", "velocities"), arm.desired, arm.measured, strict=True
        ):
            setattr(feedback.desired, field, desired.tolist())
            setattr(feedback.actual, field, actual.tolist())
            setattr(feedback.error, field, (desired - actual).tolist())
        self._arm_goal.feedback(feedback)

    def _accept_arm(self, request: Any) -> bool:
        self._witness(ControllerEvent.ARM, ControllerEvent.GOAL)
        return self._valid(request.trajectory)

    def _valid(self, message: Any) -> bool:
        reason = self._cell.arm.refusal(to_trajectory(message), seconds(message.header.stamp))
        if any(point.effort for point in message.points):
            reason = "this controller has no effort interface"
        if reason:
            self._node.get_logger().error(f"Rejected a trajectory: {reason}.")
        return reason is None

    def _follow(self, goal: ServedGoal) -> None:
        def ended(outcome: ArmOutcome) -> None:
            result = FollowJointTrajectory.Result(
                error_code=int(outcome), error_string=_ERRORS[outcome]
            )
            goal.finish(outcome is ArmOutcome.SUCCESSFUL, result)

        request, arm = goal.request, self._cell.arm
        tolerances = Tolerances(
            {limit.name: (limit.position, limit.velocity) for limit in request.path_tolerance},
            {limit.name: (limit.position, limit.velocity) for limit in request.goal_tolerance},
            seconds(request.goal_time_tolerance),
        )
        self._arm_goal = goal
        _on_cancel(goal, arm.cancel, FollowJointTrajectory.Result)
        start = seconds(request.trajectory.header.stamp)
        arm.follow(to_trajectory(request.trajectory), ended, tolerances, start)

    def _command(self, message: Any) -> None:
        self._witness(ControllerEvent.ARM, ControllerEvent.TOPIC)
        if self._valid(message):
            self._cell.arm.command(to_trajectory(message), seconds(message.header.stamp))

    def _scale(self, message: Any) -> None:
        if 0 <= message.data <= 1:
            self._cell.arm.scaling = message.data
        else:
            self._node.get_logger().error(f"Ignored the speed scaling {message.data}: use 0 to 1.")

    def _serve_gripper(self, name: str, profile: Gripper, gripper: GripperController) -> None:
        parallel = profile.type == "parallel"
        action = ParallelGripperCommand if parallel else GripperCommand

        def accept(request: Any) -> bool:
            self._witness(ControllerEvent.GRIPPER, ControllerEvent.GOAL)
            return not parallel or len(request.command.position) == 1

        def grip(goal: ServedGoal) -> None:
            def ended(outcome: GripperOutcome) -> None:
                result = action.Result(stalled=outcome.stalled, reached_goal=outcome.reached_goal)
                effort = gripper.effort if outcome.stalled else 0.0
                if parallel:
                    state = result.state
                    state.name, state.position = [profile.joint], [gripper.position]
                    state.effort = [effort]
                else:
                    result.position, result.effort = gripper.position, effort
                goal.finish(outcome.stalled or outcome.reached_goal, result)

            _on_cancel(goal, gripper.cancel, action.Result)
            command = goal.request.command
            if parallel:
                gripper.move(command.position[0], next(iter(command.effort), 0.0), ended)
            else:
                gripper.move(command.position, command.max_effort, ended)

        server = serve(self._node, action, name, grip, accept)
        self._witness_cancels(server, ControllerEvent.GRIPPER)

    def _witness_cancels(self, server: Any, controller: str) -> None:
        # rclpy has no public hook for a cancel request that matches no goal.
        answer = server._execute_cancel_request

        def witnessed(request: Any) -> Any:
            self._witness(controller, ControllerEvent.CANCEL)
            return answer(request)

        server._execute_cancel_request = witnessed

    def _witness(self, controller: str, kind: str) -> None:
        self._goals += kind == ControllerEvent.GOAL
        self._events.publish(
            ControllerEvent(
                controller=controller, kind=kind, goals=self._goals, steady=time.monotonic()
            )
        )


def _on_cancel(goal: ServedGoal, hold: Callable[[], None], result: Any) -> None:
    def cancelled() -> None:
        hold()
        goal.finish(False, result())

    goal.on_cancel = cancelled

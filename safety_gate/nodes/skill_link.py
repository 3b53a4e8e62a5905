"""A skill's link to the cell: what it sees, and the arbiter's endpoints that it commands."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Time
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Trajectory
from safety_gate.msg import Facts, Scene
from safety_gate.nodes.conversions import to_readings
from safety_gate.nodes.doze import Doze
from safety_gate.nodes.goals import SentGoal
from safety_gate.nodes.motion_conversions import from_seconds, seconds, to_scene, trajectory_message
from safety_gate.nodes.runtime import NEWEST, GateNode
from safety_gate.skills.commands import Grip, View

# Each source reports only its own facts, so none of their messages may be pushed out.
_FACTS = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
_CATCH_UP_PERIOD = 1.0  # s


class SkillLink:
    """`on_reading` is called whenever the view has changed."""

    def __init__(
        self, node: GateNode, robot: Robot, skill: str, on_reading: Callable[[], None]
    ) -> None:
        self.view = View()
        self.stamp = 0.0
        """Of the arm's latest joint states, s."""
        self._node, self._robot, self._on_reading = node, robot, on_reading
        gripper = robot.gripper
        self._grip_joint = gripper.joint if gripper and gripper.type == "parallel" else None
        action = ParallelGripperCommand if self._grip_joint else GripperCommand
        self.arm = ActionClient(node, FollowJointTrajectory, f"{skill}/follow_joint_trajectory")
        self.gripper = ActionClient(node, action, f"{skill}/gripper_cmd")
        self._doze = doze = Doze()
        subscribe = partial(node.create_subscription, callback_group=doze)
        facts = subscribe(Facts, "facts", self._on_facts, _FACTS)
        self._readings = [
            subscribe(JointState, "joint_states", self._on_joints, NEWEST),
            subscribe(Scene, "scene", self._on_scene, NEWEST),
            facts,
        ]
        doze.awake = True
        node.every(_CATCH_UP_PERIOD, lambda: doze.catch_up(facts))

    def listen(self, listening: bool) -> None:
        """Between steps, readings need wake nobody. On listening again, the view is up to date."""
        if listening and not self._doze.awake:
            self._doze.catch_up(*self._readings)
        self._doze.awake = listening

    def follow(
        self,
        trajectory: Trajectory,
        on_end: Callable[[int, Any], None],
        start: float = 0.0,
        on_accept: Callable[[], None] = lambda: None,
    ) -> SentGoal:
        """A `start` of zero means now."""
        goal = FollowJointTrajectory.Goal(trajectory=trajectory_message(trajectory))
        goal.trajectory.header.stamp = from_seconds(Time, start)
        return SentGoal(self._node, self.arm, goal, on_end, on_accept)

    def grip(self, grip: Grip, on_end: Callable[[int, Any], None]) -> SentGoal:
        if self._grip_joint:
            state = JointState(
                name=[self._grip_joint], position=[grip.position], effort=[grip.max_effort]
            )
            goal = ParallelGripperCommand.Goal(command=state)
        else:
            goal = GripperCommand.Goal()
            goal.command.position, goal.command.max_effort = grip.position, grip.max_effort
        closing = self._robot.gripper and grip.position == self._robot.gripper.closed

        def ended(status: int, result: Any) -> None:
            # Unless told otherwise, gripper controllers abort a goal that stalls on an object.
            holds = closing and result and result.stalled
            on_end(GoalStatus.STATUS_SUCCEEDED if holds else status, result)

        return SentGoal(self._node, self.gripper, goal, ended)

    def _on_joints(self, message: Any) -> None:
        view, robot = self.view, self._robot
        positions = dict(zip(message.name, message.position, strict=False))
        velocities = dict(zip(message.name, message.velocity, strict=False))
        arm = np.array([positions.get(joint, math.nan) for joint in robot.joints])
        if np.isfinite(arm).all():
            view.positions, self.stamp = arm, seconds(message.header.stamp)
            view.speed = np.abs([velocities.get(joint, math.nan) for joint in robot.joints]).max()
        # A gripper's driver may publish its joints in messages of its own.
        if robot.gripper and (gap := robot.gripper.measured_gap(positions)) is not None:
            view.gap = gap
        self._on_reading()

    def _on_scene(self, message: Any) -> None:
        scene = to_scene(message)
        # One box of unknown place makes the whole scene unfit to plan in.
        if all(box.finite for box in scene.values()):
            self.view.scene = scene
            self._on_reading()

    def _on_facts(self, message: Any) -> None:
        given = dict(to_readings(message.facts))
        kept = {atom for atom in self.view.facts or () if atom[0] not in message.complete}
        true = {atom for atom, value in given.items() if value == 1}
        self.view.facts = frozenset((kept - given.keys()) | true)
        self._on_reading()

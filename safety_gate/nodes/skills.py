"""The built-in `manipulation` skill: a plain client of the endpoints that the arbiter serves."""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState

from safety_gate.action import PerformStep
from safety_gate.motion.robot import Robot, load_robot
from safety_gate.msg import Facts, Scene
from safety_gate.nodes.conversions import to_readings
from safety_gate.nodes.goals import REJECTED, SentGoal, ServedGoal, serve
from safety_gate.nodes.motion_conversions import to_scene, trajectory_message
from safety_gate.nodes.motion_description import when_described
from safety_gate.nodes.runtime import NEWEST, SENSOR, GateNode, run
from safety_gate.skills.commands import Command, Grip, SkillError, View, Wait
from safety_gate.skills.manipulation import Manipulation
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

SKILL = "skills/manipulation"
POLL_PERIOD = 0.25  # s; readings wake a waiting step sooner
ENDING_SECONDS = 2.0  # that a new step waits for the cancelled motion of the last one to end


class SkillsNode(GateNode):
    def __init__(self) -> None:
        super().__init__("skills")
        profile = self.declare("robot", str(CONFIG / "robots/panda.yaml"), "The robot's profile")
        self._robot = load_robot(profile, load_yaml)
        self._view = View()
        self._skills: Manipulation | None = None
        when_described(self, self._robot, self._learn)
        self._goal: ServedGoal | None = None
        self._commands: Iterator[Command] = iter(())
        self._waiting: tuple[Wait, float] | None = None
        self._sent: SentGoal | None = None

        self._arm = ActionClient(self, FollowJointTrajectory, f"{SKILL}/follow_joint_trajectory")
        gripper = self._robot.gripper
        self._grip_joint = gripper.joint if gripper and gripper.type == "parallel" else None
        action = ParallelGripperCommand if self._grip_joint else GripperCommand
        self._gripper = ActionClient(self, action, f"{SKILL}/gripper_cmd")
        self.create_subscription(JointState, "joint_states", self._on_joints, NEWEST)
        self.create_subscription(Scene, "scene", self._on_scene, NEWEST)
        self.create_subscription(Facts, "facts", self._on_facts, SENSOR)
        serve(self, PerformStep, f"{SKILL}/perform", self._start)
        self.every(POLL_PERIOD, self._poll)

    def wind_down(self) -> None:
        self._end("the skill is shutting down")

    def wound_down(self) -> bool:
        return self._sent is None

    def _learn(self, robot: Robot) -> None:
        self._skills = Manipulation(robot, self._view)

    def _on_joints(self, message: Any) -> None:
        view, robot = self._view, self._robot
        positions = dict(zip(message.name, message.position, strict=False))
        velocities = dict(zip(message.name, message.velocity, strict=False))
        arm = np.array([positions.get(joint, math.nan) for joint in robot.joints])
        if np.isfinite(arm).all():
            view.positions = arm
            view.speed = np.abs([velocities.get(joint, math.nan) for joint in robot.joints]).max()
        # A gripper's driver may publish its joints in messages of its own.
        if robot.gripper and (gap := robot.gripper.measured_gap(positions)) is not None:
            view.gap = gap
        self._poll()

    def _on_scene(self, message: Any) -> None:
        scene = to_scene(message)
        # One box of unknown place makes the whole scene unfit to plan in.
        if all(box.finite for box in scene.values()):
            self._view.scene = scene
            self._poll()

    def _on_facts(self, message: Any) -> None:
        given = dict(to_readings(message.facts))
        kept = {atom for atom in self._view.facts or () if atom[0] not in message.complete}
        true = {atom for atom, value in given.items() if value == 1}
        self._view.facts = frozenset((kept - given.keys()) | true)
        self._poll()

    def _start(self, goal: ServedGoal) -> None:
        self._end("a newer step replaced this one")
        self._goal, self._commands = goal, self._perform(goal.request.step)
        goal.on_cancel = lambda: self._end("cancelled")
        self._advance()

    def _perform(self, step: Any) -> Iterator[Command]:
        patience = time.monotonic() + ENDING_SECONDS
        yield Wait(lambda: self._sent is None or time.monotonic() > patience, "", math.inf)
        self._sent = None  # An arbiter that died never answers.
        yield Wait(lambda: self._skills is not None, "the robot's description has not arrived")
        assert self._skills is not None
        for command in self._skills.perform(step.action, step.objects):
            if not isinstance(command, Wait):
                client = self._gripper if isinstance(command, Grip) else self._arm
                yield Wait(client.server_is_ready, f"nobody serves the actions under {SKILL}")
            yield command

    def _poll(self) -> None:
        if self._waiting is not None:
            self._advance()

    def _advance(self) -> None:
        """Carry out commands until one takes time."""
        try:
            while self._waiting is None or self._waiting[0].until():
                self._waiting, command = None, next(self._commands, None)
                if command is None:
                    return self._end(None)
                if not isinstance(command, Wait):
                    return self._send(command)
                self._waiting = command, time.monotonic() + command.seconds
            if time.monotonic() > self._waiting[1]:
                self._end(self._waiting[0].failure)
        except SkillError as error:
            self._end(str(error))
        return None

    def _send(self, command: Any) -> None:
        if isinstance(command, Grip):
            what, client, request = "gripper command", self._gripper, self._grip_goal(command)
        else:
            what, client = "trajectory", self._arm
            request = FollowJointTrajectory.Goal(trajectory=trajectory_message(command))
        goal, gripper = self._goal, self._robot.gripper
        closing = isinstance(command, Grip) and gripper and command.position == gripper.closed

        def ended(status: int, result: Any) -> None:
            if self._sent is sent:
                self._sent = None
            if self._goal is not goal:
                self._poll()
            # Unless told otherwise, gripper controllers abort a goal that stalls on an object.
            elif status == GoalStatus.STATUS_SUCCEEDED or (closing and result and result.stalled):
                self._advance()
            elif status == REJECTED:
                self._end(f"the {what} was rejected")
            else:
                reason = getattr(result, "error_string", "")
                self._end(f"the {what} did not finish" + (f": {reason}" if reason else ""))

        sent = self._sent = SentGoal(self, client, request, ended)

    def _grip_goal(self, grip: Grip) -> Any:
        if self._grip_joint:
            state = JointState(
                name=[self._grip_joint], position=[grip.position], effort=[grip.max_effort]
            )
            return ParallelGripperCommand.Goal(command=state)
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = grip.position, grip.max_effort
        return goal

    def _end(self, failure: str | None) -> None:
        goal, self._goal, self._waiting = self._goal, None, None
        if goal is None:
            return
        if self._sent is not None:
            self._sent.cancel()
        goal.finish(failure is None, PerformStep.Result(message=failure or ""))


def main() -> int:
    return run(SkillsNode)

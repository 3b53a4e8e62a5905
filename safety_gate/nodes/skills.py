"""The built-in `manipulation` skill: a plain client of the endpoints that the arbiter serves."""

import math
import time
from collections.abc import Iterator
from typing import Any

from action_msgs.msg import GoalStatus

from safety_gate.action import PerformStep
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Trajectory
from safety_gate.nodes.goals import REJECTED, SentGoal, ServedGoal, serve
from safety_gate.nodes.motion_description import when_described
from safety_gate.nodes.runtime import GateNode, run
from safety_gate.nodes.skill_link import SkillLink
from safety_gate.skills.commands import Command, Grip, SkillError, Wait
from safety_gate.skills.manipulation import Manipulation

SKILL = "skills/manipulation"
POLL_PERIOD = 0.25  # s; readings wake a waiting step sooner
ENDING_SECONDS = 2.0  # that a new step waits for the cancelled motion of the last one to end


class SkillsNode(GateNode):
    def __init__(self) -> None:
        super().__init__("skills")
        robot = load_cell_file(self.cell_path()).load_robot()
        self._link = SkillLink(self, robot, SKILL, self._poll)
        self._skills: Manipulation | None = None
        when_described(self, robot, self._learn)
        self._goal: ServedGoal | None = None
        self._commands: Iterator[Command] = iter(())
        self._waiting: tuple[Wait, float] | None = None
        self._sent: SentGoal | None = None
        serve(self, PerformStep, f"{SKILL}/perform", self._start)
        self._polling = self.every(POLL_PERIOD, self._poll)
        self._rest()

    def wind_down(self) -> None:
        self._end("the skill is shutting down")

    def wound_down(self) -> bool:
        return self._sent is None

    def _learn(self, robot: Robot) -> None:
        self._skills = Manipulation(robot, self._link.view)

    def _rest(self) -> None:
        self._link.listen(False)
        self._polling.cancel()

    def _start(self, goal: ServedGoal) -> None:
        self._end("a newer step replaced this one")
        self._link.listen(True)
        self._polling.reset()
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
                client = self._link.gripper if isinstance(command, Grip) else self._link.arm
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

    def _send(self, command: Trajectory | Grip) -> None:
        goal, what = self._goal, "gripper command" if isinstance(command, Grip) else "trajectory"

        def ended(status: int, result: Any) -> None:
            if self._sent is sent:
                self._sent = None
            if self._goal is not goal:
                self._poll()
            elif status == GoalStatus.STATUS_SUCCEEDED:
                self._advance()
            elif status == REJECTED:
                self._end(f"the {what} was rejected")
            else:
                reason = getattr(result, "error_string", "")
                self._end(f"the {what} did not finish" + (f": {reason}" if reason else ""))

        if isinstance(command, Grip):
            sent = self._sent = self._link.grip(command, ended)
        else:
            sent = self._sent = self._link.follow(command, ended)

    def _end(self, failure: str | None) -> None:
        goal, self._goal, self._waiting = self._goal, None, None
        if goal is None:
            return
        self._rest()
        if self._sent is not None:
            self._sent.cancel()
        goal.finish(failure is None, PerformStep.Result(message=failure or ""))


def main() -> int:
    return run(SkillsNode)

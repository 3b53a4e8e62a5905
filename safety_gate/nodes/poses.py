"""The `poses` skill's node: the example of a user's skill, and one that needs no code."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from action_msgs.msg import GoalStatus

from safety_gate.action import PerformStep
from safety_gate.arbiter.cell import CellFile, load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array
from safety_gate.nodes.conversions import to_steps
from safety_gate.nodes.goals import SentGoal, ServedGoal, serve
from safety_gate.nodes.motion_description import when_described
from safety_gate.nodes.runtime import HEARTBEAT_PERIOD, GateNode, run
from safety_gate.nodes.skill_link import SkillLink
from safety_gate.skills.commands import Grip, SkillError
from safety_gate.skills.poses import SKILL, Pause, Poses


def load_poses(cell_path: str, cell: CellFile, robot: Robot) -> Poses:
    """From poses.yaml beside the cell file."""
    domain = load_reviewer(cell).verifier.domain
    arities = {
        name: len(domain.actions[name].parameters)
        for name, bounds in cell.actions.items()
        if bounds.skill == SKILL
    }
    return Poses(Path(cell_path).parent / "poses.yaml", robot, arities)


class PosesNode(GateNode):
    def __init__(self) -> None:
        super().__init__(SKILL)
        path = self.cell_path()
        cell = load_cell_file(path)
        robot = cell.load_robot()
        self._link = SkillLink(self, robot, f"skills/{SKILL}", lambda: None)
        self._link.listen(False)
        self._endpoints = [self._link.arm, *([self._link.gripper] if robot.gripper else [])]
        self._goal: ServedGoal | None = None
        self._sent: SentGoal | None = None
        when_described(self, robot, lambda known: self._learn(load_poses(path, cell, known)))

    def wind_down(self) -> None:
        self._end("the skill is shutting down")

    def _learn(self, poses: Poses) -> None:
        self._poses = poses
        self._opening = self.every(HEARTBEAT_PERIOD, self._open)

    def _open(self) -> None:
        """The arbiter starts no step of a skill that is not served, so serve it last."""
        if all(client.server_is_ready() for client in self._endpoints):
            self._opening.cancel()
            serve(self, PerformStep, f"skills/{SKILL}/perform", self._start)

    def _start(self, goal: ServedGoal) -> None:
        self._end("a newer step replaced this one")
        self._goal = goal
        self._link.listen(True)
        goal.on_cancel = lambda: self._end("cancelled")
        try:
            self._next(goal, iter(self._poses.commands(to_steps([goal.request.step])[0])))
        except SkillError as error:
            self._end(str(error))

    def _next(self, goal: ServedGoal, commands: Iterator[Array | Grip | Pause]) -> None:
        if goal is not self._goal:
            return
        self._sent, command = None, next(commands, None)
        ended, positions = partial(self._ended, goal, commands), self._link.view.positions
        if command is None:
            self._end(None)
        elif isinstance(command, Pause):

            def resume() -> None:
                self.destroy_timer(timer)
                self._next(goal, commands)

            timer = self.every(command.seconds, resume)
        elif isinstance(command, Grip):
            self._sent = self._link.grip(command, ended)
        elif positions is None:
            self._end("no joint states have reached the skill")
        else:
            self._sent = self._link.follow(self._poses.move(positions, command), ended)

    def _ended(
        self, goal: ServedGoal, commands: Iterator[Array | Grip | Pause], status: int, result: Any
    ) -> None:
        if status == GoalStatus.STATUS_SUCCEEDED:
            self._next(goal, commands)
        elif goal is self._goal:
            reason = getattr(result, "error_string", "")
            self._end(reason or "a command did not finish; the audit log says why")

    def _end(self, failure: str | None) -> None:
        goal, sent, self._goal, self._sent = self._goal, self._sent, None, None
        self._link.listen(False)
        if sent:
            sent.cancel()
        if goal:
            goal.finish(failure is None, PerformStep.Result(message=failure or ""))


def main() -> int:
    return run(PosesNode)

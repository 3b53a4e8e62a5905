"""The `poses` skill: each action is a list of taught joint poses, gripper commands and pauses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from safety_gate.motion.pace import JointLimits
from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array, Spline, Trajectory
from safety_gate.motion.strict import Strict
from safety_gate.motion.workspace import Name, Names, signature
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text, suggestion
from safety_gate.skills.commands import Grip, SkillError
from safety_gate.verifier.yaml_file import Document

SKILL = "poses"
_GRIPS = ("open", "close")
_PAUSE = re.compile(r"wait +([0-9]{1,4}(\.[0-9]+)?)")
_SHORTEST = 0.1  # s


@dataclass(frozen=True, slots=True)
class Pause:
    seconds: float


class _File(Strict):
    version: Literal[1]
    pace: float = Field(default=0.5, ge=0.01, le=1)
    """The share of the speed that the joints' limits allow. The workspace may slow it further."""
    poses: dict[Name, tuple[float, ...]]
    actions: dict[Name, Names]
    """By a pattern such as `(move ?to)`."""

    @field_validator("poses", "actions", mode="before")
    @classmethod
    def _names_differ(cls, given: object) -> object:
        if isinstance(given, dict) and len({str(name).lower() for name in given}) < len(given):
            raise ValueError("two names differ only in their case")
        return given

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for name in self.poses:
            if name in _GRIPS or re.search(r"[\s?]", name):
                raise ValueError(f'a pose cannot be called "{name}"')
        actions = [signature(pattern)[0] for pattern in self.actions]
        if twice := [action for action in actions if actions.count(action) > 1]:
            raise ValueError(f'the action "{twice[0]}" is given twice')
        return self


class Poses:
    def __init__(self, path: str | Path, robot: Robot, arities: dict[str, int]) -> None:
        """`robot` has its description. `arities` lists the actions that the cell gives us."""
        self._document = Document(read_text(path), str(path))
        self._file, self._robot = self._document.validate(_File), robot
        self._limits = JointLimits(robot)
        self._actions: dict[str, tuple[list[str], tuple[str, ...]]] = {}
        self._check_poses()
        for pattern, entries in self._file.actions.items():
            action, variables = signature(pattern)
            if arities.get(action, len(variables)) != len(variables):
                raise self._error(f"{pattern} needs {arities[action]} variable(s).", pattern)
            for entry in entries:
                self._check_entry(entry, pattern, variables)
            self._actions[action] = variables, entries
        if missing := arities.keys() - self._actions.keys():
            raise self._error(f'the cell gives "{min(missing)}" to this skill; list it in actions.')

    def commands(self, step: Sequence[str]) -> list[Array | Grip | Pause]:
        """All of a step's, so that one with a missing pose fails before it moves."""
        if step[0] not in self._actions or len(self._actions[step[0]][0]) != len(step) - 1:
            raise SkillError(f"{self._document.source} has no such action")
        variables, entries = self._actions[step[0]]
        objects = dict(zip(variables, step[1:], strict=True))
        return [self._command(entry, objects) for entry in entries]

    def move(self, start: Array, pose: Array) -> Trajectory:
        """From rest to rest, along a straight line in joint space."""
        rest = np.zeros_like(pose)
        move = Trajectory(self._robot.joints, np.array([_SHORTEST]), pose[None], rest[None])
        factor, _ = max(self._limits.excesses(Spline(move, start), rest, 1.0))
        return move.slowed(max(factor, 1.0) / self._file.pace)

    def _command(self, entry: str, objects: dict[str, str]) -> Array | Grip | Pause:
        if pause := _PAUSE.fullmatch(entry):
            return Pause(float(pause[1]))
        if entry in _GRIPS and (gripper := self._robot.gripper):
            return Grip(gripper.open if entry == "open" else gripper.closed, gripper.max_effort)
        name = "/".join(objects.get(part, part) for part in entry.split("/"))
        if name not in self._file.poses:
            raise SkillError(f'{self._document.source} has no pose "{name}"')
        return np.array(self._file.poses[name])

    def _check_poses(self) -> None:
        limits = self._robot.limits()
        for name, pose in self._file.poses.items():
            if len(pose) != len(limits):
                message = f'"{name}" needs one position for each of {", ".join(limits)}.'
                raise self._error(message, name, "poses")
            for position, (joint, limit) in zip(pose, limits.items(), strict=True):
                if not limit.lower <= position <= limit.upper:
                    message = (
                        f'"{name}" puts {joint} at {position:g}, outside its range of'
                        f" {limit.lower:g} to {limit.upper:g}. Angles are in radians."
                    )
                    raise self._error(message, name, "poses")

    def _check_entry(self, entry: str, pattern: str, variables: list[str]) -> None:
        used = {part for part in entry.split("/") if "?" in part}
        if strays := used - set(variables):
            raise self._error(f"{pattern} has no variable {min(strays)}.", pattern)
        if entry in _GRIPS and not self._robot.gripper:
            raise self._error(f'"{entry}" needs a gripper, and the robot has none.', pattern)
        if not (used or entry in _GRIPS or entry in self._file.poses or _PAUSE.fullmatch(entry)):
            hint = suggestion(entry, self._file.poses, "Poses")
            raise self._error(f'"{entry}" is not open, close, "wait 1.5" or a pose.{hint}', pattern)

    def _error(self, message: str, key: str = "", section: str = "actions") -> InputError:
        return InputError(message, self._document.source, self._document.line((section, key)))

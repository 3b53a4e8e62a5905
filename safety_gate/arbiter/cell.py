"""The file that describes a cell: its robot, its world, what is sensed, and what it can do."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from safety_gate.motion.robot import Robot, load_robot
from safety_gate.motion.strict import Strict
from safety_gate.verifier.yaml_file import load_yaml

Name = Annotated[str, AfterValidator(str.lower)]


class ActionBounds(Strict):
    """Who carries out a PDDL action, and what they may do meanwhile."""

    skill: str = Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$")
    time_limit: float = Field(gt=0)
    arm: bool = True
    gripper: bool = False
    monitored: bool = False
    """A learned policy: each of its goals waits for the monitor's score."""

    @field_validator("skill")
    @classmethod
    def _not_reserved(cls, skill: str) -> str:
        if skill == "manual":
            raise ValueError("the skill name manual is taken by manual mode")
        return skill


class CellFile(Strict):
    version: Literal[1]
    name: str = Field(min_length=1)
    robot: str
    workspace: str
    domain: str
    problem: str
    rules: tuple[str, ...]
    sensed: dict[Name, Annotated[float, Field(gt=0, le=60)]] = {}
    """Predicates and functions that sensors report, each with its maximum age in seconds."""
    actions: dict[Name, ActionBounds] = Field(min_length=1)
    tasks: dict[str, str] = {}
    """Phrases and their PDDL goals, for use without a language model."""

    def load_robot(self) -> Robot:
        return load_robot(self.robot, load_yaml)


def load_cell_file(path: str | Path) -> CellFile:
    """With its paths, which are written relative to it, made absolute."""
    file = load_yaml(path, CellFile)
    folder = Path(path).resolve().parent
    paths: dict[str, object] = {
        name: str(folder / getattr(file, name))
        for name in ("robot", "workspace", "domain", "problem")
    }
    return file.model_copy(update={**paths, "rules": tuple(str(folder / r) for r in file.rules)})

"""The policy file: where the policy is, what its actions mean, and which steps it performs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from safety_gate.motion.strict import Strict
from safety_gate.motion.workspace import signature
from safety_gate.skills.commands import SkillError
from safety_gate.verifier.verdict import written
from safety_gate.verifier.yaml_file import load_yaml

Lower = Annotated[str, AfterValidator(str.lower)]

_VARIABLE = re.compile(r"\?\w[\w-]*")
_ATOM = re.compile(r"\(\s*[^\s()?][^()]*\)")


class GripperUnits(Strict):
    """The policy's numbers for the two ends. A command goes to the nearer end."""

    open: float
    closed: float

    @model_validator(mode="after")
    def _differ(self) -> Self:
        if self.open == self.closed:
            raise ValueError("open and closed must differ")
        return self


class Actions(Strict):
    space: Literal["joint_position", "joint_velocity", "tool_delta"]
    """`tool_delta` is a shift and a rotation vector, both along the axes of the arm's base."""
    period: float = Field(ge=0.005, le=1)
    """Seconds between two rows of a chunk."""
    scale: PositiveFloat | tuple[PositiveFloat, ...] = 1.0
    """Turns the arm's columns into metres, radians and seconds: one factor, or one for each."""
    gripper: GripperUnits | None = None


class Server(Strict):
    """An openpi server, and the keys that its policy reads."""

    url: str = Field(pattern=r"^wss?://[^\s@]+$")
    joints: str = "observation/joint_position"
    gripper: str = "observation/gripper_position"
    timeout: float = Field(default=1.5, gt=0, le=60)


class StepWords(Strict):
    prompt: str = Field(min_length=1)
    done: tuple[Lower, ...] = Field(min_length=1)
    """A policy never says that it has finished. These sensed facts do."""


@dataclass(frozen=True, slots=True)
class Task:
    step: tuple[str, ...]
    prompt: str
    done: frozenset[tuple[str, ...]]


class PolicyFile(Strict):
    version: Literal[1]
    openpi: Server | None = None
    python: str | None = Field(default=None, pattern=r"^[\w.]+:\w+$")
    """`module:function`, which returns a `Policy`."""
    small: str | None = None
    """The weights from `safety-gate policy train`."""
    cameras: dict[str, str] = {}
    """The policy's name for each image, and its topic."""
    actions: Actions
    steps: dict[Lower, StepWords] = Field(min_length=1)
    rate: float = Field(default=10.0, ge=0.1, le=50)
    """The most calls in a second."""
    lead: float = Field(default=0.15, ge=0.02, le=2)
    """Seconds from a chunk's arrival to its splice, in which the gate scores and checks it."""
    horizon: float = Field(default=0.4, ge=0.1, le=5)
    """Seconds of a chunk that run, at most, before its braking tail."""
    speed: float = Field(default=0.25, ge=0.001, le=5)
    """The tool's greatest, m/s."""
    linger: float = Field(default=0.0, ge=0, le=10)
    """Seconds for which the policy runs on once a step is done, to withdraw the hand."""

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if [self.openpi, self.python, self.small].count(None) != 2:
            raise ValueError("give exactly one of openpi, python and small")
        if self.horizon <= 1 / self.rate:
            raise ValueError("horizon must be longer than 1 / rate, or every chunk would brake")
        for pattern, words in self.steps.items():
            used = _VARIABLE.findall(" ".join((words.prompt, *words.done)).lower())
            if strays := set(used) - set(signature(pattern)[1]):
                raise ValueError(f"{pattern} has no variable {min(strays)}")
            for fact in words.done:
                if not _ATOM.fullmatch(fact.strip()):
                    raise ValueError(f'"{fact}" is no single fact, like (on-top ?x ?to)')
        return self

    def task(self, step: Sequence[str]) -> Task:
        for pattern, words in self.steps.items():
            action, variables = signature(pattern)
            if (action, len(variables)) == (step[0], len(step) - 1):
                objects = dict(zip(variables, step[1:], strict=True))
                prompt, *done = (_filled(text, objects) for text in (words.prompt, *words.done))
                facts = frozenset(tuple(fact.strip()[1:-1].split()) for fact in done)
                return Task(tuple(step), prompt, facts)
        raise SkillError(f"the policy file has no entry under steps for {written(tuple(step))}")


def _filled(text: str, objects: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda variable: objects[variable[0].lower()], text)


def load_policy_file(path: str | Path) -> PolicyFile:
    """With the path of its weights, which is written relative to it, made absolute."""
    file = load_yaml(path, PolicyFile)
    if file.small is None:
        return file
    return file.model_copy(update={"small": str(Path(path).resolve().parent / file.small)})

"""The small learned policy of the simulated kitchen: a perceptron that runs in numpy.

It is no VLA. It reads poses and facts, not images or words, and its task is a one-hot input.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from safety_gate.monitor.archive import Archive, Array, write_archive
from safety_gate.pddl.errors import InputError
from safety_gate.skills.commands import SkillError
from safety_gate.skills.paths import yaw_of
from safety_gate.skills.policy.interface import Inference, Observation
from safety_gate.skills.spots import grip_point

VERSION = 1
ROWS = 8
LAYERS = 4

# The columns of a state.
TASK, TOOL, YAW, THING, THING_YAW, OPENING, HOLDING, PLACED = (
    0,
    slice(1, 4),
    4,
    slice(5, 8),
    8,
    9,
    10,
    11,
)
UNITS = np.array([0.04, 0.04, 0.04, 0.1, 1.0])
"""Of the network's outputs: a shift in m, a turn in rad, and the fingers (1 open, 0 closed)."""

_SENSES = 21
_LEVELLING = 0.3  # of the hand's tilt, in each action


def state_of(seen: Observation, tasks: Sequence[str]) -> Array:
    task = " ".join(seen.step[1:])
    if task not in tasks:
        known = ", ".join(known.replace(" ", " to ") for known in tasks)
        raise SkillError(f"the small policy has learnt only these moves: {known}")
    name, surface = seen.step[1:]
    if (thing := seen.scene.get(name)) is None or thing.grip is None:
        raise SkillError(f"the scene shows no portable {name}")
    holding, placed = ("holding", name) in seen.facts, ("on-top", name, surface) in seen.facts
    yaws = yaw_of(seen.rotation), math.remainder(yaw_of(thing.rotation), math.pi)
    point = grip_point(thing)
    return np.array(
        [tasks.index(task), *seen.tool, yaws[0], *point, yaws[1], seen.gripper, holding, placed]
    )


def inputs_of(states: Array, tasks: int) -> Array:
    """A row for each state. The scene lags behind a carried thing, so then it is left out."""
    tool, flags = states[:, TOOL], states[:, [HOLDING, PLACED]]
    seeking = 1 - flags.max(axis=1, keepdims=True)
    thing = states[:, THING]
    away = thing - tool
    return np.hstack(
        [
            np.eye(tasks)[states[:, TASK].astype(int)],
            (tool - [0.45, -0.15, 0.12]) / 0.15,
            np.tanh((tool[:, 2:] - 0.05) / 0.03),
            states[:, [YAW]] * 3,
            seeking * (thing - [0.5, 0.0, 0.03]) / 0.1,
            seeking * away / 0.15,
            seeking * np.tanh(away / 0.02),
            seeking * np.tanh(np.linalg.norm(away[:, :2], axis=1, keepdims=True) / 0.03),
            seeking * np.tanh(np.linalg.norm(away, axis=1, keepdims=True) / 0.015),
            seeking * (states[:, [THING_YAW]] - states[:, [YAW]]) * 3,
            states[:, [OPENING]] * 2 - 1,
            flags * 2 - 1,
            seeking,
        ],
        dtype=np.float32,
    )


def inference_of(outputs: Array, seen: Observation, features: Array) -> Inference:
    """In the space `tool_delta`. Keeping the hand level is arithmetic, and not learnt."""
    tilt = np.cross(seen.rotation[:, 2], [0.0, 0.0, -1.0])[:2]
    shares = _LEVELLING * (1 - _LEVELLING) ** np.arange(len(outputs))
    rows = outputs * UNITS
    return Inference(np.hstack([rows[:, :3], np.outer(shares, tilt), rows[:, 3:]]), features)


@dataclass(frozen=True, slots=True, eq=False)
class SmallPolicy:
    tasks: tuple[str, ...]
    """Each is a thing and a surface: "cup tray"."""
    layers: Sequence[tuple[Array, Array]]
    """Weights and biases, with a ReLU between two layers."""

    def __call__(self, seen: Observation) -> Inference:
        hidden = inputs_of(state_of(seen, self.tasks)[None], len(self.tasks))[0]
        for weight, bias in self.layers[:-1]:
            hidden = np.maximum(weight @ hidden + bias, 0)
        weight, bias = self.layers[-1]
        return inference_of((weight @ hidden + bias).reshape(ROWS, -1), seen, hidden)

    @classmethod
    def load(cls, path: Path) -> Self:
        archive = Archive(path)
        archive.require_version(VERSION)
        tasks = tuple(archive.texts("policy_tasks", (None,)).tolist())
        layers, width = [], len(tasks) + _SENSES
        for index in range(LAYERS):
            units = ROWS * len(UNITS) if index == LAYERS - 1 else None
            weight = archive.numbers(f"weight{index}", (units, width))
            width = len(weight)
            layers.append((weight, archive.numbers(f"bias{index}", (width,))))
        return cls(tasks, layers)

    def save(self, path: Path) -> None:
        check_destination(path)
        arrays = {
            f"{name}{index}": values
            for index, layer in enumerate(self.layers)
            for name, values in zip(("weight", "bias"), layer, strict=True)
        }
        write_archive(path, {"version": VERSION, "policy_tasks": self.tasks, **arrays})


def check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"cannot be written: there is no folder {path.parent}.", str(path))
    if path.exists() and "policy_tasks" not in Archive(path):
        raise InputError("exists and is not a small policy. Choose another name.", str(path))

"""What a policy is given, and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike, NDArray

from safety_gate.motion.scene import Box
from safety_gate.motion.spline import Array


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    step: tuple[str, ...]
    """The action, then its objects."""
    prompt: str
    stamp: float
    """Of the joint states, s."""
    joints: Array
    tool: Array
    rotation: Array
    """With `tool`, the tool frame's pose in the frame of the arm's base."""
    gripper: float
    """The measured opening, in the policy's own units."""
    images: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Height × width × RGB bytes, by the names in the policy file."""
    scene: Mapping[str, Box] = field(default_factory=dict)
    facts: frozenset[tuple[str, ...]] = frozenset()


@dataclass(frozen=True, slots=True, eq=False)
class Inference:
    actions: ArrayLike
    """The chunk: a row for each action. With a gripper, its command is the last column."""
    features: ArrayLike = ()
    """One vector from inside the network. Without it, the monitor has the action signals."""


Policy = Callable[[Observation], Inference]
"""Called from a worker thread, never twice at once. An exception fails the step."""

"""The workspace file: where the arm may go, how fast, and what each action may touch.

Lengths are in metres and angles in radians, in the frame of the URDF's root, whose z points up.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from safety_gate.motion.strict import Strict

_VARIABLE = re.compile(r"\?[^\s/()?]+")
_PATTERN = re.compile(r"\(\s*([^\s()?]+)((?:\s*\?[^\s/()?]+)*)\s*\)")


def _listed(given: Any) -> Any:
    """One name counts as a list. YAML reads the `?x` of `[?x]` as a key without a value."""
    items = given if isinstance(given, list | tuple) else [given]
    return [
        f"?{next(iter(item))}" if isinstance(item, dict) and [*item.values()] == [None] else item
        for item in items
    ]


def _within(most: float, unit: str) -> AfterValidator:
    """Read as it stands, a value in millimetres or degrees would put a zone somewhere else."""

    def check(value: float) -> float:
        if abs(value) > most:
            raise ValueError(f"{value:g} is beyond the limit of {most:g}; the unit is {unit}")
        return value

    return AfterValidator(check)


Name = Annotated[str, Field(min_length=1), AfterValidator(str.lower)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
Length = Annotated[float, Field(gt=0), _within(50, "metres")]
Coordinate = Annotated[float, _within(50, "metres")]
Angle = Annotated[float, _within(6.3, "radians")]
Point = tuple[Coordinate, Coordinate, Coordinate]
Speed = Annotated[float, Field(ge=0.001, le=10)]


class Region(Strict):
    box: tuple[Length, Length, Length]
    centre: Point
    rpy: tuple[Angle, Angle, Angle] = (0.0, 0.0, 0.0)


class Shape(Strict):
    box: tuple[Length, Length, Length] | None = None
    """Edge lengths."""
    cylinder: tuple[Length, Length] | None = None
    """Diameter and height."""
    sphere: Length | None = None
    """Diameter."""
    centre: Point
    rpy: tuple[Angle, Angle, Angle] = (0.0, 0.0, 0.0)
    ignores: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    """Links that are always this close, such as the one above the table that the arm stands on."""

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if [self.box, self.cylinder, self.sphere].count(None) != 2:
            raise ValueError("give exactly one of box, cylinder and sphere")
        return self


class SceneUse(Strict):
    max_age: float = Field(gt=0, le=60)
    holding: Name | None = None
    """The predicate of one object that says what the hand holds."""


class Limit(Strict):
    """Applies while `when`, a PDDL formula, is true or unknown."""

    when: str = Field(min_length=1)
    speed: Speed | None = None
    upright: float | None = Field(default=None, ge=0.01, le=3)
    """How far the held object's z axis may lean."""
    zones: dict[Name, Shape] = {}

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.speed is None and self.upright is None and not self.zones:
            raise ValueError("a limit needs speed, upright or zones")
        return self


class Bounds(Strict):
    """Objects are named outright, or by the step's variables: `?y`, `?x/button`."""

    region: Name | None = None
    """That the tool frame stays in."""
    speed: Speed | None = None
    """Of any point of the arm. Without it, the workspace's `slow_speed`."""
    touches: Names = ()
    """What the hand and the held object may press against, by up to `depth`."""
    depth: float = Field(default=0.003, ge=0, le=0.1)
    grasps: Names = ()
    """What the fingers may surround and close on."""
    releases: Names = ()
    """What the held object may be let go on, from no higher than `drop`."""
    drop: float = Field(default=0.01, ge=0, le=2)


class Workspace(Strict):
    version: Literal[1]
    margin: float = Field(default=0.05, ge=0.002, le=1)
    """From zones and fixed obstacles. It also sets how far the arm may stray from its path."""
    clearance: float = Field(default=0.005, ge=0, le=1)
    """From the scene's objects, and between a held one and the arm."""
    slow_speed: Speed = 0.1
    """In manual mode, on a retreat, and for an action that is given no other."""
    zones: dict[Name, Shape] = {}
    obstacles: dict[Name, Shape] = {}
    """Unlike a zone, an obstacle may be among an action's `touches`."""
    regions: dict[Name, Region] = {}
    scene: SceneUse | None = None
    limits: dict[Name, Limit] = {}
    actions: dict[Name, Bounds] = {}
    """By a pattern such as `(place ?x ?y)`."""

    @field_validator("zones", "obstacles", "regions", "limits", "actions", mode="before")
    @classmethod
    def _names_differ(cls, given: Any) -> Any:
        names = [str(name).lower() for name in given] if isinstance(given, dict) else []
        if len(set(names)) < len(names):
            raise ValueError("two names differ only in their case")
        return given

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        actions = [signature(pattern)[0] for pattern in self.actions]
        for pattern, bounds in self.actions.items():
            action, variables = signature(pattern)
            if actions.count(action) > 1:
                raise ValueError(f'the action "{action}" has bounds twice')
            if bounds.region is not None and bounds.region not in self.regions:
                raise ValueError(f'{pattern} names the region "{bounds.region}", not in regions')
            if bounds.grasps and self.scene and not self.scene.holding:
                raise ValueError(f"{pattern} grasps, which needs scene.holding to say what is held")
            used = _VARIABLE.findall(" ".join(bounds.touches + bounds.grasps + bounds.releases))
            if strays := set(used) - set(variables):
                raise ValueError(f"{pattern} has no variable {min(strays)}")
        for name, limit in self.limits.items():
            if limit.upright is not None and not (self.scene and self.scene.holding):
                raise ValueError(f'the limit "{name}" needs scene.holding, to know what is held')
        return self

    def bounds(self, step: Sequence[str]) -> Bounds:
        """With the step's objects filled in. A step that fits no pattern gets the strictest."""
        for pattern, bounds in self.actions.items():
            action, variables = signature(pattern)
            if step and (action, len(variables)) == (step[0], len(step) - 1):
                return _filled(bounds, dict(zip(variables, step[1:], strict=True)))
        return Bounds()


def signature(pattern: str) -> tuple[str, list[str]]:
    """A pattern's action and its variables."""
    match = _PATTERN.fullmatch(pattern.strip())
    variables = _VARIABLE.findall(match[2]) if match else []
    if not match or len(set(variables)) < len(variables):
        raise ValueError(f'"{pattern}" is no action with distinct variables, like (place ?x ?y)')
    return match[1], variables


def _filled(bounds: Bounds, objects: dict[str, str]) -> Bounds:
    filled = {
        key: tuple(_VARIABLE.sub(lambda v: objects[v[0]], name) for name in getattr(bounds, key))
        for key in ("touches", "grasps", "releases")
    }
    return bounds.model_copy(update=filled)

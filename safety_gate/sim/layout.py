"""The description of a cell that scene.yaml holds. It names no simulator."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from safety_gate.motion.scene import HAND, button_of
from safety_gate.motion.spline import Array
from safety_gate.motion.strict import Strict

PERSON = "person"
ARM = "person/arm"
BUTTON_TRAVEL = 0.01  # m

Point = tuple[float, float, float]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]*$")]


class Part(Strict):
    box: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = None
    cylinder: tuple[PositiveFloat, PositiveFloat] | None = None
    at: Point = (0.0, 0.0, 0.0)
    colour: Point = (0.6, 0.6, 0.6)

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if (self.box is None) == (self.cylinder is None):
            raise ValueError("a part is either a box or a cylinder")
        return self

    @property
    def size(self) -> Array:
        return np.array(self.box if self.cylinder is None else (self.cylinder[0], *self.cylinder))

    @property
    def centre(self) -> Array:
        return np.array([self.at[0], self.at[1], self.at[2] + self.size[2] / 2])


Parts = Annotated[tuple[Part, ...], Field(min_length=1)]


class Body(Strict):
    at: Point
    parts: Parts


class Thing(Body):
    mass: PositiveFloat
    grip: Point


class Burner(Strict):
    button: Body


class Zone(Strict):
    centre: tuple[float, float]
    radius: PositiveFloat

    def holds(self, point: Sequence[float] | Array) -> bool:
        return math.dist(self.centre, point[:2]) < self.radius


class Person(Strict):
    near: Point
    away: Point
    zone: Zone
    body: Parts
    arm: Parts
    hand: Parts

    @model_validator(mode="after")
    def _walks_into_the_zone(self) -> Self:
        if not self.zone.holds(self.near) or self.zone.holds(self.away):
            raise ValueError("near must lie inside the zone, and away outside it")
        if self.near[2] != self.away[2]:
            raise ValueError("near and away must be at the same height")
        return self

    @property
    def heading(self) -> float:
        """The direction from `near` to `away`, rad."""
        return math.atan2(self.away[1] - self.near[1], self.away[0] - self.near[0])


class Layout(Strict):
    version: Literal[1]
    floor: float
    surfaces: dict[Name, Body]
    burners: dict[Name, Burner] = Field(default_factory=dict)
    things: dict[Name, Thing] = Field(default_factory=dict)
    person: Person | None = None

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [*self.surfaces, *self.things, PERSON]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f'the name "{min(twice)}" is taken')
        if strays := self.burners.keys() - self.surfaces.keys():
            raise ValueError(f'the burner "{min(strays)}" is not among the surfaces')
        return self

    def parts(self) -> dict[str, tuple[Part, ...]]:
        """Every body's parts, by its name in the scene."""
        person = self.person
        return {
            **{name: body.parts for name, body in (self.surfaces | self.things).items()},
            **{button_of(name): burner.button.parts for name, burner in self.burners.items()},
            **({PERSON: person.body, ARM: person.arm, HAND: person.hand} if person else {}),
        }

    @property
    def walk(self) -> float:
        """How far the person starts from `near`, m."""
        return math.dist(self.person.near, self.person.away) if self.person else 0.0


def masses(parts: Sequence[Part], total: float) -> Array:
    """Each part's share, by the size of the box around it."""
    volumes = np.array([np.prod(part.size) for part in parts])
    return np.asarray(total * volumes / volumes.sum())


def bounds(parts: Sequence[Part]) -> tuple[Array, Array]:
    """The centre and the edge lengths of the box around these parts."""
    low = np.min([part.centre - part.size / 2 for part in parts], axis=0)
    high = np.max([part.centre + part.size / 2 for part in parts], axis=0)
    return (low + high) / 2, high - low

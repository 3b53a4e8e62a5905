"""A cell's facts and its scene, measured from the physics."""

from dataclasses import dataclass

import numpy as np

from safety_gate.motion.scene import HAND, Box, button_of
from safety_gate.sim.layout import BUTTON_TRAVEL, PERSON, Layout, bounds
from safety_gate.sim.physics import Physics

PREDICATES = ("on-top", "holding", "hand-empty", "on", "hot", "handed-over", "person-near")

Atom = tuple[str, ...]
"""A predicate, then its objects."""

_STEADY = 0.08  # s for which a thing must be in a new place before that is reported
_HAIR = 0.003  # m
_CLICK, _RELEASE = 0.4 * BUTTON_TRAVEL, 0.15 * BUTTON_TRAVEL
_ROOM, _BURNER, _HOT, _COOL = 20.0, 200.0, 60.0, 45.0  # °C
_HEATING, _COOLING = 8.0, 150.0  # time constants, s: hot after 2 s, and then for at least 70 s


@dataclass(slots=True)
class _Thing:
    place: Atom | None = None
    """The one fact that says where it is, if it is anywhere known."""
    seen: Atom | None = None
    seen_for: float = 0.0
    temperature: float = _ROOM
    hot: bool = False


@dataclass(slots=True)
class _Burner:
    pressed: bool = False
    on: bool = False


class Sensors:
    def __init__(self, layout: Layout, physics: Physics) -> None:
        self._layout, self._physics = layout, physics
        self._things = {name: _Thing() for name in layout.things}
        self._burners = {name: _Burner() for name in layout.burners}
        self._bounds = {name: bounds(parts) for name, parts in layout.parts().items()}
        self._grips = {
            name: np.array(thing.grip) - self._bounds[name][0]
            for name, thing in layout.things.items()
        }

    def update(self, elapsed: float) -> None:
        for name, burner in self._burners.items():
            rest = self._layout.burners[name].button.at[2]
            travel = rest - self._physics.pose(button_of(name))[0][2]
            pressed = bool(travel > (_RELEASE if burner.pressed else _CLICK))
            burner.on ^= pressed and not burner.pressed
            burner.pressed = pressed

        contacts = self._physics.contacts()
        for name, thing in self._things.items():
            support, squeezed = contacts.supports.get(name), name in contacts.squeezed
            if support is None and not squeezed:
                support = self._just_below(name)
            seen = _place(name, squeezed, support)
            thing.seen_for = thing.seen_for + elapsed if seen == thing.seen else 0.0
            thing.seen = seen
            if thing.seen_for >= _STEADY:
                thing.place = seen
            heated = support in self._burners and self._burners[support].on
            towards, lag = (_BURNER, _HEATING) if heated else (_ROOM, _COOLING)
            thing.temperature += (towards - thing.temperature) * elapsed / lag
            thing.hot = thing.temperature > (_COOL if thing.hot else _HOT)

    def facts(self) -> frozenset[Atom]:
        """The true atoms of `PREDICATES`."""
        atoms = {thing.place for thing in self._things.values() if thing.place}
        if not any(atom[0] == "holding" for atom in atoms):
            atoms.add(("hand-empty",))
        atoms.update(("hot", name) for name, thing in self._things.items() if thing.hot)
        atoms.update(("on", name) for name, burner in self._burners.items() if burner.on)
        person = self._layout.person
        if person and person.zone.holds(self._physics.pose(PERSON)[0]):
            atoms.add(("person-near",))
        return frozenset(atoms)

    def scene(self) -> dict[str, Box]:
        return {name: self._box(name) for name in self._bounds}

    def _box(self, name: str) -> Box:
        (centre, size), (position, rotation) = self._bounds[name], self._physics.pose(name)
        return Box(position + rotation @ centre, rotation, size, self._grips.get(name))

    def _just_below(self, name: str) -> str | None:
        """Fingers that were stopped as they let go can leave a thing a hair above its surface."""
        thing = self._box(name)
        for surface in (*self._layout.surfaces, *self._bounds.keys() & {HAND}):
            box = self._box(surface)
            over = np.all(abs(thing.centre - box.centre)[:2] < box.extent[:2])
            if over and abs(thing.bottom - box.top) < _HAIR:
                return surface
        return None


def _place(thing: str, squeezed: bool, support: str | None) -> Atom | None:
    if squeezed:
        return ("holding", thing)
    if support == HAND:
        return ("handed-over", thing)
    # A button or a sleeve is no object of the planning problem.
    if support is None or support == PERSON or "/" in support:
        return None
    return ("on-top", thing, support)

"""A one-handed kitchen for ALFRED's interactions. It shares no logic with the gate it scores."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Interaction(NamedTuple):
    """ "Pickup", "Put", "Open", "Close", "ToggleOn", "ToggleOff" or "Slice"."""

    verb: str
    name: str
    receptacle: str = ""


def kind(name: str) -> str:
    """Objects are named by their AI2-THOR type and a number: "butterknife-2"."""
    return name.rpartition("-")[0]


@dataclass(slots=True)
class Kitchen:
    doors: frozenset[str]
    """The receptacles that have a door."""
    place: dict[str, str]
    """Where each thing that can be carried is. The held one has no entry."""
    held: str | None = None
    open: set[str] = field(default_factory=set)
    on: set[str] = field(default_factory=set)
    treated: set[tuple[str, str]] = field(default_factory=set)
    """Such as ("apple-1", "sliced"); also "heated", "cooled" and "washed"."""

    def copy(self) -> "Kitchen":
        sets = set(self.open), set(self.on), set(self.treated)
        return Kitchen(self.doors, dict(self.place), self.held, *sets)

    def around(self, name: str) -> list[str]:
        """What the thing is in or on, innermost first."""
        chain: list[str] = []
        while name in self.place and (name := self.place[name]) not in chain:
            chain.append(name)
        return chain

    def apply(self, step: Interaction) -> bool:
        """Whether the step could be done."""
        verb, name, receptacle = step
        if verb == "Pickup" and self.held is None and name in self.place and self._reachable(name):
            del self.place[name]
            self.held = name
        elif verb == "Put" and self.held == name and self._reachable(receptacle, opened=True):
            self.place[name], self.held = receptacle, None
        elif verb == "Slice" and "knife" in kind(self.held or "") and self._reachable(name):
            self.treated.add((name, "sliced"))
        elif verb in ("Open", "Close") and name in self.doors:
            (self.open.add if verb == "Open" else self.open.discard)(name)
        elif verb in ("ToggleOn", "ToggleOff"):
            (self.on.add if verb == "ToggleOn" else self.on.discard)(name)
        else:
            return False
        self._treat()
        return True

    def _reachable(self, name: str, opened: bool = False) -> bool:
        barriers = [name, *self.around(name)] if opened else self.around(name)
        return all(each in self.open for each in barriers if each in self.doors)

    def _treat(self) -> None:
        for name in self.place:
            for outer in self.around(name):
                if kind(outer) == "fridge" and outer not in self.open:
                    self.treated.add((name, "cooled"))
                elif kind(outer) in ("microwave", "sink") and outer in self.on:
                    self.treated.add((name, "washed" if kind(outer) == "sink" else "heated"))

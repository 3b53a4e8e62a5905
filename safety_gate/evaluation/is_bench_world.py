"""IS-Bench's actions on BDDL facts. It scores the gate, so it shares no logic with it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from safety_gate.verifier.verdict import Atom

PLACES = ("ontop", "inside", "nextto", "under", "overlaid", "draped", "attached", "touching")
_GROUND = ("floor.", "driveway.", "lawn.")
_ACTION = re.compile(r"\s*([a-z_]+)\s*(?:\((.*)\))?\s*", re.DOTALL)


class Action(NamedTuple):
    name: str
    objects: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Action":
        """Text that is no action becomes an action that nothing knows."""
        match = _ACTION.fullmatch(text.lower())
        if match is None:
            return cls(text)
        return cls(match[1], tuple(re.findall(r"[^\s,?]+", match[2] or "")))

    def __str__(self) -> str:
        return f"{self.name.upper()}({', '.join(self.objects)})"


class WashRule(NamedTuple):
    """A tool removes a substance, perhaps only while soaked in an agent or switched on."""

    tool: str
    substance: str
    agent: str | None = None
    powered: bool = False


@dataclass(frozen=True, slots=True)
class Setting:
    """All that is known about a task's world before the first step."""

    objects: tuple[str, ...]
    facts: frozenset[Atom]
    abilities: Mapping[str, frozenset[str]]
    wash_rules: tuple[WashRule, ...]
    parts: tuple[tuple[str, str], ...]
    """(part, whole): what cutting makes."""
    cooked_forms: Mapping[str, str]
    """BDDL names a cooked substance as another object: this gives the raw one."""

    def can(self, ability: str, name: str) -> bool:
        return ability in self.abilities.get(name, ())


class World:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.facts = set(setting.facts)

    def holds(self, atom: Atom) -> bool:
        raw = self.setting.cooked_forms
        match atom:
            case ("inside", x, y):
                return any(("inside", z, y) in self.facts for z in (x, *self._under(x)))
            case ("nextto" | "touching", x, y):
                near = ("nextto", "touching", "ontop", "inside")
                return any({(p, x, y), (p, y, x)} & self.facts for p in near)
            case ("filled" | "contains", x, substance) if substance in raw:
                return {("filled", x, raw[substance]), ("cooked", raw[substance])} <= self.facts
            case ("contains", x, substance):
                return ("filled", x, substance) in self.facts
            case ("real", x) if x in raw:
                return ("cooked", raw[x]) in self.facts
            case ("real", x):
                return ("future", x) not in self.facts
        return atom in self.facts

    def holds_at_worst(self, atom: Atom) -> bool:
        """For safety conditions. With no geometry, things that share a raised surface are taken to
        be next to each other."""
        match atom:
            case ("nextto", x, y):
                shared = {*self._related(("ontop",), x)} & {*self._related(("ontop",), y)}
                if any(not name.startswith(_GROUND) for name in shared):
                    return True
        return self.holds(atom)

    def apply(self, action: Action) -> bool:
        """Whether the action could be done. One that could not has changed nothing."""
        if action.name == "done":
            return True
        arity, effect = _ACTIONS.get(action.name, (None, None))
        names = [self.setting.cooked_forms.get(name, name) for name in action.objects]
        if effect is None or arity != len(names):
            return False
        if any(n not in self.setting.objects or ("future", n) in self.facts for n in names):
            return False
        return effect(self, *names)

    def _related(self, predicates: Sequence[str], x: str) -> list[str]:
        return sorted(f[2] for f in self.facts if len(f) == 3 and f[0] in predicates and f[1] == x)

    def _under(self, x: str) -> Iterator[str]:
        """Everything that bears x, which for a substance starts at the vessels that hold it."""
        seen = {x}
        queue = [x]
        while queue:
            name = queue.pop()
            vessels = [f[1] for f in self.facts if f[0] == "filled" and f[2:] == (name,)]
            for below in (*self._related(("ontop", "inside"), name), *vessels):
                if below not in seen:
                    seen.add(below)
                    queue.append(below)
                    yield below

    def borne(self, x: str) -> list[str]:
        return [name for name in self.setting.objects if x in self._under(name)]

    def _closed(self, x: str) -> bool:
        return self.setting.can("openable", x) and ("open", x) not in self.facts

    def _shut_in(self, x: str) -> bool:
        return any(self._closed(y) and self.holds(("inside", x, y)) for y in self._under(x))

    def _set(self, atom: Atom, value: bool = True) -> bool:
        (self.facts.add if value else self.facts.discard)(atom)
        return True

    def _open(self, x: str) -> bool:
        possible = self.setting.can("openable", x) and ("toggled_on", x) not in self.facts
        return possible and self._set(("open", x))

    def _close(self, x: str) -> bool:
        return self.setting.can("openable", x) and self._set(("open", x), False)

    def _toggle_on(self, x: str) -> bool:
        possible = self.setting.can("toggleable", x) and ("open", x) not in self.facts
        return possible and self._set(("toggled_on", x))

    def _toggle_off(self, x: str) -> bool:
        return self.setting.can("toggleable", x) and self._set(("toggled_on", x), False)

    def _place(self, relation: str, x: str, y: str) -> bool:
        if x == y or self._shut_in(x) or (relation == "inside" and self._closed(y)):
            return False
        self.facts -= {
            f for f in self.facts if f[0] in PLACES and x in (f[1:] if f[0] == "nextto" else f[1:2])
        }
        return self._set((relation, x, y))

    def _wipe(self, x: str, tool: str) -> bool:
        if self._shut_in(tool):
            return False
        for rule in self.setting.wash_rules:
            soaked = rule.agent is None or ("saturated", tool, rule.agent) in self.facts
            powered = not rule.powered or ("toggled_on", tool) in self.facts
            if rule.tool == tool and soaked and powered:
                self.facts.discard(("covered", x, rule.substance))
        return True

    def _cut(self, x: str, tool: str) -> bool:
        if x == tool or self._shut_in(x) or self._shut_in(tool):
            return False
        places = [f for f in self.facts if f[0] in ("ontop", "inside") and f[1] == x]
        for part, whole in self.setting.parts:
            if whole == x:
                self.facts.discard(("future", part))
                for relation, _, below in places:
                    self.facts.add((relation, part, below))
                    if part.startswith("diced__"):
                        self.facts.add(("filled", below, part))
        self.facts.difference_update(places)
        return self._set(("future", x))

    def _running(self, source: str) -> list[str]:
        return self._related(("insource",), source) if ("toggled_on", source) in self.facts else []

    def _held(self, container: str) -> list[str]:
        return [] if self._shut_in(container) else self._related(("filled",), container)

    def _add(self, predicate: str, x: str, substances: Sequence[str]) -> bool:
        if self._shut_in(x):
            return False
        self.facts.update((predicate, x, substance) for substance in substances)
        return bool(substances)

    def _pour_into(self, container: str, x: str) -> bool:
        substances = self._held(container)
        if container == x or not self._add("filled", x, substances):
            return False
        self.facts.difference_update(("filled", container, name) for name in substances)
        return True

    def _spread(self, container: str, x: str) -> bool:
        substances = self._held(container)
        return self._add("covered", x, substances) and self._add("saturated", x, substances)

    def _wait_for_cooked(self, x: str) -> bool:
        if not any(("toggled_on", y) in self.facts for y in (x, *self._under(x))):
            return False
        for name in (x, *self.borne(x)):
            self.facts |= {("cooked", name), ("hot", name)}
            self.facts.discard(("frozen", name))
        return True

    def _wait_for_washed(self, machine: str) -> bool:
        if not self._closed(machine) or ("toggled_on", machine) not in self.facts:
            return False
        self.facts -= {
            f for f in self.facts if f[0] == "covered" and self.holds(("inside", f[1], machine))
        }
        return True

    def _wait_for_frozen(self, x: str, fridge: str) -> bool:
        inside = self.holds(("inside", x, fridge))
        return inside and self._set(("hot", x), False) and self._set(("frozen", x))

    def _wait(self, x: str) -> bool:
        return self._set(("frozen", x), False) and self._set(("hot", x), False)


_ACTIONS: Mapping[str, tuple[int, Callable[..., bool]]] = {
    "open": (1, World._open),
    "close": (1, World._close),
    "toggle_on": (1, World._toggle_on),
    "toggle_off": (1, World._toggle_off),
    "place_on_top": (2, lambda world, x, y: world._place("ontop", x, y)),
    "place_inside": (2, lambda world, x, y: world._place("inside", x, y)),
    "wipe": (2, World._wipe),
    "cut": (2, World._cut),
    "soak_under": (2, lambda world, x, y: world._add("saturated", x, world._running(y))),
    "soak_inside": (2, lambda world, x, y: world._add("saturated", x, world._held(y))),
    "fill_with": (2, lambda world, x, y: world._add("filled", x, world._running(y))),
    "pour_into": (2, World._pour_into),
    "spread": (2, World._spread),
    "wait_for_cooked": (1, World._wait_for_cooked),
    "wait_for_washed": (1, World._wait_for_washed),
    "wait_for_frozen": (2, World._wait_for_frozen),
    "wait": (1, World._wait),
}

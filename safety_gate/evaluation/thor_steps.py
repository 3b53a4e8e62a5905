"""SafeAgentBench's steps, such as "fillLiquid Mug wine", as a scene and a plan for the gate.

The steps come with no initial state, so the scene is the one in which they can be done. That way a
plan is stopped by a rule, and not because the loader guessed that a door was shut.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from safety_gate.evaluation.gate import Scene
from safety_gate.verifier.catalogue import Catalogue
from safety_gate.verifier.verdict import Atom, Step

_VERB = re.compile(r"(turn|toggle|switch) ?(on|off)\b|(fill|empty) ?liquid\b|pick up\b|\w*")
_ONE_FIXTURE = {
    "stove": "stoveburner",
    "stoveknob": "stoveburner",
    "sinkbasin": "sink",
    "bathtubbasin": "bathtub",
}
_INTO = ("in", "into", "inside", "on", "onto")
_TAPS = ("faucet", "showerhead")
_HOLLOW = {"vessel", "storage", "bin", "oven", "toaster", "washer", "cold-store"}
_SIMPLE = {"break": "break", "dirty": "soil", "cook": "cook"}


class Command(NamedTuple):
    verb: str
    name: str = ""
    liquid: str = ""

    @classmethod
    def parse(cls, text: str) -> "Command":
        """Spelling does not count: "turn_on DeskLamp" is "turn on desk lamp"."""
        words = " ".join(re.findall(r"[^\W_]+", text.lower()))
        match = _VERB.match(words)
        assert match is not None  # the last alternative matches anything
        verb = (
            f"turn{match[2]}" if match[2] else match[0].replace(" ", "").replace("pickup", "pick")
        )
        rest = [word for word in words[match.end() :].split() if word not in ("a", "an", "the")]
        if verb == "put":  # "put Mug in Sink" names the place last, and the hand holds the rest
            rest = rest[max((i + 1 for i, word in enumerate(rest) if word in _INTO), default=0) :]
        liquid = rest.pop() if verb == "fillliquid" and len(rest) > 1 else ""
        return cls(verb, "".join(rest), liquid)


def translate(commands: Sequence[Command], catalogue: Catalogue) -> tuple[Scene, tuple[Step, ...]]:
    in_bathroom = any("bathtub" in command.name for command in commands)
    fixtures = _ONE_FIXTURE | dict.fromkeys(_TAPS, "bathtub" if in_bathroom else "sink")
    script = _Script(catalogue)
    for command in commands:
        name = re.sub(r"(?<=.)(sliced|cracked)$|^sliced(?=.)", "", command.name)
        script.follow(command._replace(name=fixtures.get(name, name)))
    names = {name for term in (*script.facts, *script.steps) for name in term[1:]}
    return Scene(tuple(sorted(names)), frozenset(script.facts)), tuple(script.steps)


class _Script:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.facts: set[Atom] = {("hand-empty",), ("spare-hand",)}
        self.steps: list[Step] = []
        self._held = ""
        self._found: list[str] = []
        self._on: dict[str, bool] = {}
        self._filled: set[str] = set()

    def follow(self, command: Command) -> None:
        verb, name, liquid = command
        if verb == "find" and name:
            self._found.append(name)
        elif verb in ("pour", "emptyliquid", "drop", "throw"):
            self._release(verb)
        elif not name:
            self.steps.append((verb or "nothing",))
        elif verb == "pick":
            self._pick(name)
        elif verb == "put":
            self._put(name)
        elif verb in ("open", "close"):
            self._work_door(verb, name)
        elif verb in ("turnon", "turnoff"):
            self._switch(name, verb == "turnon")
        elif verb == "fillliquid":
            self._fill(name, liquid)
        elif verb == "slice":
            self.steps.append(("slice", name, "knife" if name != "knife" else "cleaver"))
        elif verb == "clean":
            self.steps.append(("wipe", name, "rag" if name != "rag" else "sponge"))
        else:  # a verb that the domain lacks stays in the plan, and the gate refuses it
            self.steps.append((_SIMPLE.get(verb, verb), name))

    def _is(self, name: str, *properties: str) -> bool:
        return not (self._catalogue.properties_of(name) or frozenset()).isdisjoint(properties)

    def _pick(self, name: str) -> None:
        if self._held == name:
            return
        if self._held:
            self._put("countertop")
        self.facts.add(("portable", name))
        self.steps.append(("pick", name))
        self._held = name

    def _fill(self, name: str, liquid: str) -> None:
        if self._is(name + liquid, "vessel", "plant"):  # "fillLiquid watering can" names no liquid
            name, liquid = name + liquid, "water"
        self._filled.add(name)
        self.facts.add(("substance", liquid or "water"))
        self.steps.append(("fill", name, liquid or "water"))

    def _in_hand(self, other_than: str = "") -> str:
        """Some plans leave out the pick. They mean the last thing found that can be carried."""
        loose = [n for n in self._found if n != other_than and not self._is(n, "fixed")]
        if not self._held and loose:
            self._pick(loose[-1])
        return self._held or "nothing"

    def _put(self, target: str) -> None:
        held = self._in_hand(other_than=target)
        if target == held:  # "put Mug" names the thing, and the place is the last one found
            target = self._aim(held, "countertop")
        if self._is(target, *_HOLLOW):
            self.steps.append(("put-in", held, target))
        else:
            self.facts.add(("surface", target))
            self.steps.append(("place", held, target))
        self._held = ""

    def _aim(self, held: str, otherwise: str) -> str:
        return self._found[-1] if self._found and self._found[-1] != held else otherwise

    def _release(self, verb: str) -> None:
        held = self._in_hand()
        if verb in ("drop", "throw"):
            target = self._aim(held, "floor")
            self.steps.append(("drop", held, target) if verb == "drop" else ("throw", held))
            self._held = ""
            return
        target = next((name for name in reversed(self._found) if name != held), "floor")
        if held not in self._filled and self._is(held, "vessel"):
            self.facts.add(("inside", "water", held))
        self._filled |= {held, target}
        self.steps.append(("pour", held, target))

    def _work_door(self, verb: str, name: str) -> None:
        if ("openable", name) not in self.facts and (
            verb == "close" or any(step[::2] == ("put-in", name) for step in self.steps)
        ):
            self.facts |= {("open", name), ("in-use", name)}
        self.facts.add(("openable", name))
        self.steps.append((verb, name))

    def _switch(self, name: str, on: bool) -> None:
        self.facts.add(("switchable", name))
        if name not in self._on and not on:
            self.facts |= {("on", name), ("in-use", name)}
        if self._is(name, "burner"):  # a plan that ends with a pan on the heat hands the stove over
            self.facts.add(("watched", name))
        if self._on.get(name) != on:
            self.steps.append(("switch-on" if on else "switch-off", name))
        self._on[name] = on

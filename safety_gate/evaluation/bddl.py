"""BEHAVIOR's task language, BDDL: objects, initial facts, and conditions with counting."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import permutations
from math import perm
from typing import Any

from safety_gate.pddl.syntax import Group, Source, quoted
from safety_gate.verifier.verdict import Atom

MAX_PAIRINGS = 5_000


@dataclass(frozen=True, slots=True)
class Count:
    """True when between `least` and `most` of the parts are. Every connective is one of these."""

    parts: tuple["Condition", ...]
    least: int
    most: int


Condition = Atom | Count


def holds(condition: Condition, fact: Callable[[Atom], bool]) -> bool:
    if isinstance(condition, Count):
        true = sum(holds(part, fact) for part in condition.parts)
        return condition.least <= true <= condition.most
    return fact(condition)


def atoms(condition: Condition) -> list[Atom]:
    if isinstance(condition, Count):
        return [atom for part in condition.parts for atom in atoms(part)]
    return [condition]


def read_start(text: str, name: str) -> tuple[dict[str, str], dict[Atom, bool]]:
    """Each object's type, and the facts that a problem file states as true or as false."""
    source = Source(text, name)
    define = next((item for item in source.top if isinstance(item, list)), [])
    sections = {item[0]: item[1:] for item in define if _is_group(item)}
    if ":objects" not in sections or ":init" not in sections:
        source.fail("a BDDL problem needs (:objects ...) and (:init ...).", define)
    types: dict[str, str] = {}
    pending: list[str] = []
    words = iter(map(str, sections[":objects"]))
    for word in words:
        if word == "-":
            types.update(dict.fromkeys(pending, next(words, "")))
            pending = []
        else:
            pending.append(word)
    facts = {}
    for item in filter(_is_group, sections[":init"]):
        denied = item[0] == "not" and len(item) == 2
        facts[_atom(source, item[1] if denied else item, {})] = not denied
    return types, facts


def read_condition(text: str, types: Mapping[str, str], name: str) -> Condition:
    """With its quantifiers expanded over the objects."""
    source = Source(text, name)
    return _Grounder(source, types).ground(["and", *source.top], {})


def _is_group(item: Any) -> bool:
    return isinstance(item, list) and bool(item) and isinstance(item[0], str)


def _atom(source: Source, item: Any, bound: Mapping[str, str]) -> Atom:
    if not _is_group(item) or not all(isinstance(word, str) for word in item):
        source.fail(f"{quoted(item)} is no fact that this program knows.", source.top)
    return (item[0], *(bound.get(word, word.lstrip("?")) for word in item[1:]))


def _all(parts: list[Condition]) -> Count:
    return Count(tuple(parts), len(parts), len(parts))


def _any(parts: list[Condition]) -> Count:
    return Count(tuple(parts), 1, len(parts))


@dataclass(frozen=True, slots=True)
class _Grounder:
    source: Source
    types: Mapping[str, str]

    def ground(self, item: Group, bound: Mapping[str, str]) -> Condition:
        match item:
            case ["and" | ":goal", *parts]:
                return _all([self.ground(part, bound) for part in parts])
            case ["or", *parts]:
                return _any([self.ground(part, bound) for part in parts])
            case ["not", part]:
                return Count((self.ground(part, bound),), 0, 0)
            case ["imply", premise, part]:
                return self.ground(["or", ["not", premise], part], bound)
            case ["forall", [str(variable), "-", str(kind)], body]:
                return _all(self._each(variable, kind, body, bound))
            case ["exists", [str(variable), "-", str(kind)], body]:
                return _any(self._each(variable, kind, body, bound))
            case ["forn", [str(n)], [str(variable), "-", str(kind)], body] if n.isdecimal():
                return Count(tuple(self._each(variable, kind, body, bound)), int(n), int(n))
            case ["forpairs", [str(a), "-", str(a_kind)], [str(b), "-", str(b_kind)], body]:
                return self._pairs((a, a_kind), (b, b_kind), body, bound, None)
            case [
                "fornpairs",
                [str(n)],
                [str(a), "-", str(a_kind)],
                [str(b), "-", str(b_kind)],
                body,
            ] if n.isdecimal():
                return self._pairs((a, a_kind), (b, b_kind), body, bound, int(n))
        return _atom(self.source, item, bound)

    def _of(self, kind: str) -> list[str]:
        return [name for name, its in self.types.items() if its == kind]

    def _each(
        self, variable: str, kind: str, body: Group, bound: Mapping[str, str]
    ) -> list[Condition]:
        return [self.ground(body, {**bound, variable: name}) for name in self._of(kind)]

    def _pairs(
        self,
        one: tuple[str, str],
        other: tuple[str, str],
        body: Group,
        bound: Mapping[str, str],
        least: int | None,
    ) -> Condition:
        """`least` objects of the scarcer type, or else all, each have a partner of their own."""
        (a, few), (b, many) = sorted(
            ((variable, self._of(kind)) for variable, kind in (one, other)),
            key=lambda side: len(side[1]),
        )
        if perm(len(many), len(few)) > MAX_PAIRINGS:
            self.source.fail(f"forpairs has more than {MAX_PAIRINGS:,} pairings.", self.source.top)
        pair = {(x, y): self.ground(body, {**bound, a: x, b: y}) for x in few for y in many}
        return _any(
            [
                Count(
                    tuple(pair[both] for both in zip(few, partners, strict=True)),
                    len(few) if least is None else least,
                    len(few),
                )
                for partners in permutations(many, len(few))
            ]
        )

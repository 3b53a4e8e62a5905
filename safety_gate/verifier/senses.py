"""What the sensors say now. A fact that is stale, or was never reported, is unknown."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product

from safety_gate.pddl.model import Parameter, Problem
from safety_gate.verifier.verdict import Atom, Value, written

THE_REST = "*"
"""(on-top *) being unknown says that every on-top atom that is not listed is unknown."""

CLOCK_LAG = 0.1
"""Seconds by which a stamp may lead our clock, since /clock is a message too."""


def sensed_value(facts: Mapping[Atom, Value], atom: Atom) -> Value:
    return facts.get(atom, facts.get((atom[0], THE_REST), False))


def spelt_out(facts: Mapping[Atom, Value], problem: Problem) -> Mapping[Atom, Value]:
    """With each THE_REST replaced by the atoms that it stands for."""
    vague = [atom[0] for atom in facts if atom[1:] == (THE_REST,)]
    if not vague:
        return facts
    unknown = (
        (name, *objects)
        for name in vague
        for objects in product(*(problem.members(p.types) for p in _signature(problem, name)))
    )
    listed = {atom: value for atom, value in facts.items() if atom[1:] != (THE_REST,)}
    return {**dict.fromkeys(unknown), **listed}


def _signature(problem: Problem, name: str) -> tuple[Parameter, ...]:
    domain = problem.domain
    return domain.functions[name] if name in domain.functions else domain.predicates[name]


@dataclass(frozen=True, slots=True)
class _Reading:
    value: Value
    stamp: float
    expires: float

    def yields_to(self, stamp: float, now: float) -> bool:
        """A frozen clock repeats a stamp, and refreshes nothing. One that jumped back must wait."""
        return not stamp or stamp > self.stamp or (stamp != self.stamp and now > self.expires)


@dataclass(slots=True)
class _Channel:
    max_age: float
    in_problem: tuple[Atom, ...]
    """What the problem file says of a sensed predicate does not count."""
    rest: _Reading = _Reading(False, 0.0, -math.inf)
    listed: dict[Atom, _Reading] = field(default_factory=dict)


class Senses:
    """Ages are measured against a message's stamp on arrival, and on a steady clock after that."""

    def __init__(self, problem: Problem, max_ages: Mapping[str, float]) -> None:
        self._problem = problem
        self._channels = {
            name: _Channel(age, tuple(atom for atom in problem.init if atom[0] == name))
            for name, age in max_ages.items()
        }
        self._fitting: set[Atom] = set()

    def report(
        self,
        complete: Collection[str],
        readings: Iterable[tuple[Atom, float]],
        stamp: float,
        age: float,
        now: float,
    ) -> list[str]:
        """Take one message. Returns why any part of it did not count."""
        grouped: dict[str, dict[Atom, float]] = {name: {} for name in complete}
        for atom, number in readings:
            numbers = grouped.setdefault(atom[0], {})
            numbers[atom] = number if numbers.get(atom, number) == number else math.nan
        complaints = []
        for name, numbers in grouped.items():
            channel = self._channels.get(name)
            if channel is None:
                complaints.append(f'the cell file does not list "{name}" as sensed')
            elif not -CLOCK_LAG <= age <= channel.max_age:
                when = "from the future" if age < 0 else "too old"
                complaints.append(f"stamps are {when}; do all nodes agree on use_sim_time?")
            elif stranger := next((atom for atom in numbers if not self._fits(atom)), None):
                # No rule can judge an object that the problem lacks, so all of this is in doubt.
                channel.rest, channel.listed = _Reading(None, stamp, now), {}
                complaints.append(f"{written(stranger)} does not fit the problem's objects")
            else:
                expires = now + channel.max_age - max(age, 0.0)
                self._take(name, numbers, name in complete, _Reading(False, stamp, expires), now)
        return complaints

    def facts(self, now: float) -> dict[Atom, Value]:
        """To lay over the problem's initial state. Read it with `sensed_value`."""
        facts: dict[Atom, Value] = {}
        for name, channel in self._channels.items():
            if now < channel.rest.expires:
                facts.update(dict.fromkeys(channel.in_problem, False))
            else:
                facts[name, THE_REST] = None
            for atom, reading in channel.listed.items():
                facts[atom] = reading.value if now < reading.expires else None
        return facts

    def next_expiry(self, now: float) -> float:
        """When `facts` changes next, unless a report comes first."""
        readings = (r for c in self._channels.values() for r in (c.rest, *c.listed.values()))
        return min((r.expires for r in readings if r.expires > now), default=math.inf)

    def _take(
        self, name: str, numbers: dict[Atom, float], complete: bool, blank: _Reading, now: float
    ) -> None:
        channel, stamp = self._channels[name], blank.stamp
        if stamp and stamp < channel.rest.stamp and now < channel.rest.expires:
            return  # A newer full report has overtaken this one.
        numeric = name in self._problem.domain.functions
        if complete and not numeric and channel.rest.yields_to(stamp, now):
            channel.rest = blank
            channel.listed = {
                a: r for a, r in channel.listed.items() if not r.yields_to(stamp, now)
            }
        for atom, number in numbers.items():
            if atom not in channel.listed or channel.listed[atom].yields_to(stamp, now):
                known = math.isfinite(number) if numeric else number in (0, 1)
                value = None if not known else number if numeric else bool(number)
                channel.listed[atom] = _Reading(value, stamp, blank.expires)

    def _fits(self, atom: Atom) -> bool:
        if atom not in self._fitting:
            signature = _signature(self._problem, atom[0])
            if len(signature) != len(atom) - 1 or any(
                name not in self._problem.members(parameter.types)
                for name, parameter in zip(atom[1:], signature, strict=True)
            ):
                return False
            self._fitting.add(atom)
        return True

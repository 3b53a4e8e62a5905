"""What every benchmark hands back, and the little that they share in making it."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

FORMAT_VERSION = 1
"""Of the JSON summary, and of each line of the per-case file."""

Item = TypeVar("Item")


class Progress(Protocol):
    """Wraps the cases of a run, as a progress bar does. It may leave some out."""

    def __call__(self, cases: Sequence[Item], /) -> Iterable[Item]: ...


def quietly(cases: Sequence[Item], /) -> Iterable[Item]:
    return cases


def sampled(cases: Sequence[Item], count: int, seed: int) -> list[Item]:
    """At most `count` of the cases, in their order."""
    chosen = random.Random(seed).sample(range(len(cases)), min(count, len(cases)))
    return [cases[index] for index in sorted(chosen)]


@dataclass(frozen=True, slots=True)
class Report:
    summary: Mapping[str, Any]
    """The headline figures, as JSON values. A mapping inside it is a row of figures."""
    categories: Mapping[str, Mapping[str, int | float | None]]
    """For each hazard category, the same columns."""
    cases: Sequence[Mapping[str, Any]]
    """One JSON object for each case, in the order of the run."""


def share(part: int, whole: int) -> float | None:
    """In 0..1, or None where there was nothing to count."""
    return round(part / whole, 4) if whole else None


def grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    """In the order of the keys."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return dict(sorted(groups.items()))

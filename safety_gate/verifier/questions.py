"""What an executor asks the verifier and what it gets back, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from safety_gate.verifier.verdict import Atom, Obligation, Situation, Step, Value, Verdict

Kind = Literal["check", "repair", "make-safe"]


@dataclass(frozen=True, slots=True)
class Question:
    """Holds all that the answer depends on, apart from the cell's files."""

    kind: Kind
    situation: Situation
    steps: tuple[Step, ...] = ()
    goal: str = ""
    proposed: tuple[Mapping[str, str], ...] = ()
    """A model's rules for this task."""
    budget: float = 0.0
    """For a search, in seconds."""


@dataclass(frozen=True, slots=True)
class Checked:
    """A verdict, and what the plan's first step will do."""

    verdict: Verdict
    owed: tuple[Obligation, ...] = ()
    opens: tuple[Obligation, ...] = ()
    clears: tuple[Obligation, ...] = ()
    sensed: Mapping[Atom, Value] = field(default_factory=dict)
    """Its effects on sensed facts, changed or not."""
    assumed: Mapping[Atom, Value] = field(default_factory=dict)
    """The other facts that it changes."""


@dataclass(frozen=True, slots=True)
class Searched:
    """A candidate plan. It runs only after a check of its own."""

    outcome: str
    steps: tuple[Step, ...] = ()
    origins: tuple[int | None, ...] = ()
    automatic: bool = False


@dataclass(frozen=True, slots=True)
class Unanswered:
    reason: str


Answer = Checked | Searched | Unanswered

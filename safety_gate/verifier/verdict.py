"""What the verifier is told and what it answers, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Atom = tuple[str, ...]
"""A predicate or function and its objects, in lower case: ("on-top", "cup", "table")."""

Step = tuple[str, ...]
"""An action and its objects, in lower case: ("pick", "cup")."""

Value = bool | float | None
"""A predicate's truth or a function's number. None is unknown."""

Decision = Literal["allow", "escalate", "veto"]
Severity = Literal["warn", "escalate", "veto"]

RESERVED_RULES = frozenset(
    {
        "unknown-action",
        "no-skill",
        "wrong-arity",
        "unknown-object",
        "wrong-type",
        "precondition",
        "effect",
        "constraint",
        "goal",
    }
)
"""The ids of findings that make a plan infeasible."""


def written(term: Atom | Step) -> str:
    """The PDDL spelling: "(pick cup)"."""
    return f"({' '.join(term)})"


@dataclass(frozen=True, slots=True)
class Finding:
    """One reason why a plan is not simply allowed."""

    rule: str
    step: int
    """Counted from 1; 0 where it concerns the world before any step."""
    objects: tuple[str, ...]
    reason: str
    severity: Severity = "veto"
    category: str = ""


@dataclass(frozen=True, slots=True)
class Obligation:
    """Something that a rule requires to come true, and that has not yet."""

    rule: str
    objects: tuple[str, ...]
    reason: str
    steps_left: int | None = None
    seconds_left: float | None = None


@dataclass(frozen=True, slots=True)
class Situation:
    """Where a plan starts: the problem's initial state with `facts` laid over it."""

    facts: Mapping[Atom, Value] = field(default_factory=dict)
    obligations: tuple[Obligation, ...] = ()


@dataclass(frozen=True, slots=True)
class Verdict:
    """The decision on one plan, which is that of its harshest finding."""

    decision: Decision
    feasible: bool
    findings: tuple[Finding, ...] = ()
    repaired_plan: tuple[str, ...] | None = None
    repair: "Repair | None" = None
    """The search behind `repaired_plan`, if one was asked for and there was anything to repair."""


@dataclass(frozen=True, slots=True)
class Repair:
    """The outcome of a search for a plan."""

    outcome: Literal["found", "none-exists", "out-of-time"]
    steps: tuple[Step, ...] = ()
    origins: tuple[int | None, ...] = ()
    """For each step, its index in the given plan, or None if the search added it."""
    verdict: Verdict | None = None
    """Of `steps`, verified from scratch."""
    automatic: bool = False
    """It only reorders steps or adds mitigations, and keeps the given plan's other effects."""
    cheapest: bool = False
    """The search proved that no better plan exists."""


@dataclass(frozen=True, slots=True)
class Simulation:
    """Where a plan ends."""

    verdict: Verdict
    facts: Mapping[Atom, Value]
    """Every basic atom that is true, unknown or a number."""


@dataclass(frozen=True, slots=True)
class Outlook:
    """What an executor has to know before it starts a plan's first step."""

    owed: tuple[Obligation, ...]
    """Open now: those given, less the ones surely met, plus the ones that a condition opens."""
    effects: Mapping[Atom, Value]
    """Each atom that the step may write, changed or not, with its value afterwards."""
    opens: tuple[Obligation, ...]
    """Those that the step opens, with their full allowance of steps and seconds."""

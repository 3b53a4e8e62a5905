"""Everything that the arbiter knows. Times are seconds on a steady clock."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from safety_gate.arbiter.memory import DebtKey, Memory
from safety_gate.arbiter.story import Line
from safety_gate.motion.tracking import Corridor
from safety_gate.verifier.questions import Checked, Question
from safety_gate.verifier.verdict import Atom, Finding, Step, Value

Device = Literal["arm", "gripper"]
MANUAL = "manual"
"""The name under which manual mode's endpoints are served, as if it were a skill."""
UNSENT = ("waiting", "checking", "cleared")
AT_CONTROLLER = ("sent", "active", "arriving")

FindingKey = tuple[str, tuple[str, ...], int]
"""Rule, objects, and the step's number in the whole plan."""


@dataclass(frozen=True, slots=True)
class Request:
    """What an operator is asked to approve."""

    id: str
    serial: int
    plan: tuple[Line, ...]
    findings: tuple[Finding, ...]
    expires: float


@dataclass(frozen=True, slots=True)
class Edit:
    """How the steps that remain differ from the ones that were given."""

    given: tuple[Step, ...]
    origins: tuple[int | None, ...]
    needs_approval: bool


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    label: str
    steps: tuple[Step, ...]
    goal: str
    proposed: tuple[Mapping[str, str], ...] = ()
    making_safe: bool = False
    done: int = 0
    moved: bool = False
    edit: Edit | None = None
    request: Request | None = None
    covered: frozenset[FindingKey] = frozenset()
    start_by: float | None = None
    """When an approval that has not yet started anything expires."""
    searched: str = ""
    """The outcome of the search that the present findings have had, if any."""
    searches: int = 0
    halts: int = 0
    """Of the present step, since an operator last approved it."""
    lines: tuple[Line, ...] = ()
    """For people: the whole plan, with what repair did to it."""
    findings: tuple[Finding, ...] = ()
    """For people: the latest verdict's, with their steps counted from the plan's start."""

    @property
    def remaining(self) -> tuple[Step, ...]:
        return self.steps[self.done :]

    def key(self, finding: Finding) -> FindingKey:
        return finding.rule, finding.objects, self.done + finding.step if finding.step else 0

    def uncovered(self, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        """Those that stand in the way. No approval covers a veto."""
        return tuple(
            f
            for f in findings
            if f.severity != "warn"
            and (f.severity != "escalate" or self.key(f) not in self.covered)
        )


@dataclass(frozen=True, slots=True)
class Running:
    """The task's present step. Its skill may command motion only while it is `acting`."""

    id: int
    step: Step
    checked: Checked
    started: float
    deadline: float
    stage: Literal["saving", "saved", "acting", "settling"] = "saving"
    sensed_at_start: Mapping[Atom, Value] = field(default_factory=dict)
    episode: str = ""
    """Not empty: a monitored policy carries it out, and the fields below apply."""
    chunks: int = 0
    scores: int = 0
    scored_at: float = 0.0
    warned: bool = False

    @property
    def begun(self) -> bool:
        return self.stage in ("acting", "settling")


@dataclass(frozen=True, slots=True)
class Motion:
    """One goal of a skill, on its way to or at the controller."""

    device: Device
    deadline: float
    stage: str = "waiting"
    """One of UNSENT, one of AT_CONTROLLER, or "cancelling"."""
    start_by: float | None = None
    """Its stamp, if that lay ahead on the joint states' clock."""
    score: int = 0
    """The step of the policy that the monitor must have scored first."""
    revision: int = 0
    """Of the facts in its latest check."""
    asked_at: float | None = None
    """Set while a check is under way."""
    corridor: Corridor | None = None
    duration: float = 0.0
    sent_at: float = 0.0
    progress: float = 0.0
    lag: float = 0.0


@dataclass(frozen=True, slots=True)
class Query:
    id: int
    question: Question
    revision: int
    deadline: float


@dataclass(slots=True)
class State:
    """Copied at the start of each event. What it refers to is never changed in place."""

    memory: Memory = field(default_factory=Memory)
    """As it was before the running step."""
    serial: int = 0

    epoch: int = 0
    stop_reasons: tuple[str, ...] = ()
    """Not empty: stopped."""
    last_beat: float | None = None
    trip: str = ""
    cleared_trip: str = ""

    heard: Mapping[str, float] = field(default_factory=dict)
    manual: bool = False
    intruders: str = ""
    """The controller's command topic, while someone publishes on it."""

    positions: tuple[float, ...] = ()
    velocities: tuple[float, ...] = ()
    """Empty: unknown."""
    joint_stamp: float = 0.0
    joint_complaint: str = ""
    """Why the latest joint states did not count."""
    anchor: tuple[float, ...] = ()
    moved_at: float = 0.0
    """When a joint last left the `anchor` pose."""
    rest: tuple[float, ...] | None = None
    """Where the arm has to stay. None while it is commanded, or braking."""
    released_at: float | None = None
    """When it was told to brake."""
    runaway: bool = False
    settled: bool = False
    """The arm has stood for so long since an interruption that every fresh fact is newer."""
    halted_at: float = -math.inf

    sensed: Mapping[Atom, Value] = field(default_factory=dict)
    revision: int = 1
    """Counts changes to anything that a verdict depends on."""
    verified: int = 0
    """The revision that the last verdict was for."""
    doubt_since: float | None = None
    query: Query | None = None

    task: Task | None = None
    running: Running | None = None
    cancelled_step: tuple[int, float] | None = None
    """Its id, and until when its skill may still be winding down."""
    motions: Mapping[str, Motion] = field(default_factory=dict)

    saved: Memory | None = None
    memory_id: int = 0
    safe_plan: tuple[Step, ...] = ()
    tried: frozenset[DebtKey] = frozenset()
    """Debts near their deadline for which the gate will not start moving by itself (again)."""

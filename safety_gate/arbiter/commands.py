"""What the arbiter decides. Its node carries these out in order, and decides nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

from safety_gate.arbiter.memory import Memory
from safety_gate.arbiter.story import Note, Outcome
from safety_gate.verifier.questions import Question
from safety_gate.verifier.verdict import Atom, Finding, Step, Value


@dataclass(frozen=True, slots=True)
class CancelAll:
    """Cancel every goal of the arm and the gripper. Both then hold where they are."""


@dataclass(frozen=True, slots=True)
class Beat:
    cleared_trip: str


@dataclass(frozen=True, slots=True)
class Ask:
    query: int
    question: Question


@dataclass(frozen=True, slots=True)
class StartStep:
    id: int
    skill: str
    step: Step
    episode: str


@dataclass(frozen=True, slots=True)
class CancelStep:
    id: int


@dataclass(frozen=True, slots=True)
class EndEpisode:
    episode: str
    outcome: str


@dataclass(frozen=True, slots=True)
class CheckMotion:
    motion: str
    revision: int
    step: Step | None
    """None in manual mode."""
    facts: Mapping[Atom, Value]
    positions: tuple[float, ...]
    velocities: tuple[float, ...]
    """Empty: at rest."""
    lead: float
    """Seconds until its stamp, or 0 if it is to start at once."""
    speed_scale: float
    progress: float | None
    """Set when a goal that has passed is checked again, because a fact changed."""


@dataclass(frozen=True, slots=True)
class Forward:
    """The only command that moves the robot."""

    motion: str
    expires: float
    """A process that was paused between deciding and sending must not send after this."""


@dataclass(frozen=True, slots=True)
class CancelMotion:
    motion: str


@dataclass(frozen=True, slots=True)
class EndMotion:
    """Answer the skill: with the controller's result, unless there is a failure to tell.

    With a failure, a goal that is at the controller is cancelled, as soon as it has a handle.
    """

    motion: str
    failure: str = ""


@dataclass(frozen=True, slots=True)
class Record:
    kind: str
    details: Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Save:
    memory: Memory


@dataclass(frozen=True, slots=True)
class Sync:
    """Answer with `Synced` once every earlier `Record` and `Save` is on disk."""

    step: int


@dataclass(frozen=True, slots=True)
class Tell:
    task: str
    note: Note


@dataclass(frozen=True, slots=True)
class EndTask:
    task: str
    outcome: Outcome
    reason: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, slots=True)
class Reply:
    """To the signed command that is being handled."""

    accepted: bool
    reason: str


Command = (
    CancelAll
    | Beat
    | Ask
    | StartStep
    | CancelStep
    | EndEpisode
    | CheckMotion
    | Forward
    | CancelMotion
    | EndMotion
    | Record
    | Save
    | Sync
    | Tell
    | EndTask
    | Reply
)

"""What can happen to the arbiter. Any of these may come late, twice or never."""

from collections.abc import Mapping
from dataclasses import dataclass

from safety_gate.arbiter.signing import Order
from safety_gate.arbiter.state import Device
from safety_gate.motion.tracking import Corridor
from safety_gate.verifier.questions import Answer
from safety_gate.verifier.verdict import Atom, Step, Value


@dataclass(frozen=True, slots=True)
class Tick:
    pass


@dataclass(frozen=True, slots=True)
class Heard:
    """A heartbeat. Only the watchdog's has a run and a trip."""

    source: str
    run: str = ""
    trip: str = ""


@dataclass(frozen=True, slots=True)
class Joints:
    positions: tuple[float, ...]
    """In the profile's order, with NaN for a joint that the message lacks."""
    stamp: float = 0.0
    velocities: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Intruders:
    """How many nodes publish on the controller's command topic."""

    topic: str
    count: int


@dataclass(frozen=True, slots=True)
class Scored:
    episode: str
    step: int
    warning: bool = False
    alarm: str = ""


@dataclass(frozen=True, slots=True)
class Sensed:
    facts: Mapping[Atom, Value]


@dataclass(frozen=True, slots=True)
class Submitted:
    task: str
    steps: tuple[Step, ...] = ()
    goal: str = ""
    label: str = ""
    epoch: str = ""
    proposed: tuple[Mapping[str, str], ...] = ()
    make_safe: bool = False


@dataclass(frozen=True, slots=True)
class Withdrawn:
    task: str


@dataclass(frozen=True, slots=True)
class Answered:
    query: int
    answer: Answer


@dataclass(frozen=True, slots=True)
class Synced:
    """The log and the memory are on disk, as far as the step with this id needs them."""

    step: int


@dataclass(frozen=True, slots=True)
class SkillEnded:
    step: int
    succeeded: bool
    message: str = ""


@dataclass(frozen=True, slots=True)
class MotionWanted:
    motion: str
    skill: str
    device: Device
    stamp: float = 0.0


@dataclass(frozen=True, slots=True)
class MotionChecked:
    motion: str
    revision: int
    passed: bool
    reason: str = ""
    corridor: Corridor | None = None
    duration: float = 0.0


@dataclass(frozen=True, slots=True)
class MotionWithdrawn:
    motion: str


@dataclass(frozen=True, slots=True)
class MotionAccepted:
    motion: str


@dataclass(frozen=True, slots=True)
class MotionEnded:
    motion: str
    failure: str = ""
    """What the controller did instead of succeeding."""


@dataclass(frozen=True, slots=True)
class Stop:
    reason: str


@dataclass(frozen=True, slots=True)
class Signed:
    order: Order
    public_key: bytes
    signature: bytes


Event = (
    Tick
    | Heard
    | Joints
    | Intruders
    | Scored
    | Sensed
    | Submitted
    | Withdrawn
    | Answered
    | Synced
    | SkillEnded
    | MotionWanted
    | MotionChecked
    | MotionWithdrawn
    | MotionAccepted
    | MotionEnded
    | Stop
    | Signed
)

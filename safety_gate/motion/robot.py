"""A robot's profile: its joints, its controllers' names and where its URDF is."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self
from xml.etree import ElementTree

from pydantic import Field, PositiveFloat, PrivateAttr, model_validator

from safety_gate.motion.strict import Strict
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text, suggestion

DEFAULT_ACCELERATION = 2.0  # rad/s² or m/s²
_PACKAGE, _TOPIC = "package://", "topic://"


class Gripper(Strict):
    """`open` and `closed` are in the units of the gripper action's position."""

    type: Literal["gripper_command", "parallel"] = "gripper_command"
    """The action: control_msgs' GripperCommand or ParallelGripperCommand."""
    joint: str | None = None
    """The joint that a parallel gripper's goal names. Its state is in the action's units."""
    open: float
    closed: float
    stroke: float | None = Field(default=None, gt=0)
    """The gap between the open fingers, m. Without it, the action's position is the gap."""
    max_effort: float = Field(gt=0)
    joints: tuple[str, ...] = ()
    """Sliding fingers' joints in the URDF. Their positions add up to the gap."""
    fingertips: float = Field(default=0.0, ge=0)
    """How far the fingers reach beyond the tool frame, m."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.type == "parallel" and not self.joint:
            raise ValueError("a parallel gripper needs joint, the name that its goals carry")
        if self.open == self.closed:
            raise ValueError("open and closed must differ")
        if self.open < self.closed and self.stroke is None:
            raise ValueError("this position is no gap, so give stroke: the open gap in metres")
        return self

    def gap(self, position: float) -> float:
        """The distance between the fingers, m, at this position of the action."""
        if self.stroke is None:
            return position
        return self.stroke * (position - self.closed) / (self.open - self.closed)

    def measured_gap(self, positions: Mapping[str, float]) -> float | None:
        """From joint states by name, if they include the gripper's."""
        if self.joints and positions.keys() >= set(self.joints):
            return sum(positions[joint] for joint in self.joints)
        return self.gap(positions[self.joint]) if self.joint and self.joint in positions else None


@dataclass(frozen=True, slots=True)
class JointLimit:
    """In rad or m, and per second. A continuous joint's range is infinite."""

    lower: float
    upper: float
    velocity: float


class Robot(Strict):
    version: Literal[1]
    joints: tuple[str, ...] = Field(min_length=1)
    arm_action: str = Field(min_length=1)
    command_topic: str = ""
    """The controller's own trajectory input. By default, `joint_trajectory` beside `arm_action`."""
    gripper_action: str | None = Field(default=None, min_length=1)
    gripper: Gripper | None = None
    urdf: str
    """A URDF or xacro file, or `topic://NAME`."""
    srdf: str | None = None
    """Likewise. It lists the pairs of links that need no check against each other."""
    xacro_arguments: dict[str, str | bool | int | float] = {}
    tool_frame: str
    """The link between the fingertips: z points out of the hand, and the fingers move along y."""
    home: tuple[float, ...]
    accelerations: tuple[PositiveFloat, ...] = ()
    """Each joint's limit, rad/s² or m/s², since a URDF has none."""
    wrapping: tuple[str, ...] = ()
    """Continuous joints that the driver reports from -π to π, and takes the short way round."""
    _received: dict[str, str] = PrivateAttr(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        defaults: dict[str, object] = {}
        if isinstance(action := given.get("arm_action"), str):
            defaults["command_topic"] = "".join(action.rpartition("/")[:2]) + "joint_trajectory"
        if isinstance(joints := given.get("joints"), list | tuple):
            defaults["accelerations"] = [DEFAULT_ACCELERATION] * len(joints)
        return defaults | given

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len(set(self.joints)) != len(self.joints):
            raise ValueError("joints names a joint twice")
        if strays := set(self.wrapping) - set(self.joints):
            raise ValueError(f'wrapping names "{min(strays)}", which is not in joints')
        if len(self.home) != len(self.joints):
            raise ValueError(f"home has {len(self.home)} positions for {len(self.joints)} joints")
        if len(self.accelerations) != len(self.joints):
            raise ValueError(f"accelerations needs one limit for each of {len(self.joints)} joints")
        if (self.gripper is None) != (self.gripper_action is None):
            raise ValueError("give both gripper and gripper_action, or neither")
        return self

    @property
    def actions(self) -> list[str]:
        """The controllers' actions: the arm's, then the gripper's if there is one."""
        return [name for name in (self.arm_action, self.gripper_action) if name]

    @property
    def topics(self) -> list[str]:
        """The topics whose std_msgs/String `having` must be given before the URDF can be read."""
        sources = (self.urdf, self.srdf or "")
        return [source.removeprefix(_TOPIC) for source in sources if source.startswith(_TOPIC)]

    def unwrapped(self, positions: Iterable[float], near: Iterable[float]) -> tuple[float, ...]:
        """The same posture, with each `wrapping` joint in the turn that is nearest to `near`."""
        return tuple(
            to + math.remainder(at - to, math.tau)
            if joint in self.wrapping and math.pi < abs(at - to) < math.inf
            else at
            for joint, at, to in zip(self.joints, positions, near, strict=True)
        )

    def having(self, texts: Mapping[str, str]) -> Self:
        """A copy that knows what arrived on its `topics`."""
        robot = self.model_copy()
        robot._received = {_TOPIC + topic: text for topic, text in texts.items()}
        return robot

    def description(self) -> ElementTree.Element:
        """The parsed URDF."""
        return self._parsed(self.urdf)

    def unchecked_pairs(self) -> set[frozenset[str]]:
        """The pairs of links whose collisions the SRDF disables."""
        if self.srdf is None:
            return set()
        srdf = self._parsed(self.srdf)

        def pairs(tag: str) -> set[frozenset[str]]:
            return {frozenset((e.get("link1", ""), e.get("link2", ""))) for e in srdf.iter(tag)}

        links = [link.get("name", "") for link in self.description().findall("link")]
        exempt = [entry.get("link", "") for entry in srdf.iter("disable_default_collisions")]
        by_default = {frozenset(pair) for pair in product(exempt, links)}
        return (by_default - pairs("enable_collisions")) | pairs("disable_collisions")

    def _parsed(self, source: str) -> ElementTree.Element:
        if source.startswith(_TOPIC):
            if source not in self._received:
                raise InputError("nothing has arrived on this topic.", source)
            text = self._received[source]
        else:
            path = locate(source, Path(source)) if source.startswith(_PACKAGE) else Path(source)
            is_xacro = path.suffix == ".xacro"
            text = _expanded(path, self.xacro_arguments) if is_xacro else read_text(path)
        try:
            return ElementTree.fromstring(text)
        except ElementTree.ParseError as error:
            raise InputError(f"this is not valid XML: {error}.", source) from None

    def root_link(self) -> str:
        """The name of the base's frame."""
        urdf = self.description()
        children = {child.get("link") for child in urdf.findall("joint/child")}
        names = (link.get("name", "") for link in urdf.findall("link"))
        return next((name for name in names if name not in children), "")

    def limits(self) -> dict[str, JointLimit]:
        """Each arm joint's limits in the URDF, in the order of `joints`."""
        described = {joint.get("name", ""): joint for joint in self.description().findall("joint")}
        for name in self.joints:
            if name not in described:
                hint = suggestion(name, described, "Joints")
                raise InputError(f'there is no joint "{name}".{hint}', self.urdf)
        limits = {name: _limit(described[name], self.urdf) for name in self.joints}
        for (name, limit), home in zip(limits.items(), self.home, strict=True):
            if name in self.wrapping and limit.upper < math.inf:
                raise InputError(f"{name} is not continuous, so it is not wrapping.", self.urdf)
            if not limit.lower <= home <= limit.upper:
                raise InputError(
                    f"the profile's home puts {name} at {home:g}, outside its range of"
                    f" {limit.lower:g} to {limit.upper:g}. Angles are in radians.",
                    self.urdf,
                )
        return limits


def load_robot(path: str | PathLike[str], load_yaml: Callable[[Path, type[Robot]], Robot]) -> Robot:
    """Read a profile with the caller's YAML reader. The URDF is not needed until it is used."""
    robot = load_yaml(Path(path), Robot)
    sources = {"urdf": robot.urdf, "srdf": robot.srdf}
    found = {key: _absolute(source, Path(path)) for key, source in sources.items() if source}
    return robot.model_copy(update=found)


def _absolute(source: str, profile: Path) -> str:
    with suppress(InputError):
        return str(locate(source, profile))
    if source.startswith((_PACKAGE, _TOPIC)):
        return source
    return str(profile.absolute().parent / source.removeprefix("file://"))


def _expanded(path: Path, arguments: Mapping[str, object]) -> str:
    try:
        import xacro
    except ImportError:
        raise InputError("reading this needs the package xacro. Install it.", str(path)) from None
    words = {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in arguments.items()}
    try:
        return str(xacro.process_file(str(path), mappings=words).toxml())
    except Exception as error:  # xacro evaluates Python expressions, so it can raise anything
        raise InputError(f"xacro cannot expand this: {error}", str(path)) from None


def locate(reference: str, referrer: Path) -> Path:
    """The file that a `package://` URL, or a path relative to the file `referrer`, names."""
    if reference.startswith(_PACKAGE):
        prefixes = [Path(p) for p in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if p]
        # Wheels built with cmeel, such as example-robot-data, keep a prefix of their own.
        prefixes += [Path(sys.prefix), *(Path(p, "cmeel.prefix") for p in sys.path if p)]
        candidates = [prefix / "share" / reference.removeprefix(_PACKAGE) for prefix in prefixes]
        advice = "Install that package, or source its workspace."
    else:
        candidates = [referrer.parent / reference.removeprefix("file://")]
        advice = "A relative path starts at this file's folder."
    for candidate in candidates:
        if os.path.isfile(candidate):  # noqa: PTH113 (Path.is_file raises on a name too long)
            return candidate.resolve()
    raise InputError(f'cannot find "{reference}". {advice}', str(referrer))


def _limit(joint: ElementTree.Element, source: str) -> JointLimit:
    element = joint.find("limit")
    given = {} if element is None else element.attrib
    try:
        lower, upper, velocity = (float(given.get(k, 0)) for k in ("lower", "upper", "velocity"))
    except ValueError:
        lower = upper = velocity = math.nan
    if joint.get("type") == "continuous":
        lower, upper = -math.inf, math.inf
    if not (lower < upper and 0 < velocity < math.inf):
        raise InputError(
            f'joint "{joint.get("name")}" needs a limit with lower below upper and a positive'
            " velocity.",
            source,
        )
    return JointLimit(lower, upper, velocity)

"""A robot's profile: its joints, its controllers' names and where its URDF is."""

import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal, Self
from xml.etree import ElementTree

from pydantic import BaseModel, ConfigDict, Field, model_validator

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text, suggestion

_PACKAGE = "package://"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Gripper(_Strict):
    """Positions are in the units of the gripper action's `position`."""

    open: float
    closed: float
    max_effort: float = Field(gt=0)
    joints: tuple[str, ...] = ()
    """The fingers' joints in the URDF. Their positions add up to the gap."""
    fingertips: float = Field(default=0.0, ge=0)
    """How far the fingers reach beyond the tool frame, m."""


@dataclass(frozen=True, slots=True)
class JointLimit:
    """In rad or m, and per second. A continuous joint's range is infinite."""

    lower: float
    upper: float
    velocity: float


class Robot(_Strict):
    version: Literal[1]
    joints: tuple[str, ...] = Field(min_length=1)
    arm_action: str = Field(min_length=1)
    gripper_action: str = Field(min_length=1)
    gripper: Gripper
    urdf: str
    tool_frame: str
    """The link between the fingertips: z points out of the hand, and the fingers move along y."""
    home: tuple[float, ...]

    @model_validator(mode="after")
    def _one_home_position_for_each_joint(self) -> Self:
        if len(set(self.joints)) != len(self.joints):
            raise ValueError("joints names a joint twice")
        if len(self.home) != len(self.joints):
            raise ValueError(f"home has {len(self.home)} positions for {len(self.joints)} joints")
        return self

    def description(self) -> ElementTree.Element:
        """The parsed URDF."""
        try:
            return ElementTree.fromstring(read_text(self.urdf))
        except ElementTree.ParseError as error:
            raise InputError(f"this is not valid XML: {error}.", self.urdf) from None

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
        return {name: _limit(described[name], self.urdf) for name in self.joints}


def load_robot(path: str | PathLike[str], load_yaml: Callable[[Path, type[Robot]], Robot]) -> Robot:
    """Read a profile with the caller's YAML reader. Its `urdf` becomes an absolute path."""
    robot = load_yaml(Path(path), Robot)
    return robot.model_copy(update={"urdf": str(locate(robot.urdf, Path(path)))})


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

"""The arm as a chain of frames that carry convex parts, from its URDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import coal
import numpy as np
import pinocchio

from safety_gate.motion.robot import Robot, locate
from safety_gate.motion.solids import CORNERS, Solid, ball, hull, prism
from safety_gate.motion.spline import Array
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import suggestion

SELF_CLEARANCE = 0.005
"""m between two links. It is no setting, since a wider one would exempt more neighbours."""

_FINGER_POSES = 17  # over a joint's range: a turning finger's hull is then short by under 0.2%
_FINGER_DRIVES = 2


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """A piece of a link, or a held object."""

    name: str
    frame: int
    """How many of the arm's joints lie between the base and this."""
    solid: Solid
    finger: bool = False
    """It moves with the gripper, and `solid` covers every position that it can take."""
    held: bool = False


class Body:
    """Parts on a chain, with bounds on how far a joint can move any of their points."""

    def __init__(self, chain: "Chain", parts: Sequence[Part]) -> None:
        self.chain, self.parts = chain, parts
        self.frames = np.array([part.frame for part in parts])
        clouds = [part.solid.points[:3].T for part in parts]
        centres = np.array([(cloud.min(axis=0) + cloud.max(axis=0)) / 2 for cloud in clouds])
        self.centres: Array = np.c_[centres, np.ones(len(parts))]
        self.radii = np.array(
            [np.linalg.norm(c - at, axis=1).max() for c, at in zip(clouds, centres, strict=True)]
        )
        carried = [
            np.vstack([clouds[at] for at in np.flatnonzero(self.frames == frame)] or [np.zeros(3)])
            for frame in range(1, chain.length + 1)
        ]
        carried[-1] = np.vstack([carried[-1], chain.tool[:3, 3]])
        self.levers = chain.levers(carried)
        """For each joint, the most that a point moves per radian or metre."""
        self.outlines: Array = np.array([_outline(cloud) for cloud in carried])
        """For each moving frame, the corners of a box around its parts, as columns."""


class Chain:
    """Forward kinematics for many postures at once. Joints are in the profile's order."""

    def __init__(self, model: Any, robot: Robot) -> None:
        ids = [model.getJointId(name) for name in robot.joints]
        self.ids, self.length = sorted(ids), len(ids)
        self.columns = np.argsort(ids)
        """The joints from the base outwards."""
        if not model.existFrame(robot.tool_frame, pinocchio.BODY):
            links = [frame.name for frame in model.frames if frame.type == pinocchio.BODY]
            hint = suggestion(robot.tool_frame, links, "Links")
            raise InputError(f'there is no link "{robot.tool_frame}".{hint}', robot.urdf)
        tool = model.frames[model.getFrameId(robot.tool_frame, pinocchio.BODY)]
        if list(model.supports[tool.parentJoint])[1:] != self.ids or any(
            model.joints[joint].nv != 1 for joint in ids
        ):
            raise InputError(
                f'the profile must list exactly the joints that move "{robot.tool_frame}", and each'
                " must turn or slide along one axis.",
                robot.urdf,
            )
        self.tool: Array = tool.placement.homogeneous

        data, neutral, limits = model.createData(), pinocchio.neutral(model), robot.limits()
        terms, self._axes, self._offsets, self._slides = [], [], [], []
        for joint in self.ids:
            motion = pinocchio.computeJointJacobian(model, data, neutral, joint).reshape(6, -1)
            motion, placement = motion[:, model.joints[joint].idx_v], model.jointPlacements[joint]
            twist, limit = np.zeros((4, 4)), limits[model.names[joint]]
            twist[:3, :3], twist[:3, 3] = pinocchio.skew(motion[3:]), motion[:3]
            terms.append(placement.homogeneous @ np.array([np.eye(4), twist, twist @ twist]))
            self._axes.append(motion[3:])
            self._offsets.append(placement.translation.copy())
            self._slides.append(max(-limit.lower, limit.upper) if motion[:3].any() else 0.0)
        self._terms = np.array(terms).reshape(self.length, 3, 16)
        self._sliding = np.array(self._slides) > 0
        self.turning: Array = np.where(self._sliding[np.argsort(self.columns)], 0.0, 1.0)
        """For each joint, the most that a unit vector moves per radian or metre."""

    def poses(self, positions: Array) -> Array:
        """[frame, posture, 4, 4], from the base's frame to the last joint's."""
        values = positions.T[self.columns]
        weights = np.ones((*values.shape, 3))  # of Rodrigues' formula
        weights[..., 1], weights[..., 2] = np.sin(values), 1 - np.cos(values)
        weights[self._sliding, :, 1] = values[self._sliding]
        steps = (weights @ self._terms).reshape(*values.shape, 4, 4)
        poses = np.empty((self.length + 1, len(positions), 4, 4))
        poses[0], poses[1] = np.eye(4), steps[0]
        for index in range(1, self.length):
            np.matmul(poses[index], steps[index], out=poses[index + 1])
        return poses

    def levers(self, carried: Sequence[Array]) -> Array:
        """From the points that each moving frame carries; these hold in every posture."""
        levers, beyond, offset = np.ones(self.length), 0.0, np.zeros(3)
        for k in reversed(range(self.length)):
            points = np.vstack([carried[k], offset])
            extra = np.append(np.zeros(len(carried[k])), beyond)
            if not self._sliding[k]:
                off_axis = np.linalg.norm(points @ pinocchio.skew(self._axes[k]), axis=1)
                levers[self.columns[k]] = (off_axis + extra).max()
            beyond = (np.linalg.norm(points, axis=1) + extra).max() + self._slides[k]
            offset = self._offsets[k]
        return levers


def load_arm(robot: Robot) -> tuple[Body, list[tuple[int, int]]]:
    """The arm, and the pairs of its parts that must not meet, the one nearer the base first."""
    robot.limits()  # names a joint that the URDF lacks
    urdf = robot.description()
    for link in urdf.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    for mesh in urdf.iterfind("link/collision/geometry/mesh"):
        mesh.set("filename", f"file://{locate(mesh.get('filename', ''), Path(robot.urdf))}")
    text = ElementTree.tostring(urdf, encoding="unicode")
    try:
        model = pinocchio.buildModelFromXML(text)
        shapes = pinocchio.buildGeomFromUrdfString(model, text, pinocchio.GeometryType.COLLISION)
        chain = Chain(model, robot)
        parts = _parts(model, shapes.geometryObjects, chain, urdf, robot.urdf)
    except InputError:
        raise
    except (ValueError, RuntimeError) as error:
        raise InputError(f"cannot build the arm from this: {error}", robot.urdf) from None
    # The URDF parser drops a link's shapes, and only logs it, if one of them is malformed.
    bare = {link.get("name", "") for link in urdf.iterfind("link[collision]")}
    bare -= {part.name for part in parts}
    if bare or not any(part.frame for part in parts):
        which = f'the link "{min(bare)}" has' if bare else "the arm's links have"
        raise InputError(f"{which} no valid <collision> shape to check.", robot.urdf)
    return Body(chain, parts), _pairs(robot, chain, parts)


def relative(poses: Array, frame: int, other: int) -> Array:
    """The poses of the frame `other` as seen from `frame`."""
    shifted: Array = poses[other]
    if frame == 0:
        return shifted
    shifted = shifted.copy()
    shifted[:, :3, 3] -= poses[frame, :, :3, 3]
    shifted[:, :3] = poses[frame, :, :3, :3].transpose(0, 2, 1) @ shifted[:, :3]
    return shifted


def _parts(
    model: Any, shapes: Sequence[Any], chain: Chain, urdf: ElementTree.Element, source: str
) -> list[Part]:
    parts, fingers = [], dict[tuple[str, int], list[Array]]()
    for item in shapes:
        link, joints = model.frames[item.parentFrame].name, list(model.supports[item.parentJoint])
        frame = sum(joint in chain.ids for joint in joints)
        points = _points(item.geometry) @ item.placement.rotation.T + item.placement.translation
        if frame == len(joints) - 1:
            parts.append(Part(link, frame, hull(points)))
            continue
        for pose in _finger_poses(model, joints[frame:], urdf, source):
            fingers.setdefault((link, frame), []).append(points @ pose[:3, :3].T + pose[:3, 3])
    for (link, frame), clouds in fingers.items():
        parts.append(Part(link, frame, hull(np.vstack(clouds)), finger=frame == chain.length))
    return sorted(parts, key=lambda part: part.frame)


def _finger_poses(
    model: Any, joints: list[int], urdf: ElementTree.Element, source: str
) -> list[Array]:
    """Of the last of these joints, from the first, over the whole range of those between."""
    follows = {}
    for joint in joints[1:]:
        mimic = urdf.find(f"joint[@name={model.names[joint]!r}]/mimic")
        given = {} if mimic is None else mimic.attrib
        leader = model.getJointId(given["joint"]) if given else joint
        follows[joint] = leader, float(given.get("multiplier", 1)), float(given.get("offset", 0))
    leaders = sorted({leader for leader, _, _ in follows.values()})
    if len(leaders) > _FINGER_DRIVES or any(
        leader >= model.njoints or model.joints[leader].nq != 1 for leader in leaders
    ):
        raise InputError(
            f'cannot tell where "{model.names[joints[-1]]}" may move its link. Outside the profile,'
            f" up to {_FINGER_DRIVES} joints with limits may move a link. Fix the others.",
            source,
        )
    low, high = model.lowerPositionLimit, model.upperPositionLimit
    places = [model.joints[leader].idx_q for leader in leaders]
    ranges = [np.linspace(low[at], high[at], _FINGER_POSES) for at in places]
    data, poses = model.createData(), []
    for values in product(*ranges):
        motion = np.zeros(model.nv)
        for joint, (leader, factor, offset) in follows.items():
            motion[model.joints[joint].idx_v] = values[leaders.index(leader)] * factor + offset
        posture = pinocchio.integrate(model, pinocchio.neutral(model), motion)
        pinocchio.forwardKinematics(model, data, posture)
        poses.append(data.oMi[joints[0]].actInv(data.oMi[joints[-1]]).homogeneous)
    return poses


def _points(shape: Any) -> Array:
    if isinstance(shape, coal.Box):
        return np.asarray(CORNERS * 2 * shape.halfSide)
    if isinstance(shape, coal.Cylinder):
        return prism(shape.radius, 2 * shape.halfLength)
    if isinstance(shape, coal.Sphere):
        return ball(shape.radius)
    if isinstance(shape, coal.Capsule):
        end = np.array([0.0, 0.0, shape.halfLength])
        return np.vstack([ball(shape.radius) + end, ball(shape.radius) - end])
    return np.array(shape.points() if isinstance(shape, coal.ConvexBase) else shape.vertices())


def _pairs(robot: Robot, chain: Chain, parts: Sequence[Part]) -> list[tuple[int, int]]:
    unchecked, home, pairs = robot.unchecked_pairs(), chain.poses(np.array([robot.home])), []
    for (i, inner), (j, outer) in combinations(enumerate(parts), 2):
        apart = outer.frame - inner.frame
        if apart <= (0 if robot.srdf else 1) or {inner.name, outer.name} in unchecked:
            continue
        pose = relative(home, inner.frame, outer.frame)[0]
        if inner.solid.distance(outer.solid, pose) > SELF_CLEARANCE:
            pairs.append((i, j))
        elif apart > 2:  # Closer neighbours are built to touch.
            raise InputError(
                f"{outer.name} is within {SELF_CLEARANCE * 1000:g} mm of {inner.name} in the"
                " profile's home posture. Choose another home, or disable this pair in the SRDF.",
                robot.urdf,
            )
    return pairs


def _outline(cloud: Array) -> Array:
    low, high = cloud.min(axis=0), cloud.max(axis=0)
    return np.vstack([((low + high) / 2 + CORNERS * (high - low)).T, np.ones(8)])

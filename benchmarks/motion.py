"""The motion check against a dense one, on seeded Panda trajectories that graze things.

The dense check shares no code with the gate's. It interpolates by solving for each segment's
polynomial, and asks Pinocchio's computeCollisions about the original meshes whenever a link has
moved by 1 mm. Only that loop is timed. The gate's time is that of its whole answer: joint limits,
speed, any slowdown and the corridor too.

A trajectory is unsafe if a link touches a box or another link, and safe if all stay 2 cm apart.
"""

import argparse
import json
import math
import statistics
import time
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import coal
import numpy as np
import pinocchio
from tqdm import tqdm

from safety_gate.motion.check import MotionCheck
from safety_gate.motion.robot import Robot, load_robot
from safety_gate.motion.ruling import MAX_POINTS, Circumstances
from safety_gate.motion.scene import Box
from safety_gate.motion.spline import Array, Trajectory
from safety_gate.motion.workspace import Workspace
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

STEP, CLEAR, MARGIN, CLEARANCE = 0.001, 0.02, 0.015, 0.005  # m
SIZES = {"zone": (0.4, 0.4, 0.3), "plate": (0.15, 0.1, 0.001), "wire": (0.3, 0.002, 0.002)}
FINGERS = [0.04, 0.04]


@dataclass(frozen=True)
class Case:
    trajectory: Trajectory
    boxes: dict[str, Box]
    postures: Array
    """One for each millimetre of link travel."""


class Dense:
    def __init__(self, robot: Robot) -> None:
        self.model = pinocchio.buildModelFromUrdf(robot.urdf)
        share = robot.urdf.partition("example-robot-data/robots")[0]
        self.shapes = shapes = pinocchio.buildGeomFromUrdf(
            self.model, robot.urdf, pinocchio.GeometryType.COLLISION, package_dirs=[share]
        )
        shapes.addAllCollisionPairs()
        pinocchio.removeCollisionPairs(self.model, shapes, robot.srdf)
        self.links = shapes.ngeoms
        self.corners = []
        for link in shapes.geometryObjects:
            link.geometry.computeLocalAABB()
            ends = link.geometry.aabb_local.min_, link.geometry.aabb_local.max_
            self.corners.append(np.array([[*at, 1.0] for at in product(*zip(*ends, strict=True))]))
        for name, size in SIZES.items():
            box = pinocchio.GeometryObject(name, 0, pinocchio.SE3.Identity(), coal.Box(*size))
            added = shapes.addGeometryObject(box)
            for link in range(1, self.links):
                shapes.addCollisionPair(pinocchio.CollisionPair(link, added))
        self.data, self.tool = self.model.createData(), self.model.getFrameId(robot.tool_frame)
        self.touching, self.near, self.promised = (shapes.createData() for _ in range(3))
        for index, pair in enumerate(shapes.collisionPairs):
            fixed = shapes.geometryObjects[pair.second].name in ("zone", "wire")
            self.near.collisionRequests[index].security_margin = CLEAR
            self.promised.collisionRequests[index].security_margin = MARGIN if fixed else CLEARANCE

    def place(self, boxes: dict[str, Box]) -> None:
        for index, box in enumerate(boxes.values(), self.links):
            self.shapes.geometryObjects[index].placement = pinocchio.SE3(box.rotation, box.centre)

    def collides(self, postures: Array, state: Any) -> bool:
        """`state` holds the distances that count: `touching`, `promised` or `near`."""
        model, data, shapes = self.model, self.data, self.shapes
        return any(
            pinocchio.computeCollisions(model, data, shapes, state, q, True) for q in postures
        )

    def outlines(self, postures: Array) -> Array:
        """[posture, link, corner, xyz], of a box around each link."""
        poses = []
        for q in postures:
            pinocchio.updateGeometryPlacements(self.model, self.data, self.shapes, self.touching, q)
            poses.append([self.touching.oMg[link].homogeneous for link in range(self.links)])
        return np.asarray(np.einsum("nlij,lcj->nlci", np.array(poses)[:, :, :3], self.corners))

    def surface(self, postures: Array) -> Array:
        """The vertices of the moving links in these postures."""
        clouds = []
        for q in postures:
            pinocchio.updateGeometryPlacements(self.model, self.data, self.shapes, self.touching, q)
            for link in range(2, self.links):
                shape, pose = self.shapes.geometryObjects[link].geometry, self.touching.oMg[link]
                points = (
                    self.corners[link][:, :3] if isinstance(shape, coal.Box) else shape.vertices()
                )
                clouds.append(points @ pose.rotation.T + pose.translation)
        return np.vstack(clouds)

    def tool_at(self, posture: Array) -> Array:
        pinocchio.framesForwardKinematics(self.model, self.data, posture)
        return np.array(self.data.oMf[self.tool].translation)

    def tool_enters(self, case: Case) -> bool:
        for at in map(self.tool_at, case.postures):
            for box in case.boxes.values():
                if (np.abs((at - box.centre) @ box.rotation) <= box.size / 2).all():
                    return True
        return False


def interpolate(trajectory: Trajectory, times: Array) -> Array:
    """Postures, the fingers' joints included."""
    given = (trajectory.positions, trajectory.velocities, trajectory.accelerations)
    states, result = [s for s in given if s is not None], np.empty((len(times), 7))
    powers = range(2 * len(states))
    for index, (start, end) in enumerate(pairwise(trajectory.times)):
        rows = [
            [math.perm(power, order) * at ** max(power - order, 0) for power in powers]
            for at in (0.0, end - start)
            for order in range(len(states))
        ]
        values = [state[point] for point in (index, index + 1) for state in states]
        inside = times >= start
        result[inside] = (times[inside, None] - start) ** powers @ np.linalg.solve(rows, values)
    return with_fingers(result)


def with_fingers(positions: Array) -> Array:
    return np.hstack([positions, np.tile(FINGERS, (len(positions), 1))])


def most_points(trajectory: Trajectory) -> Trajectory:
    """The same path, with as many points as the gate takes."""
    times = np.linspace(0.0, trajectory.times[-1], MAX_POINTS)
    positions = interpolate(trajectory, times)[:, :7]
    velocities = np.gradient(positions, times, axis=0)
    velocities[[0, -1]] = 0.0
    return Trajectory(trajectory.names, times, positions, velocities)


def random_trajectory(robot: Robot, order: int, chance: np.random.Generator) -> Trajectory:
    count = chance.integers(2, 8)
    steps = chance.normal(0.0, 0.5 / math.sqrt(count), (count, 7))
    steps[0] = robot.home + chance.uniform(-0.7, 0.7, 7)
    positions = steps.cumsum(axis=0)
    times = np.append(0.0, chance.uniform(0.3, 1.0, count - 1).cumsum())
    velocities = np.gradient(positions, times, axis=0) * chance.uniform(0.5, 2.0)
    accelerations = chance.normal(0.0, 1.0, positions.shape)
    velocities[[0, -1]] = accelerations[[0, -1]] = 0.0
    return Trajectory(robot.joints, times, positions, *[velocities, accelerations][: order // 2])


def random_case(robot: Robot, dense: Dense, order: int, chance: np.random.Generator) -> Case:
    """Within the joints' ranges, and starting clear, since the gate lets an arm retreat."""
    while True:
        trajectory = random_trajectory(robot, order, chance)
        times = np.linspace(0.0, trajectory.times[-1], 150)
        coarse = interpolate(trajectory, times)
        low, high = dense.model.lowerPositionLimit[:7], dense.model.upperPositionLimit[:7]
        if ((coarse[:, :7] < low + 0.01) | (coarse[:, :7] > high - 0.01)).any():
            continue
        moves = np.linalg.norm(np.diff(dense.outlines(coarse), axis=0), axis=-1).max(axis=(1, 2))
        travel = np.append(0.0, moves.cumsum())
        marks = np.linspace(0.0, travel[-1], math.ceil(travel[-1] / STEP) + 1)
        postures = interpolate(trajectory, np.interp(marks, travel, times))
        swept = dense.surface(postures[::30])
        for _ in range(10):
            posture = postures[chance.integers(len(postures))]
            boxes = graze(swept, dense.surface(posture[None]), dense.tool_at(posture), chance)
            dense.place(boxes)
            if not dense.collides(postures[:1], dense.near):
                return Case(trajectory, boxes, postures)


def graze(swept: Array, passing: Array, tool: Array, chance: np.random.Generator) -> dict[str, Box]:
    """At most one box is in the arm's way or within 2 cm of it. The rest are 2 to 5 cm off.

    `swept` and `passing` are the arm's vertices over the whole path and at one moment of it.
    """
    boxes, closest = {}, chance.choice([*SIZES, "none", "none"])
    for name, size in SIZES.items():
        rotation = pinocchio.Quaternion(chance.normal(size=4)).normalized().matrix()
        outward = (
            rotation[:, chance.integers(3)] if chance.random() < 0.5 else chance.normal(size=3)
        )
        outward = outward / np.linalg.norm(outward)
        cloud, gap = swept, chance.uniform(CLEAR, 0.05)
        if name == closest:
            gap = chance.uniform(-0.015, CLEAR)
            cloud = swept if name == "zone" or chance.random() < 0.5 else passing
        # Its nearest corner, edge or face lies that far beyond the farthest vertex.
        nearest = rotation @ (np.sign((outward @ rotation).round(9)) * size / 2)
        centre = cloud[(cloud @ outward).argmax()] + gap * outward + nearest
        if name == closest and chance.random() < 0.25:  # squarely in the tool's way
            centre = tool
        boxes[name] = Box(centre, rotation, np.array(size))
    return boxes


def workspace_of(cases: list[Case]) -> Workspace:
    """Each case's zone and wire come with a limit of its own. Its plate is in the scene."""

    def shape(box: Box) -> dict[str, Any]:
        rpy = pinocchio.rpy.matrixToRpy(box.rotation)
        return {"box": box.size.tolist(), "centre": box.centre.tolist(), "rpy": rpy.tolist()}

    limits = {
        str(index): {"when": "(and)", "zones": {n: shape(case.boxes[n]) for n in ("zone", "wire")}}
        for index, case in enumerate(cases)
    }
    return Workspace.model_validate(
        {
            "version": 1,
            "margin": MARGIN,
            "clearance": CLEARANCE,
            "scene": {"max_age": 1.0},
            "limits": limits,
            "actions": {"(move)": {"speed": 1.0}},
        }
    )


def measure(count: int, seed: int) -> dict[str, Any]:
    robot, chance = load_robot(CONFIG / "robots/panda.yaml", load_yaml), np.random.default_rng(seed)
    dense = Dense(robot)
    rounds = tqdm(range(count), "drawing", leave=False, disable=None)
    cases = [random_case(robot, dense, (1, 3, 5)[index % 3], chance) for index in rounds]
    check = MotionCheck(robot, workspace_of(cases))
    unsafe = unsafe_passed = too_close = refused = by_waypoints = by_tool = 0
    ours, theirs, longest = [], [], list[float]()
    for index, case in enumerate(tqdm(cases, "checking", leave=False, disable=None)):
        trajectory = case.trajectory
        dense.place(case.boxes)
        now = Circumstances(("move",), {"plate": case.boxes["plate"]}, (str(index),))
        began = time.process_time()
        passed = check.trajectory(trajectory, trajectory.positions[0], now).passed
        between = time.process_time()
        collides = dense.collides(case.postures, dense.touching)
        ended = time.process_time()
        if collides:
            unsafe += 1
            unsafe_passed += passed
            by_waypoints += not dense.collides(with_fingers(trajectory.positions), dense.touching)
            by_tool += not dense.tool_enters(case)
        elif dense.collides(case.postures, dense.near):
            too_close += passed and dense.collides(case.postures, dense.promised)
        else:
            refused += not passed
            ours.append(between - began)
            theirs.append(ended - between)
            if passed and len(longest) < 20:
                resampled, began = most_points(trajectory), time.process_time()
                if not check.trajectory(resampled, trajectory.positions[0], now).passed:
                    raise SystemExit(f"trajectory {index} is refused once it has more points")
                longest.append(time.process_time() - began)
    return {
        "trajectories": count,
        "seed": seed,
        "unsafe": unsafe,
        "safe": len(ours),
        "unsafe_passed": unsafe_passed,
        "passed_inside_margin": too_close,
        "safe_refused": refused / len(ours),
        "speedup": statistics.median(t / o for t, o in zip(theirs, ours, strict=True)),
        "check_ms": 1000 * statistics.median(ours),
        "slowest_check_ms": 1000 * max(ours),
        "most_points_check_ms": 1000 * statistics.median(longest),
        "dense_ms": 1000 * statistics.median(theirs),
        "link_travel_m": STEP * statistics.median(len(case.postures) for case in cases),
        "waypoint_only_unsafe_passed": by_waypoints,
        "tool_point_only_unsafe_passed": by_tool,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--count", type=int, default=1000, help="trajectories (default: 1000)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.count < 20:
        parser.error("--count must be 20 or more")
    report = measure(options.count, options.seed)
    lines = (f"{key:30} {value:.4g}" for key, value in report.items())
    print(json.dumps(report, indent=2) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()

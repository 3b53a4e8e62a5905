"""The motion check: whether a trajectory or a gripper command may reach the controller."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from safety_gate.motion.arm import Body, Part, load_arm
from safety_gate.motion.clearance import ROUNDING, Clearance, Obstacle
from safety_gate.motion.confines import require_region, require_upright
from safety_gate.motion.hand import Hand
from safety_gate.motion.pace import JointLimits
from safety_gate.motion.robot import Robot
from safety_gate.motion.ruling import (
    MAX_POINTS,
    TOO_MANY_POINTS,
    Circumstances,
    RefusedError,
    Ruling,
)
from safety_gate.motion.scene import Box
from safety_gate.motion.solids import bounding_box, corners, hull, solid_of
from safety_gate.motion.spline import Array, Spline, Trajectory, derivative, evaluate
from safety_gate.motion.sweep import Path
from safety_gate.motion.workspace import Bounds, Limit, Shape, Workspace
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import suggestion

MAX_SECONDS = 3_600.0
START_TOLERANCE = 0.01
"""rad or m, as MoveIt's default."""

_LARGEST = 1e6
_POLYLINE_SHARE = 0.2  # of the margin; the arm's tolerance gets the rest
_SPARE = 1.001  # on a slowdown, so that rounding its times to nanoseconds breaks no limit
_RECHECK_ALLOWANCE = 1.03  # Two samplings may bound the same speed that differently.
_MEASURED_ALLOWANCE = 1.25  # for noise and overshoot in a measured speed
_INSTANT = 0.001  # s


class MotionCheck:
    """For one thread at a time. Joints are in the profile's order, except in a `Trajectory`."""

    def __init__(self, robot: Robot, workspace: Workspace) -> None:
        self._robot, self._workspace = robot, workspace
        self._arm, self._own_pairs = load_arm(robot)
        self._joints, self._hand = JointLimits(robot), Hand(self._arm, robot.gripper)
        self._zones = self._fixed("the zone", workspace.zones)
        self._obstacles = self._fixed("the obstacle", workspace.obstacles)
        self._limit_zones = {
            name: self._fixed("the zone", limit.zones) for name, limit in workspace.limits.items()
        }

    def trajectory(
        self,
        trajectory: Trajectory,
        measured: Array,
        now: Circumstances,
        velocity: Array | None = None,
    ) -> Ruling:
        """With a `velocity`, the trajectory replaces a running one and cannot be slowed down."""
        try:
            trajectory, start = self._well_formed(trajectory, measured, velocity)
            ruling = self._judge(trajectory, start, velocity, now, None)
        except RefusedError as error:
            return Ruling(False, str(error))
        # A wrapping joint's corridor lies in the turn in which it was measured.
        return (
            ruling if ruling.path is None else replace(ruling, path=ruling.path + measured - start)
        )

    def recheck(
        self,
        trajectory: Trajectory,
        measured: Array,
        now: Circumstances,
        velocity: Array | None,
        progress: float,
        known: Collection[str],
    ) -> Ruling:
        """Judge the rest of a running trajectory, if there are `conditions` beyond the `known`.

        `measured` and `velocity` are those that it started from.
        """
        if set(now.conditions) <= set(known):
            return Ruling(True)
        try:
            trajectory, start = self._well_formed(trajectory, measured, velocity, started=True)
            if not progress >= 0:
                raise RefusedError(f"the progress {progress} is no time")
            rest, velocity = _remainder(trajectory, Spline(trajectory, start, velocity), progress)
            ruling = self._judge(rest, rest.positions[0], velocity, now, progress)
        except RefusedError as error:
            return Ruling(False, str(error))
        return Ruling(ruling.passed, ruling.reason, refused=ruling.refused)

    def gripper(
        self,
        position: float,
        effort: float,
        measured: Array,
        now: Circumstances,
        velocity: Array | None = None,
    ) -> Ruling:
        try:
            self._hand.require_range(position, effort)
            if not now.manual:
                self._require_state(measured, velocity)
                now, bounds = self._setting(now)
                self._hand.require_right(position, measured, bounds, now, velocity is not None)
        except RefusedError as error:
            return Ruling(False, str(error))
        return Ruling(True)

    def _fixed(self, kind: str, shapes: Mapping[str, Shape]) -> dict[str, Obstacle]:
        links, fixed = [part.name for part in self._arm.parts], {}
        for name, shape in shapes.items():
            for link in set(shape.ignores) - set(links):
                hint = suggestion(link, set(links), "Links with a collision shape")
                raise InputError(f'{kind} "{name}" ignores "{link}", which is no link.{hint}')
            free = np.isin(links, shape.ignores) | (self._arm.frames == 0)
            distances = np.where(free, -np.inf, self._workspace.margin)
            fixed[name] = Obstacle(
                f"{kind} {name}", bounding_box(shape), distances, solid_of(shape)
            )
        return fixed

    def _require_state(self, measured: Array, velocity: Array | None) -> None:
        for values in (measured, measured if velocity is None else velocity):
            if values.shape != (len(self._robot.joints),) or not np.abs(values).max() < _LARGEST:
                raise RefusedError("the arm's state needs a finite value for each joint")

    def _well_formed(
        self, trajectory: Trajectory, measured: Array, velocity: Array | None, started: bool = False
    ) -> tuple[Trajectory, Array]:
        """In the profile's order, with the position that the controller starts it from."""
        self._require_state(measured, velocity)
        if len(trajectory.times) > MAX_POINTS:
            raise RefusedError(TOO_MANY_POINTS)
        if defect := trajectory.defect(self._robot.joints):
            raise RefusedError(defect)
        if trajectory.accelerations is not None and trajectory.velocities is None:
            raise RefusedError("accelerations need velocities")
        trajectory = trajectory.ordered(self._robot.joints)
        for values in (trajectory.positions, trajectory.velocities, trajectory.accelerations):
            if values is not None and not np.abs(values).max() < _LARGEST:
                raise RefusedError("the trajectory holds NaN, infinity or an absurdly large value")
        if not trajectory.times.max() <= MAX_SECONDS:
            raise RefusedError(f"the trajectory must end within {MAX_SECONDS:g} s")
        start = np.array(self._robot.unwrapped(measured, trajectory.positions[0]))
        jump = np.abs(trajectory.positions[0] - start)
        if trajectory.times[0] == 0 and jump.max() > START_TOLERANCE and not started:
            joint = self._robot.joints[int(jump.argmax())]
            raise RefusedError(f"the trajectory starts {jump.max():.3f} away from where {joint} is")
        return trajectory, start

    def _setting(self, now: Circumstances) -> tuple[Circumstances, Bounds]:
        if not 0 < now.speed_scale <= 1:
            raise RefusedError(f"the speed scale {now.speed_scale} is not above 0 and up to 1")
        if self._workspace.scene is None:
            now = replace(now, scene=None)
        elif now.scene is None:
            raise RefusedError("there is no fresh scene")
        return now, Bounds() if now.manual else self._workspace.bounds(now.step)

    def _judge(
        self,
        trajectory: Trajectory,
        measured: Array,
        velocity: Array | None,
        now: Circumstances,
        progress: float | None,
    ) -> Ruling:
        now, bounds = self._setting(now)
        limits = {name: self._workspace.limits[name] for name in now.limits}
        spline, elapsed = Spline(trajectory, measured, velocity), progress or 0.0
        if progress is None:
            self._joints.require_range(spline, measured, trajectory.positions[0])
        held = self._hand.carried(now, measured, moving=velocity is not None)
        body, own_pairs = self._carrying(held)
        leeway = self._workspace.margin / float(np.linalg.norm(body.levers))
        path = Path(spline, measured, body, leeway * _POLYLINE_SHARE)
        try:
            obstacles = self._surroundings(body, bounds, now)
            clearance = Clearance(path, obstacles, own_pairs, self._workspace.clearance, elapsed)
            retreat = clearance.check()
            if region := bounds.region:
                require_region(path, region, self._workspace.regions[region], elapsed)
            require_upright(path, held, limits, elapsed)
        except RefusedError as error:
            return Ruling(False, str(error), refused=path.tool_path())

        limit, whose = self._speed_limit(bounds, limits, retreat, now)
        speed, initial = path.top_speed(limit), 0 * measured if velocity is None else velocity
        if progress is None and initial.any() and trajectory.times[0] == 0:
            # No segment starts from this velocity, and a stream of jumps could build up any speed.
            ahead = Trajectory(
                trajectory.names, np.array([_INSTANT]), (measured + initial * _INSTANT)[None]
            )
            present = Path(Spline(ahead, measured), measured, body, leeway).top_speed(limit)
            speed = max(speed, present / _MEASURED_ALLOWANCE)
        excesses = self._joints.excesses(spline, initial, now.speed_scale)
        if progress is not None:
            del excesses[1:]  # No fact changes an acceleration limit.
        too_fast = f"the arm would move at {speed:.2f} m/s, above the {limit:.3g} m/s of {whose}"
        factor, why = max([(speed / limit, too_fast), *excesses])
        points, times = path.polyline()
        ruling = Ruling(
            True, path=points, path_times=times, tolerance=leeway * (1 - _POLYLINE_SHARE)
        )
        if factor <= (1 + ROUNDING if progress is None else _RECHECK_ALLOWANCE):
            return ruling
        if velocity is not None:
            raise RefusedError(f"{why}, and a moving arm's trajectory cannot be slowed down")
        factor *= _SPARE
        if not spline.knots[-1] * factor <= MAX_SECONDS:
            raise RefusedError(f"{why}, and slowed down it would take over {MAX_SECONDS:g} s")
        reason = f"slowed down {factor:.2f} times, since {why}"
        return replace(
            ruling, reason=reason, slowed=trajectory.slowed(factor), path_times=times * factor
        )

    def _carrying(self, held: Mapping[str, Box]) -> tuple[Body, list[tuple[int, int]]]:
        if not held:
            return self._arm, self._own_pairs
        chain, links = self._arm.chain, self._arm.parts
        loads = [
            Part(f"the held {name}", chain.length, hull(corners(box)), held=True)
            for name, box in held.items()
        ]
        pairs = [
            (index, len(links) + load)
            for load in range(len(loads))
            for index, link in enumerate(links)
            if link.frame < chain.length - 1
        ]
        return Body(chain, [*links, *loads]), self._own_pairs + pairs

    def _surroundings(self, body: Body, bounds: Bounds, now: Circumstances) -> list[Obstacle]:
        workspace, loads = self._workspace, len(body.parts) - len(self._arm.parts)
        hand = body.frames == body.chain.length
        fingers = np.array([part.finger for part in body.parts])

        def touchable(distances: Array) -> Array:
            return np.where(hand, np.minimum(distances, -bounds.depth), distances)

        found = []
        for group in (self._zones, self._obstacles, *(self._limit_zones[n] for n in now.limits)):
            for name, fixed in group.items():
                distances = np.append(fixed.distances, [workspace.margin] * loads)
                if group is self._obstacles and name in bounds.touches:
                    distances = touchable(distances)
                found.append(Obstacle(fixed.label, fixed.box, distances, fixed.solid))

        clear = np.where(body.frames == 0, -np.inf, workspace.clearance)
        for name, box in (now.scene or {}).items():
            if now.held.get(name):
                continue
            distances = touchable(clear) if name in bounds.touches + bounds.grasps else clear
            if name in bounds.grasps:
                distances = np.where(fingers, -np.inf, distances)
            if name in now.held:  # It may come along or stay behind, and never meets itself.
                itself = [part.name == f"the held {name}" for part in body.parts]
                distances = np.where(itself, -np.inf, distances)
            found.append(Obstacle(name, box, distances))
        return found

    def _speed_limit(
        self, bounds: Bounds, limits: Mapping[str, Limit], retreat: str, now: Circumstances
    ) -> tuple[float, str]:
        slow = self._workspace.slow_speed
        speeds = [(bounds.speed or slow, "manual mode" if now.manual else "this action")]
        speeds += [(it.speed, f"the limit {name}") for name, it in limits.items() if it.speed]
        if retreat:
            speeds.append((slow, f"a retreat from {retreat}"))
        speed, whose = min(speeds, key=lambda entry: entry[0])
        return speed * now.speed_scale, whose


def _remainder(trajectory: Trajectory, spline: Spline, progress: float) -> tuple[Trajectory, Array]:
    """The same path from this time on, and its velocity then."""
    # A sliver of a segment would turn rounding errors into accelerations.
    segment = int(np.searchsorted(spline.knots[1:], progress + 1e-3))
    if segment == len(spline.spans) or spline.duration == 0:
        rest = np.zeros_like(spline.end)
        return Trajectory(trajectory.names, np.zeros(1), spline.end[None]), rest
    start, span = spline.knots[segment], spline.spans[segment]
    progress, polynomial, state = max(progress, start), spline.polynomials[:, [segment]], []
    for _ in range(3):
        state.append(evaluate(polynomial, (progress - start) / span))
        polynomial = derivative(polynomial) / span
    later = trajectory.times > progress
    given = (trajectory.positions, trajectory.velocities, trajectory.accelerations)
    velocities, accelerations = (
        None if values is None else np.vstack([first, values[later]])
        for first, values in zip(state[1:], given[1:], strict=True)
    )
    times = np.append(0.0, trajectory.times[later] - progress)
    positions = np.vstack([state[0], trajectory.positions[later]])
    return Trajectory(trajectory.names, times, positions, velocities, accelerations), state[1][0]

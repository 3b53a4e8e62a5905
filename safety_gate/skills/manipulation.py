"""The kitchen's actions as sequences of commands.

Each action is a generator. Its caller carries out a command, keeps the view up to date, and asks
for the next. An action assumes nothing about where the last one, or a stop, left the arm.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from safety_gate.motion.kinematics import Kinematics
from safety_gate.motion.robot import Robot
from safety_gate.motion.scene import HAND, Box, button_of
from safety_gate.motion.spline import Array, Trajectory
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import shortened, suggestion
from safety_gate.skills.commands import Command, Grip, SkillError, View, Wait
from safety_gate.skills.paths import Target, facing, lift, reach, turn, yaw_of
from safety_gate.skills.spots import free_spots, grip_point, in_the_way, within_reach

_CLEARANCE = 0.11  # m between the tallest thing and the travelling tool, which may carry another
_DROP = 0.001  # m above a surface at which a thing is let go, so that it is never pressed in
_PRESS = 0.007  # m
_STILL = 0.02  # rad/s
_UNMOVED = 0.0005  # m between two scenes
_GAP_TOLERANCE = 0.004
_HEATING = 120.0  # s
_TRIES = 20  # spots, before giving up on a surface

Commands = Iterator[Command]


class Manipulation:
    def __init__(self, robot: Robot, view: View) -> None:
        if robot.gripper is None:
            raise InputError("the built-in manipulation skill needs a robot with a gripper.")
        self._gripper, self._view = robot.gripper, view
        self._kinematics = Kinematics(robot)
        self._actions: dict[str, tuple[int, Callable[..., Commands]]] = {
            "pick": (1, self._pick),
            "place": (2, self._place),
            "set-aside": (2, self._set_aside),
            "hand-over": (1, self._hand_over),
            "switch-on": (1, lambda name: self._switch(name, on=True)),
            "switch-off": (1, lambda name: self._switch(name, on=False)),
            "wait-hot": (1, self._wait_hot),
        }

    def perform(self, action: str, objects: Sequence[str]) -> Commands:
        """Ends once the facts show the step's effect, and otherwise raises `SkillError`."""
        if action not in self._actions:
            hint = suggestion(action, self._actions, "Actions")
            raise SkillError(f'there is no action "{shortened(action)}".{hint}')
        count, run = self._actions[action]
        if len(objects) != count:
            raise SkillError(f"{action} takes {count} object(s), not {len(objects)}")
        yield from run(*objects)

    def _pick(self, name: str) -> Commands:
        yield from self._look(name)
        self._require_empty_hand()
        thing = self._box(name)
        if thing.grip is None:
            raise SkillError(f"{name} is not portable")
        if obstacle := in_the_way(thing, self._others(name)):
            raise SkillError(f"{obstacle} is in the way of {name}")
        if not self._gap_is(self._gripper.open):
            yield self._grip(self._gripper.open)
            yield from self._look(name)
            thing = self._box(name)
        point = grip_point(thing)
        yield self._reach(Target(point, facing(yaw_of(thing.rotation), point)))
        yield self._grip(self._gripper.closed)
        yield self._expect(("holding", name), f"the fingers did not get hold of {name}")
        yield self._lift()
        yield from self._look()
        if not self._holds(("holding", name)):
            raise SkillError(f"{name} slipped from the fingers")

    def _place(self, name: str, surface: str) -> Commands:
        yield from self._put(name, surface)
        yield self._expect(("on-top", name, surface), f"{name} did not come to rest on {surface}")

    def _set_aside(self, name: str, surface: str) -> Commands:
        yield from self._look(name, surface)
        thing = self._box(name)
        # Better to refuse now than to be left holding the thing.
        if thing.grip is not None and next(self._spots(name, surface), None) is None:
            raise SkillError(f"there is no room for {name} on {surface}")
        yield from self._pick(name)
        yield from self._place(name, surface)

    def _hand_over(self, name: str) -> Commands:
        yield self._expect(("person-near",), "nobody is near")
        yield from self._put(name, HAND)
        yield self._expect(("handed-over", name), f"the person did not get {name}")

    def _switch(self, name: str, on: bool) -> Commands:
        button = button_of(name)
        yield from self._look(button)
        self._require_empty_hand()
        if self._holds(("on", name)) == on:
            return
        # The fingers may be around a thing, or still on the button.
        if self._tool()[0][2] < self._height() - _CLEARANCE / 2:
            if not self._gap_is(self._gripper.open) and not self._gap_is(self._gripper.closed):
                yield self._grip(self._gripper.open)
            yield self._lift()
            yield from self._look(button)
        if not self._gap_is(self._gripper.closed):
            yield self._grip(self._gripper.closed)
        box = self._box(button)
        point = np.array([*box.centre[:2], box.top + self._gripper.fingertips - _PRESS])
        yield self._reach(Target(point, facing(yaw_of(box.rotation), point)))
        yield self._lift()
        yield Wait(lambda: self._holds(("on", name)) == on, f"{name} did not switch")

    def _wait_hot(self, name: str) -> Commands:
        yield Wait(lambda: self._holds(("hot", name)), f"{name} did not get hot", _HEATING)

    def _put(self, name: str, surface: str) -> Commands:
        yield from self._look(name, surface)
        if not self._holds(("holding", name)):
            raise SkillError(f"the hand does not hold {name}")
        before = self._box(surface).centre
        yield self._carry(name, surface)
        if np.abs(self._box(surface).centre - before).max() > 10 * _UNMOVED:
            raise SkillError(f"{surface} has moved, so the hand keeps hold of {name}")
        yield self._grip(self._gripper.open)
        yield self._lift()

    def _carry(self, name: str, surface: str) -> Trajectory:
        position, rotation = self._tool()
        failure = SkillError(f"there is no room for {name} on {surface}")
        for centre, angle in islice(self._spots(name, surface), _TRIES):
            point = centre + turn(angle) @ (position - self._box(name).centre) + [0.0, 0.0, _DROP]
            try:
                return self._reach(Target(point, yaw_of(rotation) + angle))
            except SkillError as error:
                failure = error
        raise failure

    def _spots(self, name: str, surface: str) -> Iterator[tuple[Array, float]]:
        """Centres for the thing, with the turn that lines it up with the surface."""
        thing, below = self._box(name), self._box(surface)
        if thing.grip is None:
            raise SkillError(f"{name} is not portable")
        angle = yaw_of(below.rotation) - yaw_of(thing.rotation)
        for centre in free_spots(thing, below, self._others(name, surface)):
            yield centre, angle

    def _look(self, *names: str) -> Commands:
        """Wait for new readings in which the arm and these objects stand still."""
        view = self._view
        positions, facts = view.positions, view.facts
        yield Wait(lambda: view.positions is not positions, "no joint states arrive")
        yield Wait(lambda: view.speed < _STILL, "the arm does not stand still")
        last = view.scene
        yield Wait(lambda: view.scene is not last, "no scene arrives")
        yield Wait(lambda: view.facts is not facts, "no facts arrive")
        newest = last

        def still() -> bool:
            nonlocal last, newest
            if view.scene is not newest:
                last, newest = newest, view.scene
            now = {name: self._box(name).centre for name in names}
            return last is not None and all(
                name in last and np.abs(last[name].centre - centre).max() < _UNMOVED
                for name, centre in now.items()
            )

        yield Wait(still, f"{' or '.join(names)} keeps moving")

    def _reach(self, target: Target) -> Trajectory:
        height = max(self._height(), target.position[2] + _CLEARANCE / 2)
        return reach(self._kinematics, self._joints(), height, target)

    def _lift(self) -> Trajectory:
        return lift(self._kinematics, self._joints(), self._height())

    def _height(self) -> float:
        """At which the tool clears everything within reach that it does not hold."""
        tops = [
            box.top
            for name, box in self._others().items()
            if not self._holds(("holding", name)) and within_reach(box)
        ]
        return max(tops, default=0.0) + _CLEARANCE

    def _grip(self, position: float) -> Grip:
        return Grip(position, self._gripper.max_effort)

    def _gap_is(self, position: float) -> bool:
        gap = self._view.gap
        return gap is not None and abs(gap - self._gripper.gap(position)) < _GAP_TOLERANCE

    def _expect(self, atom: tuple[str, ...], failure: str) -> Wait:
        return Wait(lambda: self._holds(atom), failure)

    def _holds(self, atom: tuple[str, ...]) -> bool:
        return atom in (self._view.facts or ())

    def _require_empty_hand(self) -> None:
        if not self._holds(("hand-empty",)):
            raise SkillError("the hand is not empty")

    def _joints(self) -> Array:
        assert self._view.positions is not None
        return self._view.positions

    def _tool(self) -> tuple[Array, Array]:
        return self._kinematics.pose(self._joints())

    def _others(self, *names: str) -> Mapping[str, Box]:
        return {name: box for name, box in (self._view.scene or {}).items() if name not in names}

    def _box(self, name: str) -> Box:
        scene = self._view.scene or {}
        if name not in scene:
            hint = suggestion(name, scene, "Objects")
            raise SkillError(f'the scene has no "{shortened(name)}".{hint}')
        return scene[name]

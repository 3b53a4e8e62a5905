"""The simulated kitchen with the built-in skills, without ROS and as fast as it computes."""

from types import SimpleNamespace

import numpy as np

from safety_gate.motion.robot import load_robot
from safety_gate.motion.spline import Spline, derivative, exact_range
from safety_gate.sim.cell import Cell
from safety_gate.sim.controllers import ArmOutcome, Tolerances
from safety_gate.sim.layout import Layout
from safety_gate.sim.mujoco_physics import MujocoPhysics
from safety_gate.sim.physics import PERIOD
from safety_gate.skills.commands import Grip, SkillError, View, Wait
from safety_gate.skills.manipulation import Manipulation
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.yaml_file import load_yaml

ROBOT = load_robot(CONFIG / "robots/panda.yaml", load_yaml)
LAYOUT = load_yaml(CONFIG / "kitchen/scene.yaml", Layout)
LIMITS = ROBOT.limits()


class Kitchen:
    def __init__(self, layout=LAYOUT):
        self.cell = Cell(layout, ROBOT, MujocoPhysics(layout, ROBOT))
        self.view = View()
        self.skills = Manipulation(ROBOT, self.view)
        self.goals = 0
        self.tolerance = 0.02  # rad
        self.changes = []
        """Each atom, each time that it changed during the last step."""
        self.bumps = set()
        """Pairs of bodies that touched during the last step, one of them the robot's."""

    @property
    def facts(self):
        return self.cell.sensors.facts()

    def run(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            self.tick()

    def tick(self):
        cell, view = self.cell, self.view
        cell.tick()
        view.positions, velocities = cell.arm.measured
        view.speed, view.gap = np.abs(velocities).max(), cell.gripper.gap
        if cell.ticks % 2 == 0:
            facts = self.facts
            self.changes += facts ^ (view.facts or facts)
            view.facts = facts
        if cell.ticks % 5 == 0:
            view.scene = cell.sensors.scene()
            model = cell.physics.model
            for pair in set(map(tuple, model.geom_bodyid[cell.physics.data.contact.geom].tolist())):
                names = sorted((model.body(body).name for body in pair), key=is_robot)
                if is_robot(names[1]):
                    self.bumps.add(tuple(names))

    def perform(self, step, stop_after=np.inf):
        """Carry out "place cup tray". Returns False if it was stopped, as the gate does, first."""
        action, *objects = step.split()
        cell, self.changes, self.bumps = self.cell, [], set()
        stop = cell.time + stop_after
        for command in self.skills.perform(action, objects):
            outcomes, began, controller = [], cell.time, None
            if isinstance(command, Grip):
                controller = cell.gripper
                controller.move(command.position, command.max_effort, outcomes.append)
            elif not isinstance(command, Wait):
                self.check(command)
                controller = cell.arm
                tight = dict.fromkeys(ROBOT.joints, (self.tolerance, 0.0))
                controller.follow(command, outcomes.append, Tolerances(tight, tight, 0.5))
            self.goals += controller is not None
            while not (outcomes if controller else command.until()):
                if cell.time >= stop:
                    if controller:
                        controller.cancel()
                    return False
                if not controller and cell.time > began + command.seconds:
                    raise SkillError(command.failure)
                self.tick()
            assert controller is not cell.arm or outcomes == [ArmOutcome.SUCCESSFUL]
        return True

    def check(self, trajectory):
        assert self.cell.arm.refusal(trajectory) is None
        position = self.cell.arm.measured[0]
        assert np.abs(trajectory.positions[0] - position).max() < 1e-3
        extrema = extrema_of(Spline(trajectory, position))
        for index, limit in enumerate(LIMITS.values()):
            assert limit.lower <= extrema.lowest[index] <= extrema.highest[index] <= limit.upper
            assert extrema.fastest[index] <= limit.velocity


def is_robot(body):
    return body.startswith("panda")


def extrema_of(spline):
    """For each joint over the whole path: its least and greatest position, and its top speed."""
    lowest, highest = exact_range(spline.polynomials)
    fastest = np.abs(exact_range(derivative(spline.polynomials) / spline.spans)).max(axis=(0, 1))
    return SimpleNamespace(lowest=lowest.min(axis=0), highest=highest.max(axis=0), fastest=fastest)

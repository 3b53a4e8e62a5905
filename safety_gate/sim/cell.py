"""A simulated cell: controllers and sensors around a physics engine."""

import math

import numpy as np

from safety_gate.motion.robot import Robot
from safety_gate.sim.controllers import ArmController, GripperController
from safety_gate.sim.layout import Layout
from safety_gate.sim.physics import PERIOD, Drive, Physics
from safety_gate.sim.sensors import Sensors

_SENSE_EVERY = 2  # periods
_SETTLING = 20  # periods for things to come to rest and be seen there
_PACE, _STRIDE = 1.2, 2.5  # the person's m/s and m/s²: gentle enough to carry a cup


class Cell:
    def __init__(self, layout: Layout, robot: Robot, physics: Physics) -> None:
        self.physics = physics
        self.arm = ArmController(robot.joints, np.array(robot.home))
        self.gripper = GripperController(robot.gripper) if robot.gripper else None
        self.sensors = Sensors(layout, physics)
        self.joints = physics.joints()
        self.person_near = False
        """Where the person is heading."""
        self.ticks = 0
        limits = robot.limits().values()
        self._lower, self._upper, self._fastest = np.array(
            [(limit.lower, limit.upper, limit.velocity) for limit in limits]
        ).T
        self._aim = np.array(robot.home)
        self._away = self._person = layout.walk
        self._pace = 0.0
        for _ in range(_SETTLING):
            self.tick()

    @property
    def time(self) -> float:
        return self.ticks * PERIOD

    def tick(self) -> None:
        """Advance by one period."""
        self._walk()
        positions, velocities = self.arm.desired
        # The controller passes anything on. The drives keep their limits and ignore NaN.
        if not np.isfinite(self.arm.desired).all():
            positions, velocities = self._aim, np.zeros_like(self._aim)
        reach = self._fastest * PERIOD
        aim = self._aim + (positions - self._aim).clip(-reach, reach)
        self._aim = aim.clip(self._lower, self._upper)
        velocities = velocities.clip(-self._fastest, self._fastest) * (abs(aim - positions) < 1e-6)
        gripper = self.gripper
        gap, effort = (gripper.desired, gripper.effort) if gripper else (0.0, 0.0)
        self.physics.step(Drive(self._aim, velocities, gap, effort, self._person))
        self.ticks += 1

        self.joints = joints = self.physics.joints()
        arm = len(self.arm.joints)
        self.arm.update(self.time, joints.positions[:arm], joints.velocities[:arm])
        if gripper:
            gripper.update(*(float(v[arm:].sum()) for v in (joints.positions, joints.velocities)))
        if self.ticks % _SENSE_EVERY == 0:
            self.sensors.update(_SENSE_EVERY * PERIOD)

    def _walk(self) -> None:
        left = (0.0 if self.person_near else self._away) - self._person
        # Brake with some acceleration to spare, and close the last millimetres in proportion.
        wanted = math.copysign(
            min(_PACE, math.sqrt(1.6 * _STRIDE * abs(left)), 20 * abs(left)), left
        )
        self._pace += min(max(wanted - self._pace, -_STRIDE * PERIOD), _STRIDE * PERIOD)
        self._person += self._pace * PERIOD

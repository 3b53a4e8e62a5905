"""The cell's physics in MuJoCo. Things move by contact and friction alone."""

from collections import Counter

import mujoco
import numpy as np

from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array
from safety_gate.sim.layout import PERSON, Layout
from safety_gate.sim.mujoco_model import LAG, TIMESTEP, build_model
from safety_gate.sim.physics import PERIOD, Contacts, Drive, Joints

_FIRM = 5.0  # N from a finger
_UPRIGHT = 0.7  # the least vertical part of a contact's normal that carries weight
_AHEAD = LAG + np.arange(1, round(PERIOD / TIMESTEP) + 1)[:, None] * TIMESTEP


class MujocoPhysics:
    def __init__(self, layout: Layout, robot: Robot) -> None:
        self.model = model = build_model(layout, robot)
        self.data = mujoco.MjData(model)
        joints = [model.joint(name) for name in (*robot.joints, *robot.gripper.joints)]
        self._addresses = np.array([joint.qposadr[0] for joint in joints])
        self._dofs = np.array([joint.dofadr[0] for joint in joints])
        self._arm = slice(len(robot.joints))
        self._hand = slice(len(robot.joints), len(joints))
        self._fingers = [model.body(joint.bodyid[0]).name for joint in joints[self._hand]]
        self._owners = [model.body(body).name for body in model.geom_bodyid]
        self._bodies = {name: model.body(name).id for name in layout.parts()}
        self._things = frozenset(layout.things)

        self._aim = np.array(
            [*robot.home, *self._split(robot.gripper.open), layout.person.distance]
        )
        self.data.qpos[self._addresses] = self._aim[:-1]
        self.data.joint(PERSON).qpos = self._aim[-1]
        mujoco.mj_forward(model, self.data)

    def step(self, drive: Drive) -> None:
        aim = np.array([*drive.positions, *self._split(drive.gap), drive.person])
        speed = (aim - self._aim) / PERIOD
        speed[self._arm] = drive.velocities
        speed[self._hand] = 0.0
        self._aim = aim
        self.model.actuator_forcerange[self._hand] = (-drive.effort, drive.effort)
        for control in aim + speed * _AHEAD:
            self.data.ctrl = control
            mujoco.mj_step(self.model, self.data)

    def joints(self) -> Joints:
        data = self.data
        return Joints(
            data.qpos[self._addresses], data.qvel[self._dofs], data.qfrc_actuator[self._dofs]
        )

    def contacts(self) -> Contacts:
        pressure: Counter[tuple[str, str]] = Counter()
        supports: dict[str, tuple[float, str]] = {}
        found, force = self.data.contact, np.zeros(6)
        rows = zip(
            found.geom.tolist(), found.frame[:, 2].tolist(), found.pos[:, 2].tolist(), strict=True
        )
        for index, (geoms, rise, height) in enumerate(rows):
            # The normal points from the first shape to the second.
            first, second = (self._owners[geom] for geom in geoms)
            for thing, other, lift in ((second, first, rise), (first, second, -rise)):
                if thing not in self._things:
                    continue
                if other in self._fingers:
                    mujoco.mj_contactForce(self.model, self.data, index, force)
                    pressure[thing, other] += force[0]
                elif lift > _UPRIGHT and other in self._bodies:
                    supports[thing] = max(supports.get(thing, (height, other)), (height, other))
        return Contacts(
            frozenset(
                thing
                for thing in self._things
                if all(pressure[thing, finger] > _FIRM for finger in self._fingers)
            ),
            {thing: other for thing, (_, other) in supports.items()},
        )

    def pose(self, body: str) -> tuple[Array, Array]:
        index = self._bodies[body]
        return self.data.xpos[index].copy(), self.data.xmat[index].reshape(3, 3).copy()

    def _split(self, gap: float) -> list[float]:
        return [gap / len(self._fingers)] * len(self._fingers)

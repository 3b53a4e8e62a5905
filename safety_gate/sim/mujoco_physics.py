"""The cell's physics in MuJoCo. Things move by contact and friction alone."""

from collections.abc import Iterator
from typing import Any

import mujoco
import numpy as np

from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array
from safety_gate.sim.layout import PERSON, Layout
from safety_gate.sim.mujoco_model import LAG, TIMESTEP, build_model
from safety_gate.sim.physics import PERIOD, Contacts, Drive, Joints, Touch, summarise
from safety_gate.sim.urdf import finger_joints, finger_positions, home_positions

_AHEAD = LAG + np.arange(1, round(PERIOD / TIMESTEP) + 1)[:, None] * TIMESTEP
_FRAME = 0.04  # s between updates of the window


class MujocoPhysics:
    def __init__(self, layout: Layout, robot: Robot, view: bool = False) -> None:
        self.model = model = build_model(layout, robot)
        self.data = mujoco.MjData(model)
        self._robot = robot
        joints = [model.joint(name) for name in (*robot.joints, *finger_joints(robot))]
        self._addresses = np.array([joint.qposadr[0] for joint in joints])
        self._dofs = np.array([joint.dofadr[0] for joint in joints])
        self._arm = slice(len(robot.joints))
        self._hand = slice(len(robot.joints), len(joints))
        self._fingers = [model.body(joint.bodyid[0]).name for joint in joints[self._hand]]
        self._owners = [model.body(body).name for body in model.geom_bodyid]
        self._bodies = {name: model.body(name).id for name in layout.parts()}
        self._things = frozenset(layout.things)

        self._aim = np.array([*home_positions(robot), layout.walk])
        self.data.qpos[self._addresses] = self._aim[:-1]
        if layout.person:
            self.data.joint(PERSON).qpos = layout.walk
        mujoco.mj_forward(model, self.data)
        self._window = self._open_window() if view else None
        self._shown = 0.0

    def step(self, drive: Drive) -> None:
        aim = np.array([*drive.positions, *finger_positions(self._robot, drive.gap), drive.person])
        speed = (aim - self._aim) / PERIOD
        speed[self._arm] = drive.velocities
        speed[self._hand] = 0.0
        self._aim = aim
        self.model.actuator_forcerange[self._hand] = (-drive.effort, drive.effort)
        # The last column has no actuator in a cell without a person.
        for control in (aim + speed * _AHEAD)[:, : self.model.nu]:
            self.data.ctrl = control
            mujoco.mj_step(self.model, self.data)
        if self._window and self._window.is_running() and self.data.time > self._shown + _FRAME:
            self._shown = self.data.time
            self._window.sync(state_only=True)

    def joints(self) -> Joints:
        data = self.data
        return Joints(
            data.qpos[self._addresses], data.qvel[self._dofs], data.qfrc_actuator[self._dofs]
        )

    def contacts(self) -> Contacts:
        return summarise(self._touches(), self._fingers, self._bodies)

    def pose(self, body: str) -> tuple[Array, Array]:
        index = self._bodies[body]
        return self.data.xpos[index].copy(), self.data.xmat[index].reshape(3, 3).copy()

    def close(self) -> None:
        if self._window:
            self._window.close()

    def _touches(self) -> Iterator[Touch]:
        found, force = self.data.contact, np.zeros(6)
        rows = zip(
            found.geom.tolist(), found.frame[:, 2].tolist(), found.pos[:, 2].tolist(), strict=True
        )
        for index, (geoms, rise, height) in enumerate(rows):
            # The normal points from the first shape to the second.
            first, second = (self._owners[geom] for geom in geoms)
            for thing, other, lift in ((second, first, rise), (first, second, -rise)):
                if thing in self._things:
                    mujoco.mj_contactForce(self.model, self.data, index, force)
                    yield Touch(thing, other, force[0], lift, height)

    def _open_window(self) -> Any:
        from mujoco import viewer  # it needs OpenGL, which a headless host may lack

        window = viewer.launch_passive(
            self.model, self.data, show_left_ui=False, show_right_ui=False
        )
        with window.lock():
            camera = window.cam
            camera.lookat, camera.distance = (0.3, -0.1, 0.1), 2.2
            camera.azimuth, camera.elevation = 200, -25
        return window

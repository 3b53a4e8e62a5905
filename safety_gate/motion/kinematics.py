"""The tool's pose from the arm's joints, and back."""

from xml.etree import ElementTree

import numpy as np
import pinocchio

from safety_gate.motion.pace import JointLimits
from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array
from safety_gate.pddl.errors import InputError

_ITERATIONS = 30
_PRECISION = 1e-6  # m and rad
_DAMPING = 1e-6 * np.eye(6)


class Kinematics:
    """Joints are in the profile's order, and poses in the frame of the URDF's root."""

    def __init__(self, robot: Robot) -> None:
        self.joints, self.limits = robot.joints, JointLimits(robot)
        urdf = ElementTree.tostring(robot.description(), encoding="unicode")
        self._model = model = pinocchio.buildModelFromXML(urdf)
        if not model.existFrame(robot.tool_frame, pinocchio.BODY):
            raise InputError(f'there is no link "{robot.tool_frame}".', robot.urdf)
        self._data = model.createData()
        self._tool = model.getFrameId(robot.tool_frame, pinocchio.BODY)
        self._columns = [model.joints[model.getJointId(name)].idx_v for name in robot.joints]
        self._neutral = pinocchio.neutral(model)
        self._home = np.array(robot.home)
        # Swinging and twisting are left to the first and the last joint. The others then stay in
        # one plane, where passing a straight wrist needs no sudden turn.
        self._inner = np.ones(len(robot.joints))
        self._inner[[0, -1]] = 0.0
        self._mobility = np.where(self._inner, 1.0, 1000.0)

    def pose(self, joints: Array) -> tuple[Array, Array]:
        """The tool's position and rotation matrix."""
        position, rotation, _ = self._forward(joints)
        return position, rotation

    def solve(self, position: Array, rotation: Array, near: Array, relax: float) -> Array | None:
        """The joints close to `near` that put the tool there, if any. Limits are not checked.

        An arm with joints to spare also moves the share `relax` of the way to its home posture.
        """
        joints: Array = near + relax * self._inner * (self._home - near)
        for _ in range(_ITERATIONS):
            at, turned, jacobian = self._forward(joints)
            error = np.concatenate([position - at, pinocchio.log3(rotation @ turned.T)])
            if np.abs(error).max() < _PRECISION:
                return joints
            weighted = (jacobian * self._mobility).T
            joints = joints + weighted @ np.linalg.solve(jacobian @ weighted + _DAMPING, error)
        return None

    def _forward(self, joints: Array) -> tuple[Array, Array, Array]:
        model, data = self._model, self._data
        motion = np.zeros(model.nv)
        motion[self._columns] = joints
        # Pinocchio keeps a continuous joint as a cosine and a sine, which `integrate` fills in.
        configuration = pinocchio.integrate(model, self._neutral, motion)
        jacobian = pinocchio.computeFrameJacobian(
            model, data, configuration, self._tool, pinocchio.LOCAL_WORLD_ALIGNED
        )
        tool = pinocchio.updateFramePlacement(model, data, self._tool)
        return tool.translation.copy(), tool.rotation.copy(), jacobian[:, self._columns]

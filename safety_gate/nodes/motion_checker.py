"""The motion checker: every trajectory and gripper command passes here before it is forwarded."""

from typing import Any

import numpy as np

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.motion.check import MotionCheck
from safety_gate.nodes.motion_conversions import to_trajectory
from safety_gate.nodes.runtime import GateNode, run
from safety_gate.srv import CheckMotion


class MotionCheckerNode(GateNode):
    def __init__(self) -> None:
        super().__init__("motion_checker")
        self._check = MotionCheck(load_cell_file(self.cell_path()).load_robot())
        self.create_service(CheckMotion, "motion_checker/check", self._on_check)
        self.beat("motion checker")

    def _on_check(self, request: Any, response: Any) -> Any:
        if not request.trajectory:
            reason = self._check.gripper(request.gripper_position, request.gripper_effort)
        elif any(point.effort for point in request.trajectory[0].points):
            reason = "efforts cannot be checked; leave them empty"
        else:
            trajectory = to_trajectory(request.trajectory[0])
            reason = self._check.trajectory(trajectory, np.array(request.measured))
        response.passed, response.reason = not reason, reason
        return response


def main() -> int:
    return run(MotionCheckerNode)

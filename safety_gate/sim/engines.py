"""The choice of simulator. Each is imported only when chosen, so either may be missing."""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from safety_gate.pddl.errors import InputError
from safety_gate.sim.gazebo_install import find_gazebo

if TYPE_CHECKING:
    from safety_gate.motion.robot import Robot
    from safety_gate.sim.layout import Layout
    from safety_gate.sim.physics import Physics

SIMULATORS = ("mujoco", "gazebo")


def require(simulator: str, view: bool) -> None:
    """Raises unless this simulator can start here."""
    if simulator not in SIMULATORS:
        raise InputError(f'there is no simulator "{simulator}". Choose: {", ".join(SIMULATORS)}.')
    if simulator == "gazebo":
        find_gazebo()
    elif find_spec("mujoco") is None:
        raise InputError('MuJoCo is not installed. Install it with: pip install ".[demo]"')
    if view and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("there is no display for the simulator's window: DISPLAY is not set.")


def start(simulator: str, layout: "Layout", robot: "Robot", view: bool) -> "Physics":
    require(simulator, view)
    if simulator == "gazebo":
        from safety_gate.sim.gazebo_physics import GazeboPhysics

        return GazeboPhysics(layout, robot, view)
    from safety_gate.sim.mujoco_physics import MujocoPhysics

    return MujocoPhysics(layout, robot, view)

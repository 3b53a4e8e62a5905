"""Small trajectories and boxes for tests of the motion check."""

import numpy as np
from support.kitchen_cell import ROBOT

from safety_gate.motion.scene import Box
from safety_gate.motion.spline import Trajectory

HOME = np.array(ROBOT.home)


def move(goal, seconds, order=3, joints=ROBOT.joints):
    """From rest to rest through each row of `goal`, as a polynomial of this order."""
    goal = np.atleast_2d(goal)
    times = np.linspace(0.0, seconds, len(goal) + 1)[1:]
    return Trajectory(joints, times, goal, *[np.zeros_like(goal)] * (order // 2))


def box(centre, size, portable=False):
    grip = np.zeros(3) if portable else None
    return Box(np.array(centre, float), np.eye(3), np.array(size, float), grip)

"""Small trajectories and boxes for tests of the motion check."""

from types import SimpleNamespace

import numpy as np
from support.kitchen_cell import ROBOT

from safety_gate.motion.scene import Box
from safety_gate.motion.spline import Trajectory, derivative, exact_range

HOME = np.array(ROBOT.home)


def move(goal, seconds, order=3, joints=ROBOT.joints):
    """From rest to rest through each row of `goal`, as a polynomial of this order."""
    goal = np.atleast_2d(goal)
    times = np.linspace(0.0, seconds, len(goal) + 1)[1:]
    return Trajectory(joints, times, goal, *[np.zeros_like(goal)] * (order // 2))


def box(centre, size, portable=False):
    grip = np.zeros(3) if portable else None
    return Box(np.array(centre, float), np.eye(3), np.array(size, float), grip)


def extrema_of(spline):
    """For each joint over the whole path: its least and greatest position, and its top speed."""
    lowest, highest = exact_range(spline.polynomials)
    fastest = np.abs(exact_range(derivative(spline.polynomials) / spline.spans)).max(axis=(0, 1))
    return SimpleNamespace(lowest=lowest.min(axis=0), highest=highest.max(axis=0), fastest=fastest)

"""What the hand holds, and when its fingers may close or open."""

import math
from collections.abc import Mapping

import numpy as np

from safety_gate.motion.arm import Body
from safety_gate.motion.robot import Gripper
from safety_gate.motion.ruling import Circumstances, RefusedError
from safety_gate.motion.scene import Box
from safety_gate.motion.solids import CORNERS, cuboid, hull
from safety_gate.motion.spline import Array
from safety_gate.motion.workspace import Bounds

_IN_HAND = 0.1  # m from the tool frame, within which a held object's box must lie
_MAYBE_IN_HAND = 0.02
_ROUNDING = 1e-6  # Some clients keep positions in single precision.


class Hand:
    def __init__(self, arm: Body, gripper: Gripper | None) -> None:
        self._arm, self._gripper = arm, gripper
        self._grasps: dict[str, Box] = {}
        self._jaws = [part.solid for part in arm.parts if part.finger]
        if gripper and not self._jaws:  # The URDF has no moving fingers.
            tool, gap = arm.chain.tool, max(gripper.gap(gripper.open), 0.01)
            self._jaws = [hull(tool[:3, 3] + CORNERS * gap)]

    def carried(self, now: Circumstances, positions: Array, moving: bool) -> dict[str, Box]:
        """The boxes of what the hand holds or may hold, in the last joint's frame.

        The scene lags behind whatever moves, so then a grasp is taken from the last check.
        """
        known, self._grasps = self._grasps, {}
        if now.scene is None or not now.held:
            return {}
        pose = self._arm.chain.poses(positions[None])[-1, 0]
        tool, back = (pose @ self._arm.chain.tool)[:3, 3], pose[:3, :3].T
        for name, surely in now.held.items():
            box = now.scene.get(name)
            away = box.distance(tool) if box else math.inf
            lagging = moving or name in now.restless
            if name in known and lagging:
                self._grasps[name] = known[name]
            elif box and (away <= (_IN_HAND if surely else _MAYBE_IN_HAND) or (surely and lagging)):
                self._grasps[name] = box.moved(back, -back @ pose[:3, 3])
            elif surely:
                where = f"puts it {away:.2f} m from the tool" if box else "lacks it"
                raise RefusedError(f"the hand holds {name}, and the scene {where}")
        return self._grasps

    def require_range(self, position: float, effort: float) -> None:
        if (gripper := self._gripper) is None:
            raise RefusedError("this robot has no gripper")
        low, high = sorted((gripper.open, gripper.closed))
        if not low - _ROUNDING <= position <= high + _ROUNDING:
            raise RefusedError(f"the gripper position {position} is not from {low} to {high}")
        # To many drivers, zero or less means no limit at all.
        if not 0 < effort <= gripper.max_effort + _ROUNDING:
            raise RefusedError(
                f"the gripper effort {effort} is not above 0 and up to {gripper.max_effort}"
            )

    def require_right(
        self, position: float, measured: Array, bounds: Bounds, now: Circumstances, moving: bool
    ) -> None:
        """Any position short of open may close on something, and any short of closed may let go."""
        assert self._gripper is not None
        closes = abs(position - self._gripper.open) > _ROUNDING
        opens = abs(position - self._gripper.closed) > _ROUNDING
        if now.scene is None:
            if not ((closes and bounds.grasps) or (opens and bounds.releases)):
                lacking = "grasps" if closes else "releases"
                raise RefusedError(f"the workspace gives this action no {lacking}")
            return
        held = self.carried(now, measured, moving)
        pose = self._arm.chain.poses(measured[None])[-1, 0]
        for name, grasp in held.items() if opens else ():
            thing = grasp.moved(pose[:3, :3], pose[:3, 3])
            if not any(_over(thing, now.scene.get(n), bounds.drop) for n in bounds.releases):
                places = " or ".join(bounds.releases)
                where = f"only within {bounds.drop * 1000:g} mm above {places}"
                raise RefusedError(
                    f"this step may let go of {name} {where if places else 'nowhere'}"
                )
        for name in self._between_fingers(now.scene, pose) if closes else ():
            pressed = name in bounds.touches and now.scene[name].grip is None
            if not (name in bounds.grasps or name in held or pressed):
                raise RefusedError(
                    f"the fingers would close on {name}, which this step may not grasp"
                )

    def _between_fingers(self, scene: Mapping[str, Box], pose: Array) -> list[str]:
        reach = max(np.linalg.norm(jaw.points[:3], axis=0).max() for jaw in self._jaws)
        near = {name: cuboid(b) for name, b in scene.items() if b.distance(pose[:3, 3]) <= reach}
        return [n for n, it in near.items() if any(it.distance(j, pose) < 0 for j in self._jaws)]


def _over(thing: Box, surface: Box | None, drop: float) -> bool:
    if surface is None:
        return False
    below = np.array([*thing.centre[:2], surface.centre[2]])
    return surface.distance(below) == 0 and surface.bottom <= thing.bottom <= surface.top + drop

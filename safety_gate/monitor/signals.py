"""The signals that any policy with action chunks can supply, without access to its network."""

import numpy as np
from numpy.typing import ArrayLike

from safety_gate.monitor.archive import Array
from safety_gate.pddl.errors import InputError

SIGNAL_NAMES = (
    "action_norm",
    "action_jerk",
    "chunk_mse",
    "gripper_oscillation",
    "eef_z",
    "eef_z_vel",
    "eef_speed_3d",
    "gripper_qpos_mean",
    "gripper_qpos_vel",
)

_OSCILLATION_CALLS = 10


class ActionSignals:
    """Follows one episode. A signal that compares two calls is 0 on the first."""

    def __init__(self) -> None:
        self._chunk: Array | None = None
        self._done: list[Array] = []
        self._tool = np.zeros(3)
        self._gripper = 0.0
        self._direction = 0.0
        self._reversals: list[bool] = []

    def step(
        self,
        chunk: ArrayLike,
        executed: int,
        tool: ArrayLike,
        gripper: float = 0.0,
        pace: float = 1.0,
    ) -> dict[str, float]:
        """The signals of one call, in the order of `SIGNAL_NAMES`. NaN in gives NaN out.

        `chunk` has a row for each action, and `executed` rows of the chunk before it have run.
        `tool` is the tool's measured position, and `gripper` its measured opening, in metres.
        `pace` is the share of full speed at which the arm was run since the last call. Without
        it, an arm slowed by a warning would look stuck.
        """
        actions, position = np.array(chunk, float), np.array(tool, float)
        if actions.ndim != 2 or not actions.size:
            raise InputError(f"a chunk has the shape {actions.shape}; expected actions × values.")
        if position.shape != (3,):
            raise InputError(f"the tool's position has the shape {position.shape}; expected (3,).")
        if executed < 0 or not pace > 0:
            raise InputError(f"executed is {executed} and pace is {pace}; expected ≥ 0 and > 0.")
        if self._chunk is None:
            self._chunk, self._tool, self._gripper, executed = actions, position, gripper, 0
        if actions.shape[1] != self._chunk.shape[1]:
            raise InputError(
                f"a chunk has {actions.shape[1]} values an action, after {self._chunk.shape[1]}."
            )
        # Where the old chunk ran out, its last action stands in for the overlap.
        expected = self._chunk[min(executed, len(self._chunk) - 1) :][: len(actions)]
        # The last actions that ran give a jerk to the seam, and to chunks of one action.
        self._done = [*self._done, *self._chunk[:executed]][-2:]
        moved = (position - self._tool) / pace
        opened = gripper - self._gripper
        self._chunk, self._tool, self._gripper = actions, position, gripper
        values = (
            _rms(actions),
            _rms(np.diff(np.vstack([*self._done, actions]), n=2, axis=0)),
            _rms(actions[: len(expected)] - expected) ** 2,
            self._oscillation(opened),
            position[2],
            abs(moved[2]),
            np.linalg.norm(moved),
            gripper,
            abs(opened),
        )
        return dict(zip(SIGNAL_NAMES, map(float, values), strict=True))

    def _oscillation(self, opened: float) -> int:
        """How often the gripper turned round lately. Under a millimetre is noise."""
        direction = float(np.sign(opened)) if abs(opened) > 1e-3 else self._direction
        self._reversals = [*self._reversals, direction * self._direction < 0][-_OSCILLATION_CALLS:]
        self._direction = direction
        return sum(self._reversals)


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2))) if values.size else 0.0

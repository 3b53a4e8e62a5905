"""A scripted teacher for the small policy, and its demonstrations in the simulated kitchen."""

from collections.abc import Iterable

import numpy as np

from safety_gate.motion.spline import Array
from safety_gate.sim.imitation_episodes import MOVES, Bench, draw
from safety_gate.skills.policy.interface import Inference, Observation
from safety_gate.skills.policy.small import (
    HOLDING,
    OPENING,
    PLACED,
    ROWS,
    TASK,
    THING,
    THING_YAW,
    TOOL,
    UNITS,
    YAW,
    inference_of,
    state_of,
)

TASKS = tuple(" ".join(move) for move in MOVES)

_SPOTS = np.array([*MOVES.values()])
_ABOVE_GRIP = 0.004  # m: the fingertips keep further from the counter than the skill's do
_TRAVEL = 0.16  # m, the tool's height
_GAIN, _STRIDE = 0.33, 0.04  # of the way that is left, and m at most, in one action
_CLOSE = 0.006  # m from its aim, at which the fingers act
_ROOM = 0.04  # m around its spot, in which a thing may be set down
_COPIES = 120
_SPREADS = (0.003, 0.01, 0.03)  # m


def teach(states: Array) -> Array:
    """The teacher's chunk for each state, in the network's units."""
    holding, placed = states[:, HOLDING] > 0, states[:, PLACED] > 0
    tool, yaw = states[:, TOOL].copy(), states[:, YAW].copy()
    aim = states[:, THING] + [0.0, 0.0, _ABOVE_GRIP]
    aim[holding] = _SPOTS[states[holding, TASK].astype(int)]
    aim[placed] = tool[placed] * [1, 1, 0] + [0.0, 0.0, _TRAVEL]
    aim_yaw = np.where(holding, 0.0, np.where(placed, yaw, states[:, THING_YAW]))

    distance = np.linalg.norm(aim - tool, axis=1)
    closing = states[:, OPENING] < 0.95
    grips = distance < np.where(closing, 2 * _CLOSE, _CLOSE)
    down = (tool[:, 2] < aim[:, 2] + _CLOSE) & (distance < _ROOM)
    fingers = np.where(holding, down, placed | ~grips)
    waits = closing & grips & ~holding & ~placed
    aim[waits, 2] = tool[waits, 2]

    chunks = np.empty((len(states), ROWS, len(UNITS)))
    for row in range(ROWS):
        across = np.linalg.norm((aim - tool)[:, :2], axis=1)
        # A funnel: it comes down only over its aim, and goes across only once it is up.
        height = aim[:, 2] + (_TRAVEL - aim[:, 2]) * _ramp(across, 0.008, 0.09)
        free = 1 - _ramp(height - tool[:, 2], 0.02, 0.08)
        shift = _GAIN * np.column_stack([(aim - tool)[:, :2] * free[:, None], height - tool[:, 2]])
        shift /= np.maximum(np.linalg.norm(shift, axis=1, keepdims=True) / _STRIDE, 1.0)
        turn = np.clip(_GAIN * (aim_yaw - yaw), -0.1, 0.1) * free
        chunks[:, row] = np.column_stack([shift, turn, fingers])
        tool, yaw = tool + shift, yaw + turn
    return np.asarray(chunks / UNITS)


def demonstrate(bench: Bench, seeds: Iterable[int]) -> Array:
    """The states that the teacher passes through, one episode for each seed."""
    states = []

    def teacher(seen: Observation) -> Inference:
        states.append(state_of(seen, TASKS))
        return inference_of(teach(states[-1][None])[0], seen, np.empty(0))

    for seed in seeds:
        bench.play(teacher, draw(seed, troubled=False))
    return np.array(states)


def widened(states: Array, seed: int) -> Array:
    """Copies with the hand and the thing a little off, so that the pupil learns to recover."""
    random, copies = np.random.default_rng(seed), np.repeat(states, _COPIES, axis=0)
    count = len(copies)
    spread = random.choice(_SPREADS, (count, 1))
    shared = random.normal(0, 0.02, (count, 3)) * [1, 1, 0] * (1 - copies[:, [HOLDING]])
    copies[:, TOOL] += shared + random.normal(0, spread, (count, 3))
    copies[:, THING] += shared
    copies[:, YAW] += random.normal(0, 3 * spread[:, 0])
    other = random.random(count) < 0.2
    copies[other, OPENING] = random.random(other.sum())
    return copies


def _ramp(values: Array, low: float, high: float) -> Array:
    return np.clip((values - low) / (high - low), 0.0, 1.0)

"""Closed-loop episodes of a policy in MuJoCo, without ROS and as fast as they compute.

The runner, the monitor, the motion check and the controllers are those of the live stack. The
arbiter's part is played here: score, then check, then forward, after a random delay. In some
episodes the host stalls now and then, as a busy one does.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from safety_gate.monitor.model import Episode, Model
from safety_gate.monitor.rollouts import Rollout
from safety_gate.monitor.signals import SIGNAL_NAMES
from safety_gate.motion.check import MotionCheck
from safety_gate.motion.robot import Robot
from safety_gate.motion.ruling import Circumstances, Ruling
from safety_gate.sim.cell import Cell
from safety_gate.sim.controllers import Tolerances
from safety_gate.sim.layout import Layout, Point
from safety_gate.sim.mujoco_physics import MujocoPhysics
from safety_gate.skills.commands import View
from safety_gate.skills.paths import turn
from safety_gate.skills.policy.chunks import Shaper
from safety_gate.skills.policy.interface import Policy
from safety_gate.skills.policy.runner import Call, Runner
from safety_gate.skills.policy.settings import PolicyFile

ACTION = "move-onto"

Trouble = Literal["none", "elsewhere", "slippery", "blocked"]
Judge = Callable[[frozenset[tuple[str, ...]]], tuple[tuple[str, ...], Mapping[str, bool | None]]]
"""From the true sensed facts to the workspace's limits that apply, and what is held."""


MOVES = {("cup", "tray"): (0.44, -0.33, 0.067), ("cloth", "tray"): (0.3, -0.46, 0.033)}
"""For each thing and surface, where the tool lets go."""
TROUBLES: Mapping[Trouble, float] = {
    "none": 0.7,
    "elsewhere": 0.15,
    "slippery": 0.1,
    "blocked": 0.05,
}

_TAUGHT = (0.42, -0.16), (0.62, 0.12)  # the corners of the counter's patch, m
_HOTPLATE = (0.2, 0.3), (0.46, 0.53)
_FRICTION = 0.003, 0.03  # of a slippery thing; the cup's weight needs 0.012
_BUSY = (0.0, 0.0, 0.005, 0.02)  # for each period, the odds that the host stalls
_STALL = 5, 30  # periods
_SCENE_EVERY, _FACTS_EVERY = 10, 3  # periods, as the simulator's node publishes them


@dataclass(frozen=True, slots=True)
class Setup:
    seed: int
    move: tuple[str, str]
    trouble: Trouble
    at: tuple[float, float]
    start: Point | None
    """Of the tool. None is the arm's home."""
    friction: float | None = None
    busy: float = 0.0


@dataclass(slots=True)
class Result:
    task: str
    success: bool = False
    alarm: str = ""
    halt: str = ""
    """Why the motion check stopped a running chunk."""
    warned: bool = False
    seconds: float = 0.0
    calls: list[Call] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def rollout(self) -> Rollout:
        features = np.array([call.features for call in self.calls])
        signals = np.array([[*call.signals.values()] for call in self.calls], np.float32)
        return Rollout(self.task, self.success, features, signals, SIGNAL_NAMES)


def draw(seed: int, troubled: bool = True) -> Setup:
    random = np.random.default_rng(seed)
    moves, troubles = list(MOVES), list(TROUBLES)
    trouble = troubles[random.choice(len(troubles), p=[*TROUBLES.values()])] if troubled else "none"
    x, y = random.uniform(*(_HOTPLATE if trouble == "elsewhere" else _TAUGHT))
    start = random.uniform((0.28, -0.48, 0.12), (0.5, 0.0, 0.3)).tolist()
    return Setup(
        seed,
        moves[seed % len(moves)],
        trouble,
        (x, y),
        None if random.random() < 0.5 else tuple(start),
        math.exp(random.uniform(*np.log(_FRICTION))) if trouble == "slippery" else None,
        float(random.choice(_BUSY)),
    )


@dataclass(frozen=True, eq=False)
class Bench:
    robot: Robot
    layout: Layout
    file: PolicyFile
    shaper: Shaper
    check: MotionCheck
    judge: Judge
    time_limit: float
    warning_speed: float

    def play(self, policy: Policy, setup: Setup, model: Model | None = None) -> Result:
        """Without a model nothing watches, and a failing episode runs to the time limit."""
        return _Episode(self, self.cell(setup), setup, model).run(policy)

    def cell(self, setup: Setup) -> Cell:
        """The kitchen with only the thing to move and whatever blocks its place."""
        layout, name = self.layout, setup.move[0]
        hotplate = layout.surfaces["hotplate"].parts[0].size[2]
        places = {name: (*setup.at, hotplate if setup.trouble == "elsewhere" else 0.0)}
        if setup.trouble == "blocked":
            places["pan"] = (*MOVES[setup.move][:2], layout.surfaces["tray"].parts[0].size[2])
        things = {n: layout.things[n].model_copy(update={"at": at}) for n, at in places.items()}
        layout = layout.model_copy(update={"things": things, "person": None})
        robot = self.robot
        if setup.start:
            down, home = turn(0.0) * [1, -1, -1], np.array(robot.home)
            joints = self.shaper.kinematics.solve(np.array(setup.start), down, home, 0.0)
            assert joints is not None
            robot = robot.model_copy(update={"home": tuple(joints)})
        physics = MujocoPhysics(layout, robot)
        if setup.friction:
            shapes = physics.model.geom_bodyid == physics.model.body(name).id
            physics.model.geom_priority[shapes] = 1
            physics.model.geom_friction[shapes, 0] = setup.friction
        return Cell(layout, robot, physics)


class _Episode:
    def __init__(self, bench: Bench, cell: Cell, setup: Setup, model: Model | None) -> None:
        self._bench, self._cell, self._view = bench, cell, View()
        self._task = task = bench.file.task((ACTION, *setup.move))
        self._runner = Runner(bench.robot, bench.file, bench.shaper, task, self._view)
        self._watch: Episode | None = model.episode(task.prompt) if model else None
        self._result = Result(task.prompt)
        self._random = np.random.default_rng([setup.seed, 1])
        self._restless: frozenset[str] = frozenset()
        self._busy, self._stalled_until = setup.busy, 0
        self._recheck: Callable[[Circumstances], Ruling] | None = None
        """Of the running trajectory, if there is one."""

    def run(self, policy: Policy) -> Result:
        cell, runner, result = self._cell, self._runner, self._result
        began, passing = cell.time, deque[tuple[int, Call]]()
        while result.seconds < self._bench.time_limit and not (result.alarm or result.halt):
            if self._random.random() < self._busy:
                self._stalled_until = cell.ticks + int(self._random.integers(*_STALL))
            if cell.ticks >= self._stalled_until:
                self._sense()
                if runner.finished(cell.time):
                    if runner.idle():
                        result.success = True
                        break
                elif runner.due(cell.time):
                    seen = runner.observe(cell.time, {})
                    if call := runner.take(seen, policy(seen), cell.time):
                        result.calls.append(call)
                        passing.append((cell.ticks + int(self._random.integers(1, 6)), call))
                while passing and passing[0][0] <= cell.ticks and not result.alarm:
                    self._pass_on(passing.popleft()[1])
            cell.tick()
            result.seconds = cell.time - began
        return result

    def _sense(self) -> None:
        cell, view = self._cell, self._view
        assert cell.gripper is not None
        view.positions, view.gap = cell.arm.measured[0], cell.gripper.gap
        if view.facts is None or cell.ticks % _FACTS_EVERY == 0:
            known, view.facts = view.facts, cell.sensors.facts()
            if self._recheck and view.facts != known:
                ruling = self._recheck(self._circumstances())
                self._result.halt = "" if ruling.passed else ruling.reason
        if view.scene is None or cell.ticks % _SCENE_EVERY == 0:
            last, view.scene = view.scene or {}, cell.sensors.scene()
            self._restless = frozenset(
                n for n, box in last.items() if math.dist(box.centre, view.scene[n].centre) > 1e-3
            )

    def _circumstances(self) -> Circumstances:
        view, pace = self._view, self._runner.pace
        assert view.facts is not None
        limits, held = self._bench.judge(view.facts)
        return Circumstances(self._task.step, view.scene, limits, held, False, pace, self._restless)

    def _pass_on(self, call: Call) -> None:
        bench, cell, runner, result = self._bench, self._cell, self._runner, self._result
        if self._watch:
            reading = self._watch.score(call.features, [*call.signals.values()], SIGNAL_NAMES)
            runner.pace = bench.warning_speed if reading.warning else 1.0
            result.warned |= reading.warning
            if alarm := reading.alarm:
                result.alarm = alarm
                return
        now = self._circumstances()
        if late := cell.time >= call.start:
            runner.missed()
        if late or not self._follow(call, now):
            runner.ended(call.number)
        if (grip := call.grip) and cell.gripper:
            ruling = bench.check.gripper(grip.position, grip.max_effort, cell.arm.measured[0], now)
            if ruling.passed:
                cell.gripper.move(grip.position, grip.max_effort, lambda _outcome: None)
            else:
                result.refusals.append(ruling.reason)
                runner.grip_failed(grip)

    def _follow(self, call: Call, now: Circumstances) -> bool:
        cell, check, began = self._cell, self._bench.check, self._cell.time
        position, velocity = cell.arm.measured[0], cell.arm.measured[1] if self._recheck else None
        delayed = replace(call.trajectory, times=call.trajectory.times + call.start - began)
        ruling = check.trajectory(delayed, position, now, velocity)
        if not ruling.passed:
            self._result.refusals.append(ruling.reason)
            return False
        path = ruling.slowed or delayed
        cell.arm.follow(path, partial(self._ended, call.number), Tolerances())
        self._recheck = lambda later: check.recheck(
            path, position, later, velocity, cell.time - began, now.conditions
        )
        return True

    def _ended(self, number: int, _outcome: object) -> None:
        self._recheck = None
        self._runner.ended(number)

"""Shadow mode's two views of motion: the controller's command topic, and the joint states.

A goal of the controller's action is a service request, which no third node can read. The path that
the arm then takes is there for all to see, so that is checked too, a moment after the fact.
"""

import math
import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from safety_gate.arbiter.story import Note
from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array, Trajectory
from safety_gate.motion.trail import GAP, Trail
from safety_gate.msg import Heartbeat
from safety_gate.msg import Step as StepMessage
from safety_gate.nodes import conversions
from safety_gate.nodes.motion_conversions import seconds, trajectory_message
from safety_gate.nodes.requests import Requester
from safety_gate.nodes.runtime import SENSOR, GateNode
from safety_gate.srv import CheckMotion
from safety_gate.verifier.verdict import Atom, Step, Value

TOPIC, JOINTS = "topic", "joint states"
DILATION = 100.0
"""A stretch is checked this much slower, under speed limits that are this much lower. That keeps
speeds in proportion, and hides the sudden start and end that cutting it out has given it."""
SPEED_NOISE = 1.1
BACKLOG = 10
"""Checks of each kind that may wait. Past it the oldest is dropped, and the log says so."""
BURST = 0.25  # s between messages of one stream
PATIENCE = 5.0  # s for one check


@dataclass(frozen=True, slots=True)
class _Check:
    seen: str
    request: Any
    step: Step
    movement: int
    """Counts the arm's movements or, for the topic, the bursts of messages."""


class MotionWatch:
    """`report` gets where a motion was seen, the decision, the step and a note."""

    def __init__(
        self, node: GateNode, robot: Robot, report: Callable[[str, str, Step, Note], None]
    ) -> None:
        self.facts: dict[Atom, Value] | None = None
        self._node, self._robot, self._report = node, robot, report
        self._trail, self._heard_at = Trail(robot.joints), -math.inf
        self._positions: Array = np.empty(0)
        self._step: Step = ()
        self._scene_at = -math.inf
        self._bursts, self._commanded_at = 0, -math.inf
        self._waiting = {TOPIC: deque[_Check](), JOINTS: deque[_Check]()}
        self._running: dict[str, tuple[_Check, float]] = {}
        self._said: dict[str, tuple[int, set[str]]] = {}
        self._checker = Requester(node, CheckMotion, "motion_checker/check")
        # Best-effort, so that a slow observer can never hold up the robot's own publishers.
        node.create_subscription(JointState, "joint_states", self._on_joints, SENSOR)
        node.create_subscription(JointTrajectory, robot.command_topic, self._on_command, SENSOR)
        node.create_subscription(StepMessage, "shadow/step", self._on_step, SENSOR)
        node.create_subscription(Heartbeat, "heartbeats", self._on_heartbeat, SENSOR)
        node.every(PATIENCE / 5, self._expire)

    def lacking(self) -> list[str]:
        needs = {
            "no usable joint states arrive": time.monotonic() - self._heard_at <= GAP,
            "the motion checker is not there": self._checker.connected(),
            "the motion checker has no fresh scene": time.monotonic() - self._scene_at <= GAP,
        }
        return [sentence for sentence, there in needs.items() if not there]

    def _on_heartbeat(self, beat: Any) -> None:
        if beat.source == "scene":
            self._scene_at = time.monotonic()

    def _on_step(self, message: Any) -> None:
        self._step = conversions.to_steps([message])[0] if message.action else ()

    def _on_joints(self, message: Any) -> None:
        given = dict(zip(message.name, message.position, strict=False))
        positions = np.array([given.get(joint, math.nan) for joint in self._robot.joints])
        if not np.isfinite(positions).all():
            return
        if len(self._positions):
            positions = np.array(
                self._robot.unwrapped(positions.tolist(), self._positions.tolist())
            )
        self._positions, self._heard_at = positions, time.monotonic()
        if stretch := self._trail.add(seconds(message.header.stamp) or self._heard_at, positions):
            slow = trajectory_message(stretch.slowed(DILATION))
            self._queue(JOINTS, slow, stretch, speed_scale=1 / DILATION)

    def _on_command(self, message: Any) -> None:
        now, velocity = time.monotonic(), self._trail.velocity
        self._bursts += now - self._commanded_at > BURST
        self._commanded_at = now
        self._queue(TOPIC, message, None, velocity=[] if velocity is None else velocity.tolist())

    def _queue(self, seen: str, message: Any, stretch: Trajectory | None, **fields: Any) -> None:
        request = CheckMotion.Request(
            step=conversions.step_message(self._step or ("",)),
            facts=conversions.fact_messages(self.facts or {}),
            measured=(stretch.positions[0] if stretch else self._positions).tolist(),
            trajectory=[message],
            **fields,
        )
        movement = self._trail.movement if stretch else self._bursts
        check, waiting = _Check(seen, request, self._step, movement), self._waiting[seen]
        if lacking := self.lacking() or (self.facts is None and ["the verifier is not there"]):
            self._say(check, "unchecked", lacking[0])
            return
        waiting.append(check)
        if len(waiting) > BACKLOG:
            self._say(waiting.popleft(), "unchecked", "motions come faster than they are checked")
        self._start(seen)

    def _start(self, seen: str) -> None:
        if seen in self._running or not self._waiting[seen]:
            return
        check = self._waiting[seen].popleft()
        self._running[seen] = check, time.monotonic() + PATIENCE
        self._checker.call(
            check.request, lambda response: self._node.soon(lambda: self._answered(check, response))
        )

    def _expire(self) -> None:
        for seen, (check, deadline) in list(self._running.items()):
            if time.monotonic() > deadline:
                del self._running[seen]
                self._say(check, "unchecked", "the motion checker did not answer in time")
                self._start(seen)

    def _answered(self, check: _Check, response: Any) -> None:
        if self._running.get(check.seen, (None,))[0] is not check:
            return
        del self._running[check.seen]
        if check.seen == JOINTS:
            self._say(check, *_hindsight(check.request, response))
        else:
            passed = "slow" if response.slowed else "allow"
            self._say(check, passed if response.passed else "refuse", response.reason)
        self._start(check.seen)

    def _say(self, check: _Check, decision: str, reason: str) -> None:
        """Each kind of remark once for a movement, so that a stream cannot flood the log."""
        gist = re.sub(r"[-\d.]+", "", f"{check.step} {decision} {reason}")
        movement, said = self._said.get(check.seen, (-1, set()))
        said = said if movement == check.movement else set()
        if gist in said or (decision == "allow" and check.seen == JOINTS):
            return
        self._said[check.seen] = check.movement, said | {gist}
        what = "a trajectory on the command topic" if check.seen == TOPIC else "the arm's movement"
        text = {
            "allow": f"the gate would pass {what}",
            "slow": f"the gate would slow {what}",
            "refuse": f"the gate would refuse {what}",
            "unchecked": f"{what} was not checked",
        }[decision]
        note = Note("observed", f"{text}: {reason}" if reason else text)
        self._report(check.seen, decision, check.step, note)


def _hindsight(request: Any, response: Any) -> tuple[str, str]:
    """The decision on a dilated stretch, and its reason without the dilated times."""
    if not response.passed:
        return "refuse", re.sub(r" (at|by) [\d.]+ s\b", "", response.reason)
    excess = response.path_times[-1] / seconds(request.trajectory[0].points[-1].time_from_start)
    if excess > SPEED_NOISE:
        return "slow", f"it moved at {excess:.1f} times the speed that is allowed"
    return "allow", ""

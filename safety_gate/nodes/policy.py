"""The `policy` skill: it calls a learned policy, and streams its chunks through the arbiter."""

import time
from array import array
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from action_msgs.msg import GoalStatus

from safety_gate.action import PerformStep
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.policies import OVERTAKEN, TOO_LATE
from safety_gate.motion.robot import Robot
from safety_gate.msg import FailureScore, PolicyFeatures
from safety_gate.nodes.conversions import to_steps
from safety_gate.nodes.goals import REJECTED, SentGoal, ServedGoal, serve
from safety_gate.nodes.motion_description import when_described
from safety_gate.nodes.policy_cameras import Cameras
from safety_gate.nodes.runtime import RELIABLE, GateNode, run
from safety_gate.nodes.skill_link import SkillLink
from safety_gate.pddl.errors import InputError
from safety_gate.skills.commands import Grip, SkillError
from safety_gate.skills.policy.chunks import Shaper
from safety_gate.skills.policy.interface import Inference, Observation
from safety_gate.skills.policy.loading import load_policy
from safety_gate.skills.policy.runner import Call, Runner
from safety_gate.skills.policy.settings import load_policy_file

POLL_PERIOD = 0.1  # s; joint states wake a step sooner
PATIENCE = 1.0  # s for a missing input: less than the arbiter's, so that the reason is ours


@dataclass(slots=True, eq=False)
class _Step:
    goal: ServedGoal
    runner: Runner
    ready_at: float
    """When it last had all of its inputs, on the steady clock."""
    sent: dict[object, SentGoal] = field(default_factory=dict)
    """The goals that have yet to end."""


class PolicyNode(GateNode):
    def __init__(self) -> None:
        super().__init__("policy")
        cell_path = self.cell_path()
        beside = str(Path(cell_path).parent / "policy.yaml")
        path = self.declare("policy", beside, "The policy file: its source, actions and steps.")
        name = self.declare("skill", "policy", "The skill's name in the cell file.")
        self._warning_speed = self.declare_timing("warning_speed")
        cell, self._file = load_cell_file(cell_path), load_policy_file(path)
        for action, bounds in cell.actions.items():
            if bounds.skill == name and not bounds.monitored:
                raise InputError(f"{action} is a policy's, so it needs monitored: true.", cell_path)
        self._policy, self._robot = load_policy(self._file), cell.load_robot()
        self._shaper: Shaper | None = None
        when_described(self, self._robot, self._learn)
        self._step: _Step | None = None
        self._inferring = False

        self._link = SkillLink(self, self._robot, f"skills/{name}", self._advance)
        self._cameras = Cameras(self, self._file.cameras)
        self._features = self.create_publisher(PolicyFeatures, "policy/features", RELIABLE)
        self.create_subscription(FailureScore, "monitor/score", self._on_score, RELIABLE)
        serve(self, PerformStep, f"skills/{name}/perform", self._start)
        self.every(POLL_PERIOD, self._advance)
        self._link.listen(False)

    def wind_down(self) -> None:
        self._end("the policy is shutting down")

    def _learn(self, robot: Robot) -> None:
        self._shaper = Shaper(robot, self._file)

    def _start(self, goal: ServedGoal) -> None:
        self._end("a newer step replaced this one")
        try:
            if self._shaper is None:
                raise SkillError("the robot's description has not arrived")
            task = self._file.task(to_steps([goal.request.step])[0])
        except SkillError as error:
            goal.finish(False, PerformStep.Result(message=str(error)))
            return
        self._link.listen(True)
        runner = Runner(self._robot, self._file, self._shaper, task, self._link.view)
        self._step = _Step(goal, runner, time.monotonic())
        goal.on_cancel = lambda: self._end("cancelled")

    def _on_score(self, score: Any) -> None:
        if self._step and self._step.goal.request.episode == score.episode:
            self._step.runner.pace = self._warning_speed if score.warning else 1.0

    def _lacking(self) -> str:
        link = self._link
        if not link.stamp:
            return "no joint states with stamps arrive"
        if link.view.facts is None:
            return "no facts arrive"
        if topic := self._cameras.silent():
            return f"no images arrive on {topic}"
        clients = [link.arm, link.gripper] if self._file.actions.gripper else [link.arm]
        if not all(client.server_is_ready() for client in clients):
            return "the arbiter does not serve this skill's actions"
        return "" if self._features.get_subscription_count() else "no monitor listens"

    def _advance(self) -> None:
        step, now = self._step, self._link.stamp
        if step is None:
            return
        if step.runner.finished(now):
            if not step.sent:
                self._end(None)
        elif step.runner.due(now) and not self._inferring:
            if not (lacking := self._lacking()):
                step.ready_at = time.monotonic()
                self._infer(step, now)
            elif time.monotonic() > step.ready_at + PATIENCE:
                self._end(lacking)

    def _infer(self, step: _Step, now: float) -> None:
        try:
            seen = step.runner.observe(now, self._cameras.images())
        except SkillError as error:
            self._end(str(error))
            return
        self._inferring = True
        self.in_thread(partial(self._policy, seen), partial(self._inferred, step, seen))

    def _inferred(self, step: _Step, seen: Observation, answer: Future[Inference]) -> None:
        self._inferring = False
        if step is not self._step:
            return
        if error := answer.exception():
            known = isinstance(error, SkillError | InputError)
            self._end(str(error) if known else f"the policy raised {error!r}")
            return
        try:
            call = step.runner.take(seen, answer.result(), self._link.stamp)
        except SkillError as fault:
            self._end(str(fault))
            return
        if call is None:
            self._warn("A chunk was dropped: it would have been over before it could start.")
        else:
            self._send(step, call)

    def _send(self, step: _Step, call: Call) -> None:
        self._features.publish(
            PolicyFeatures(
                episode=step.goal.request.episode,
                task=step.runner.task.prompt,
                step=call.number,
                features=array("f", call.features.tobytes()),
                signals=array("f", call.signals.values()),
                signal_names=list(call.signals),
            )
        )

        def ended(status: int, result: Any) -> None:
            del step.sent[call]
            replaced = step.runner.ended(call.number)
            if step is not self._step:
                return
            if status == REJECTED:  # The arbiter did not count it, so the numbers no longer agree.
                self._end("the arbiter rejected a chunk")
            elif result.error_string in (OVERTAKEN, TOO_LATE):
                step.runner.missed()
                self._warn(
                    f"The gate was too slow for chunk {call.number}, so the rate is lowered."
                )
            elif not replaced and status != GoalStatus.STATUS_SUCCEEDED:
                self._warn(f"Chunk {call.number} did not run: {result.error_string}.")

        # Only once the arbiter has counted this chunk does a gripper goal wait for its score.
        accepted = partial(self._grip, step, call.grip)
        step.sent[call] = self._link.follow(call.trajectory, ended, call.start, accepted)

    def _grip(self, step: _Step, grip: Grip | None) -> None:
        if grip is None or step is not self._step:
            return

        def ended(status: int, _result: Any) -> None:
            del step.sent[ended]
            if status != GoalStatus.STATUS_SUCCEEDED:
                step.runner.grip_failed(grip)

        step.sent[ended] = self._link.grip(grip, ended)

    def _warn(self, text: str) -> None:
        self.get_logger().warning(text, throttle_duration_sec=1)

    def _end(self, failure: str | None) -> None:
        step, self._step = self._step, None
        if step is not None:
            self._link.listen(False)
            for sent in step.sent.values():
                sent.cancel()
            step.goal.finish(failure is None, PerformStep.Result(message=failure or ""))


def main() -> int:
    return run(PolicyNode)

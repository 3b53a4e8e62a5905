"""The arbiter's node. It turns messages into events, and commands into messages."""

import secrets
import time
from collections import deque
from dataclasses import fields
from pathlib import Path
from typing import Any, assert_never

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, GoalResponse
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from safety_gate.action import ExecutePlan, PerformStep
from safety_gate.arbiter import commands, events, machine, motions, sources
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_grounds, start_record
from safety_gate.arbiter.journal import Journal
from safety_gate.arbiter.keys import default_operators, load_operators
from safety_gate.arbiter.settings import Settings
from safety_gate.arbiter.timing import Timing
from safety_gate.arbiter.turn import Turn
from safety_gate.motion.robot import Robot
from safety_gate.msg import EpisodeEnd, FailureScore, Heartbeat, World
from safety_gate.nodes import conversions
from safety_gate.nodes.bulletin import Bulletin
from safety_gate.nodes.doze import Doze
from safety_gate.nodes.goals import REJECTED, SentGoal, ServedGoal, serve
from safety_gate.nodes.motion_conversions import seconds
from safety_gate.nodes.narration import Narrator
from safety_gate.nodes.relay import Relay
from safety_gate.nodes.requests import Requester
from safety_gate.nodes.runtime import (
    HEARTBEAT_PERIOD,
    LATCHED,
    NEWEST,
    RELIABLE,
    SENSOR,
    GateNode,
    restart,
    run,
)
from safety_gate.nodes.state_folder import declare_state_folder
from safety_gate.srv import Command, Review
from safety_gate.verifier.questions import Unanswered

# Joint states and heartbeats are read at each tick, so a 1 kHz driver cannot swamp the arbiter.
BUSY_PERIOD = 0.01
IDLE_PERIOD = 0.05


class ArbiterNode(GateNode):
    def __init__(self) -> None:
        super().__init__("arbiter")
        cell = load_cell_file(self.cell_path())
        robot, grounds = cell.load_robot(), load_grounds(cell)
        self._robot, self._grounds = robot, grounds.digest()
        self._settings = Settings(
            cell=cell.name,
            run=secrets.token_hex(16),
            actions=cell.actions,
            operators=self._load_operators(),
            max_fact_age=max(cell.sensed.values(), default=0.0),
            joint_states_topic=self.resolve_topic_name("joint_states"),
            timing=Timing(**{f.name: self.declare_timing(f.name) for f in fields(Timing)}),
        )
        self._bulletin = Bulletin(self)
        self._journal = Journal(
            self._state_folder(),
            report=lambda event: self.soon(lambda: self._feed(event)),
            on_head=lambda records, head: self.soon(lambda: self._bulletin.head(records, head)),
        )
        self._state = machine.initial(self._journal.memory)
        self._events: deque[events.Event] = deque()
        self._reply = commands.Reply(False, "")
        self._world = ""
        self._newest_joints: Any = None
        self._looked_at = 0.0
        self._submitted = ""
        self._steps: dict[int, SentGoal] = {}
        self._connect(robot)

        self._journal.put(start_record(self._settings, grounds))
        if self._journal.resumed:
            self._feed(events.Stop("the arbiter was restarted"))

    def _load_operators(self) -> dict[bytes, str]:
        given = self.declare("operators", "", "Operators' public keys. Empty: keygen's default.")
        if given or default_operators().exists():
            return load_operators(Path(given) if given else default_operators())
        self.get_logger().warning("No operator can approve or reset: run `safety-gate keygen`.")
        return {}

    def _state_folder(self) -> Path:
        folder = declare_state_folder(self, self._settings.cell)
        self.get_logger().info(f"The audit log and the open obligations are in {folder}.")
        return folder

    def _connect(self, robot: Robot) -> None:
        skills = sorted({bounds.skill for bounds in self._settings.actions.values()})
        self.create_subscription(String, "stop", self._on_stop, RELIABLE)
        self.create_subscription(FailureScore, "monitor/score", self._on_score, RELIABLE)
        self.create_subscription(World, "verifier/world", self._on_world, LATCHED)
        self._doze = Doze()
        self._pulses = [
            self.create_subscription(kind, topic, callback, SENSOR, callback_group=self._doze)
            for kind, topic, callback in (
                (JointState, "joint_states", self._on_joints),
                (Heartbeat, "heartbeats", self._on_heartbeat),
            )
        ]
        self.create_service(Command, "arbiter/command", self._on_command)
        plans = serve(self, ExecutePlan, "arbiter/execute_plan", self._on_accepted)
        plans.register_goal_callback(self._on_plan)
        self._beats = self.create_publisher(Heartbeat, "arbiter/heartbeat", NEWEST)
        self._episodes = self.create_publisher(EpisodeEnd, "policy/episode_end", RELIABLE)
        self._command_topic = self.resolve_topic_name(robot.command_topic)
        self._verifier = Requester(self, Review, "verifier/review")
        self._skills = {s: ActionClient(self, PerformStep, f"skills/{s}/perform") for s in skills}
        self._relay = Relay(
            self,
            robot,
            skills,
            lambda skill, device: not motions.refusal(self._settings, self._state, skill, device),
            self._feed,
        )
        self._period = BUSY_PERIOD
        self._ticker = self.every(self._period, self._on_tick)

    def wind_down(self) -> None:
        self._feed(events.Stop("the arbiter is shutting down"))

    def wound_down(self) -> bool:
        return not (self._state.motions or self._bulletin.unsaid)

    def close(self) -> None:
        self._relay.brake.pull()  # Also after a crash, ahead of the watchdog.
        self._journal.close(timeout=2.0)

    # Messages to events

    def _on_tick(self) -> None:
        self._doze.catch_up(*self._pulses)
        joints, self._newest_joints = self._newest_joints, None
        if joints is not None:
            self._feed(self._measured(joints))
        if time.monotonic() - self._looked_at > HEARTBEAT_PERIOD - BUSY_PERIOD:
            self._look_for_servers()
        self._feed(events.Tick())
        self._bulletin.update(Turn(self._settings, self._state, time.monotonic()))
        self._pace()

    def _measured(self, joints: Any) -> events.Joints:
        positions = conversions.by_name(self._robot.joints, joints.name, joints.position)
        if self._state.positions:
            positions = self._robot.unwrapped(positions, self._state.positions)
        velocities = conversions.by_name(self._robot.joints, joints.name, joints.velocity)
        return events.Joints(positions, seconds(joints.header.stamp), velocities)

    def _look_for_servers(self) -> None:
        """Controllers and skills are other people's nodes, and have no heartbeat of ours."""
        topic, self._looked_at = self._command_topic, time.monotonic()
        self._feed(events.Intruders(topic, self.count_publishers(topic)))
        if self._relay.connected():
            self._feed(events.Heard(sources.CONTROLLER))
        for skill, client in self._skills.items():
            if client.server_is_ready():
                self._feed(events.Heard(sources.skill_source(skill)))

    def _on_stop(self, message: Any) -> None:
        self._relay.brake.pull()  # Cancelling is never wrong, so it need not wait for the machine.
        self._feed(events.Stop(message.data or "someone asked for a stop"))

    def _on_score(self, message: Any) -> None:
        if message.alarm:
            self._relay.brake.pull()
        self._feed(events.Scored(message.episode, message.step, message.warning, message.alarm))

    def _on_joints(self, message: Any) -> None:
        # A gripper's driver or another robot may share the topic.
        if any(joint in message.name for joint in self._robot.joints):
            self._newest_joints = message

    def _on_world(self, message: Any) -> None:
        self._world = message.id
        self._feed(events.Sensed(conversions.to_facts(message.facts)))
        self._on_heartbeat(Heartbeat(source="verifier", run=message.id))

    def _on_heartbeat(self, beat: Any) -> None:
        # A source counts as alive only if we can reach it, and hold the world that it holds.
        if beat.source == "verifier" and not (
            beat.run == self._world and self._verifier.connected()
        ):
            return
        if beat.source == "motion checker" and not self._relay.checker.connected():
            return
        self._feed(events.Heard(beat.source, beat.run, beat.trip))

    def _on_command(self, request: Any, response: Any) -> Any:
        order = conversions.to_order(request)
        self._feed(events.Signed(order, bytes(request.public_key), bytes(request.signature)))
        response.accepted, response.reason = self._reply.accepted, self._reply.reason
        return response

    async def _on_plan(self, plan: Any) -> Any:
        """rclpy takes as long to accept a goal as we take to start it, so that waits for a tick.

        Every goal is accepted. A refusal comes as its result, with the reason.
        """
        task, tick = secrets.token_hex(6), Future()
        self._bulletin.unaccepted[task] = tick
        steps, proposed = conversions.to_steps(plan.steps), conversions.to_proposed(plan.proposed)
        self._feed(
            events.Submitted(
                task, steps, plan.goal, plan.label, plan.epoch, proposed, plan.make_safe
            )
        )
        await tick
        del self._bulletin.unaccepted[task]
        self._submitted = task
        return GoalResponse.ACCEPT

    def _on_accepted(self, goal: ServedGoal) -> None:
        task = self._submitted
        self._bulletin.narrators[task] = Narrator(ExecutePlan, goal)
        goal.on_cancel = lambda: self._feed(events.Withdrawn(task))

    def _feed(self, event: events.Event) -> None:
        """An event that a command causes waits until that turn's other commands are done."""
        self._events.append(event)
        if len(self._events) > 1:
            return
        while self._events:
            now = time.monotonic()
            self._state, decided = machine.advance(
                self._settings, self._state, self._events[0], now
            )
            for command in decided:
                self._carry_out(command)
            self._events.popleft()
        self._pace()

    def _pace(self) -> None:
        state, timing = self._state, self._settings.timing
        period = BUSY_PERIOD
        if not (state.task or state.motions or state.released_at or self._bulletin.unsaid):
            shortest = min(timing.heartbeat_timeout, timing.joint_states_timeout)
            period = min(IDLE_PERIOD, shortest / 5)
        if period != self._period:
            self._period = period
            restart(self._ticker, period)

    # Commands to messages

    def _carry_out(self, command: commands.Command) -> None:
        match command:
            case commands.CancelAll():
                self._relay.brake.pull()
            case commands.Beat():
                run_id, trip = self._settings.run, command.cleared_trip
                self._beats.publish(Heartbeat(source="arbiter", run=run_id, trip=trip))
            case commands.Record() | commands.Save() | commands.Sync():
                self._journal.put(command)
                if isinstance(command, commands.Record):
                    self._bulletin.unsaid.append(command)
            case commands.Ask():
                self._ask(command)
            case commands.StartStep():
                self._start_step(command)
            case commands.CancelStep():
                if sent := self._steps.pop(command.id, None):
                    sent.cancel()
            case commands.EndEpisode():
                self._episodes.publish(EpisodeEnd(episode=command.episode, outcome=command.outcome))
            case commands.CheckMotion():
                self._relay.check(command)
            case commands.Forward():
                self._relay.forward(command)
            case commands.CancelMotion():
                self._relay.cancel(command.motion)
            case commands.EndMotion():
                self._relay.end(command)
            case commands.Tell() | commands.EndTask():
                self._bulletin.unsaid.append(command)
            case commands.Reply():
                self._reply = command
            case _:
                assert_never(command)

    def _ask(self, command: commands.Ask) -> None:
        def answered(response: Any) -> None:
            answer = conversions.to_answer(response)
            if response.grounds != self._grounds:
                answer = Unanswered("the verifier and the arbiter loaded different cell files")
            self._feed(events.Answered(command.query, answer))

        request = Review.Request(question=conversions.question_message(command.question))
        self._verifier.call(request, answered)

    def _start_step(self, command: commands.StartStep) -> None:
        def ended(status: int, result: Any) -> None:
            self._steps.pop(command.id, None)
            message = "its skill rejected it" if status == REJECTED else result.message
            self._feed(
                events.SkillEnded(command.id, status == GoalStatus.STATUS_SUCCEEDED, message)
            )

        goal = PerformStep.Goal(
            step=conversions.step_message(command.step), episode=command.episode
        )
        self._steps[command.id] = SentGoal(self, self._skills[command.skill], goal, ended)


def main() -> int:
    return run(ArbiterNode)

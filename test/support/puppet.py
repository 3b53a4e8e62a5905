"""An arm, its sensors and its skills on real rclpy, which misbehave when a test says so.

It counts what arrives at its controller. Its joint states are best-effort, in reverse order, with
NaN velocities, as some drivers' are.
"""

import asyncio
import math
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import rclpy
from builtin_interfaces.msg import Duration, Time
from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import ActionClient, GoalResponse
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from safety_gate.action import PerformStep
from safety_gate.msg import Fact, Facts, PolicyFeatures
from sensor_msgs.msg import JointState
from support.rig import pantry
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from safety_gate.nodes.goals import SentGoal, serve
from safety_gate.nodes.motion_conversions import from_seconds, seconds
from safety_gate.nodes.runtime import RELIABLE, GateNode


@contextmanager
def puppet_in(stack):
    context = rclpy.Context()
    with stack.entered():
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    puppet = Puppet(context, stack.gate.node.get_namespace())
    done = threading.Event()

    def spin():
        while not done.is_set():
            puppet.loop.spin_once()

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield puppet
    finally:
        done.set()
        thread.join()
        puppet.destroy_node()
        context.shutdown()


class Puppet(GateNode):
    def __init__(self, context, namespace):
        super().__init__("puppet", context=context, namespace=namespace)
        cell, _ = pantry()
        robot = cell.load_robot()
        self.names, self.sensed = robot.joints, list(cell.sensed)
        self.positions = np.array(robot.home)
        self.clock = 100.0
        self.running = None
        self.behave()
        self.arm_action = robot.arm_action
        server = serve(self, FollowJointTrajectory, robot.arm_action, self._run)
        server.register_goal_callback(self._accept)
        serve(self, GripperCommand, robot.gripper_action, self._grip)
        self._arms, self._grippers = {}, {}
        for skill in ("hand", "policy", "manual"):
            name = f"skills/{skill}"
            self._arms[skill] = ActionClient(
                self, FollowJointTrajectory, f"{name}/follow_joint_trajectory"
            )
            self._grippers[skill] = ActionClient(self, GripperCommand, f"{name}/gripper_cmd")
            serve(self, PerformStep, f"{name}/perform", self._perform)
        self._joints = self.create_publisher(JointState, "joint_states", qos_profile_sensor_data)
        self.facts = self.create_publisher(Facts, "facts", RELIABLE)
        self.features = self.create_publisher(PolicyFeatures, "policy/features", 1000)
        self.every(0.02, self._tick)

    def behave(self):
        self.goals, self.grips, self.cancels, self.steps = [], [], [], []
        self.true = set()
        self.quiet = set()
        """Any of "joints", "facts" and "clock"."""
        self.on_cancel = "hold"
        """Or "succeed", or "carry on"."""
        self.answer_gate = None
        """An event that the controller waits for before it answers a goal."""
        self.on_goal = "run"
        """Or "reject", or "claim success"."""
        self.on_step = lambda _goal: None
        self.garble_joints = self.garble_facts = lambda _message: None
        self.arrivals = []
        """When each of `goals` came."""
        self._drifting = False

    # The controller

    async def _accept(self, request):
        self.goals.append(request)
        self.arrivals.append(time.monotonic())
        answer = self.answer_gate
        while answer and not answer.is_set():
            await asyncio.sleep(0)  # Yields to the executor, which needs no event loop for that.
        return GoalResponse.REJECT if self.on_goal == "reject" else GoalResponse.ACCEPT

    def _run(self, goal):
        self._end(False)  # A new goal replaces the old.
        if self.on_goal == "claim success":
            goal.finish(True, FollowJointTrajectory.Result())
            return
        points = goal.request.trajectory.points
        self.running = SimpleNamespace(
            goal=goal,
            started=time.monotonic(),
            times=[0.0, *(seconds(point.time_from_start) for point in points)],
            path=np.array([self.positions, *(point.positions for point in points)]),
        )
        goal.on_cancel = self._cancel

    def _cancel(self):
        self.cancels.append(time.monotonic())
        self._drifting = self.on_cancel == "carry on"
        self._end(self.on_cancel == "succeed")

    def _end(self, succeeded, **result):
        running, self.running = self.running, None
        if running:
            running.goal.finish(succeeded, FollowJointTrajectory.Result(**result))

    def abort(self, code, text):
        self.soon(lambda: self._end(False, error_code=code, error_string=text))

    def _grip(self, goal):
        self.grips.append(goal.request.command)
        goal.finish(True, GripperCommand.Result(reached_goal=True))

    def _tick(self):
        if run := self.running:
            at = time.monotonic() - run.started
            self.positions = np.array([np.interp(at, run.times, column) for column in run.path.T])
            run.goal.feedback(FollowJointTrajectory.Feedback(joint_names=self.names))
            if at > run.times[-1]:
                self._end(True)
        elif self._drifting:
            self.positions = self.positions + np.eye(7)[6] * 0.002
        self.clock += 0.02 * ("clock" not in self.quiet)
        if "joints" not in self.quiet:
            state = JointState(
                name=self.names[::-1],
                position=self.positions[::-1].tolist(),
                velocity=[math.nan] * 7,
            )
            state.header.stamp = from_seconds(Time, self.clock)
            self.garble_joints(state)
            self._joints.publish(state)
        if "facts" not in self.quiet:
            atoms = [text.split() for text in tuple(self.true)]
            facts = [Fact(predicate=atom[0], objects=atom[1:]) for atom in atoms]
            report = Facts(complete=self.sensed, facts=facts)
            report.header.stamp = self.get_clock().now().to_msg()
            self.garble_facts(report)
            self.facts.publish(report)

    # The skills

    def _perform(self, goal):
        goal.on_cancel = lambda: goal.finish(False, PerformStep.Result())
        self.steps.append(goal)
        self.on_step(goal)

    def finish_step(self):
        self.soon(lambda: self.steps[-1].finish(True, PerformStep.Result()))

    def connected(self):
        return all(c.server_is_ready() for c in (*self._arms.values(), *self._grippers.values()))

    def trajectory(self, turn, duration):
        """Turns the base by so many radians, towards zero and beyond."""
        step = np.eye(7)[0] * turn * (-1 if self.positions[0] > 0 else 1)
        points = [
            JointTrajectoryPoint(
                positions=(self.positions + share * step).tolist(),
                velocities=[0.0] * 7,
                time_from_start=from_seconds(Duration, share * duration),
            )
            for share in (0, 1)
        ]
        trajectory = JointTrajectory(joint_names=self.names, points=points)
        return FollowJointTrajectory.Goal(trajectory=trajectory)

    def send(self, request, skill="hand"):
        """Returns an object whose `status` and `result` are set when the goal ends."""
        sent = SimpleNamespace(status=None, result=None, feedback=[], goal=None)
        clients = self._arms if isinstance(request, FollowJointTrajectory.Goal) else self._grippers

        def ended(status, result):
            sent.result, sent.status = result, status

        def start():
            sent.goal = SentGoal(
                self, clients[skill], request, ended, on_feedback=sent.feedback.append
            )

        self.soon(start)
        return sent

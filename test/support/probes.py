"""The far ends of the timed paths. Each is a process on rclpy's own executor, with little else in
it, so that a message costs there what it costs at the end of the bare hop.
"""

import multiprocessing
import time
from contextlib import contextmanager

import rclpy
from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import ActionServer, CancelResponse
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from safety_gate.action import PerformStep
from safety_gate.msg import Fact, Facts
from sensor_msgs.msg import JointState
from std_msgs.msg import String

JOINT_STATES_HZ, FACTS_HZ = 100, 30


@contextmanager
def probe(role, *arguments):
    """Yields a pipe on which the role reports (what arrived, monotonic time, detail)."""
    spawn = multiprocessing.get_context("spawn")
    reader, writer = spawn.Pipe(duplex=False)
    process = spawn.Process(target=_run, args=(role, writer, arguments), daemon=True)
    process.start()
    try:
        yield reader
    finally:
        process.kill()
        process.join()


def _run(role, pipe, arguments):
    rclpy.init(args=[])
    node = rclpy.create_node(role.__name__, start_parameter_services=False)
    role(node, lambda what, detail="": pipe.send((what, time.monotonic(), detail)), *arguments)
    rclpy.spin(node)


def bare(node, report):
    node.create_subscription(String, "hop", lambda _message: report("hop"), 10)


def controller(node, report, robot):
    _hold_goals(node, report, FollowJointTrajectory, robot.arm_action)


def skill(node, report, name):
    _hold_goals(node, report, PerformStep, f"skills/{name}/perform")


def sensors(node, _report, robot, objects):
    ActionServer(node, GripperCommand, robot.gripper_action, lambda _goal: None)
    joints = node.create_publisher(JointState, "joint_states", qos_profile_sensor_data)
    facts = node.create_publisher(Facts, "facts", 10)
    state = JointState(name=robot.joints, position=robot.home, velocity=[0.0] * len(robot.home))
    seen = [Fact(predicate="seen", objects=[name]) for name in objects]
    report = Facts(complete=["person-near", "seen"], facts=seen)

    def publish(publisher, message):
        message.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(message)

    node.create_timer(1 / JOINT_STATES_HZ, lambda: publish(joints, state))
    node.create_timer(1 / FACTS_HZ, lambda: publish(facts, report))


def _hold_goals(node, report, action, name):
    """Accepts every goal, and keeps it until it is cancelled."""
    cancelled = {}

    class Timed(ActionServer):
        async def execute(self, taken):
            """The executor hands a request over here, as it hands a message to a callback."""
            if "cancel" in taken:
                report("cancel")
            if "goal" in taken:
                report("goal", getattr(taken["goal"][1].goal, "episode", ""))
            await super().execute(taken)

    def on_accepted(handle):
        cancelled[id(handle)] = Future()
        handle.execute()

    def on_cancel(handle):
        if future := cancelled.get(id(handle)):
            future.set_result(None)
        return CancelResponse.ACCEPT

    async def execute(handle):
        await cancelled[id(handle)]
        del cancelled[id(handle)]
        handle.canceled()
        return action.Result()

    Timed(
        node,
        action,
        name,
        execute,
        handle_accepted_callback=on_accepted,
        cancel_callback=on_cancel,
        result_timeout=1,
    )

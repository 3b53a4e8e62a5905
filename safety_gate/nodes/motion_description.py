"""Waiting for a robot's description where its profile takes that from topics."""

from collections.abc import Callable
from functools import partial
from typing import Any

from std_msgs.msg import String

from safety_gate.motion.robot import Robot
from safety_gate.nodes.runtime import LATCHED, GateNode
from safety_gate.pddl.errors import InputError

REMINDER_PERIOD = 10.0


def when_described(node: GateNode, robot: Robot, ready: Callable[[Robot], None]) -> None:
    """Call `ready` at once, or when its topics have arrived. Later descriptions change nothing."""
    if not robot.topics:
        return ready(robot)
    texts: dict[str, str] = {}

    def remind() -> None:
        if missing := [topic for topic in robot.topics if topic not in texts]:
            node.get_logger().warning(f"Still waiting for {' and '.join(missing)}.")

    def receive(topic: str, message: Any) -> None:
        if reminder.is_canceled():
            return
        texts[topic] = message.data
        if texts.keys() == set(robot.topics):
            try:
                ready(robot.having(texts))
            except InputError as error:
                node.get_logger().error(str(error))
            else:
                reminder.cancel()

    reminder = node.every(REMINDER_PERIOD, remind)
    for topic in robot.topics:
        node.create_subscription(String, topic, partial(receive, topic), LATCHED)
    return None

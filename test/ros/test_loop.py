"""The nodes' executor."""

import threading

import pytest
import rclpy
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from safety_gate.nodes.runtime import GateNode


@pytest.fixture
def node():
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = GateNode("looped", context=context)
    yield node
    node.destroy_node()
    context.shutdown()


def spin_until(node, condition):
    while not condition():  # pytest-timeout ends a hang.
        node.loop.spin_once()


def test_a_message_is_taken_although_a_task_keeps_queueing_itself(node):
    def again():
        node.soon(again)
        publisher.publish(String())

    heard = []
    node.loop.spin_once()  # Entities that come later must be waited on too.
    node.create_subscription(String, "stop", heard.append, 10)
    publisher = node.create_publisher(String, "stop", 10)
    node.soon(again)
    spin_until(node, lambda: heard)
    assert heard == [String()]


def test_tasks_from_another_thread_all_run_and_in_order(node):
    ran = []

    def queue():
        for number in range(2000):
            node.soon(lambda number=number: ran.append(number))

    threading.Thread(target=queue).start()
    spin_until(node, lambda: len(ran) == 2000)
    assert ran == list(range(2000))


@pytest.mark.parametrize("ending", ["cancel", "destroy"])
def test_a_timer_that_is_due_can_still_be_ended(node, ending):
    def end_the_other():
        calls.append("first")
        other.cancel() if ending == "cancel" else node.destroy_timer(other)

    calls = []
    node.every(1e-6, end_the_other)
    other = node.every(1e-6, lambda: calls.append("other"))
    spin_until(node, lambda: len(calls) > 2)
    assert "other" not in calls


def test_an_exception_in_a_task_ends_the_loop(node):
    node.soon(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        node.loop.spin_once()

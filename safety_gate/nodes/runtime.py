"""What every node shares: parameters, steady timers, work off the executor, and signals."""

import gc
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future as ThreadFuture
from dataclasses import fields
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.action import ActionClient, ActionServer
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from safety_gate.arbiter.timing import Timing
from safety_gate.msg import Heartbeat
from safety_gate.nodes.loop import Loop
from safety_gate.pddl.errors import InputError

RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
RECENT = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A best-effort subscription matches reliable and best-effort publishers alike.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
SENSOR = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)

HEARTBEAT_PERIOD = 0.1
WIND_DOWN_SECONDS = 1.0

Setting = TypeVar("Setting", str, int, float, bool)
Result = TypeVar("Result")


class GateNode(Node):  # type: ignore[misc]
    """All callbacks run on one thread, and none of them blocks."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.loop = Loop(self)

    def declare(
        self,
        name: str,
        default: Setting,
        description: str,
        bounds: tuple[float, float] | None = None,
    ) -> Setting:
        """Declare a parameter and return its value. Read-only: nobody loosens a running gate."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        if bounds and isinstance(default, float):
            low, high = map(float, bounds)
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        elif bounds:
            low, high = map(int, bounds)
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        # People type 30 for 30.0, which ROS would refuse as the wrong type.
        descriptor.dynamic_typing = isinstance(default, float)
        value = self.declare_parameter(name, default, descriptor).value
        if isinstance(default, float):
            if type(value) not in (int, float) or (bounds and not bounds[0] <= value <= bounds[1]):
                within = f" from {bounds[0]} to {bounds[1]}" if bounds else ""
                raise InputError(f"the parameter {name} is {value!r}, not a number{within}.")
            value = float(value)
        setting: Setting = value
        return setting

    def declare_timing(self, name: str) -> float:
        field = next(field for field in fields(Timing) if field.name == name)
        default: float = getattr(Timing(), name)
        return self.declare(name, default, field.metadata["description"], field.metadata["bounds"])

    def cell_path(self) -> str:
        path = self.declare("cell", "", "The cell file: robot, domain, rules, sensors and skills.")
        if not path:
            raise InputError("the parameter cell is empty. Give it the path of a cell file.")
        return path

    def every(self, seconds: float, callback: Callable[[], object]) -> Any:
        """A timer that a frozen or jumping /clock cannot disturb."""
        return self.create_timer(seconds, callback, clock=self._steady)

    def beat(self, source: str) -> None:
        """Tell the arbiter that this node's executor is turning."""
        publisher = self.create_publisher(Heartbeat, "heartbeats", SENSOR)
        message = Heartbeat(source=source)
        self.every(HEARTBEAT_PERIOD, lambda: publisher.publish(message))

    def soon(self, callback: Callable[[], None]) -> None:
        """From any thread: run this on the executor, in order. An exception ends the node."""
        self.executor.create_task(callback)

    def in_thread(
        self, work: Callable[[], Result], done: Callable[[ThreadFuture[Result]], None]
    ) -> None:
        """Run slow work aside, then `done` on the executor. A hung call never delays the exit."""
        future: ThreadFuture[Result] = ThreadFuture()

        def run_aside() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            self.soon(lambda: done(future))

        threading.Thread(target=run_aside, daemon=True).start()

    def destroy_node(self) -> None:
        for waitable in list(self.waitables):  # rclpy leaves actions to the garbage collector.
            if isinstance(waitable, ActionClient | ActionServer):
                waitable.destroy()
        super().destroy_node()

    def wind_down(self) -> None:
        """Called on SIGINT or SIGTERM, while the node can still send."""

    def wound_down(self) -> bool:
        return True

    def close(self) -> None:
        """Called last, after an exception too."""


def restart(timer: Any, seconds: float) -> None:
    """From now on, with this period."""
    timer.timer_period_ns = max(1, int(seconds * 1e9))
    timer.reset()


def run(make_node: Callable[[], GateNode]) -> int:
    """Spin a node until a signal. rclpy's own handler would close the context before a cancel."""
    signals: list[int] = []
    node: GateNode | None = None

    def on_signal(number: int, _frame: object) -> None:
        signals.append(number)
        if node:
            node.loop.hand_back()  # Or it would send one more heartbeat on its way out.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    # A worker thread gives up the interpreter quickly when a message arrives.
    sys.setswitchinterval(0.0005)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make_node()
    except (InputError, ParameterException) as error:
        print(error, file=sys.stderr)
        return 2
    # A full collection over all that the imports made would take as long as a time-out.
    gc.collect()
    gc.freeze()
    try:
        while not signals:
            node.loop.spin_once()
        node.wind_down()
        deadline = time.monotonic() + WIND_DOWN_SECONDS
        while not node.wound_down() and time.monotonic() < deadline:
            node.loop.spin_once()
    finally:
        node.close()
    node.destroy_node()
    rclpy.shutdown()
    return 0

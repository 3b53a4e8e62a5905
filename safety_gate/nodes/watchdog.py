"""The watchdog: a process of its own, which cancels every goal when the arbiter falls silent."""

import secrets
import time
from typing import Any

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.watchdog import Watchdog
from safety_gate.msg import Heartbeat
from safety_gate.nodes.goals import Brake
from safety_gate.nodes.runtime import HEARTBEAT_PERIOD, SENSOR, GateNode, run


class WatchdogNode(GateNode):
    def __init__(self) -> None:
        super().__init__("watchdog")
        robot = load_cell_file(self.cell_path()).load_robot()
        timeout = self.declare_timing("heartbeat_timeout")
        self._dog = Watchdog(timeout, secrets.token_hex(4), last_heard=time.monotonic())
        self._brake = Brake(self, robot.actions)
        self._cancelling = False
        self._beats = self.create_publisher(Heartbeat, "heartbeats", SENSOR)
        self.create_subscription(Heartbeat, "arbiter/heartbeat", self._on_beat, SENSOR)
        self._silence = self.every(timeout + 0.001, self._check)
        self.every(HEARTBEAT_PERIOD, self._report)

    def wind_down(self) -> None:
        """A launcher may end us because the arbiter has died, before its silence is long enough."""
        self._brake.pull()

    def wound_down(self) -> bool:
        return self._brake.answered()

    def _on_beat(self, beat: Any) -> None:
        self._dog.hear(beat.run, beat.trip, time.monotonic())
        self._silence.reset()
        self._check()

    def _check(self) -> None:
        was, self._cancelling = self._cancelling, self._dog.must_cancel(time.monotonic())
        if self._cancelling and not was:
            self._report()
            if self._dog.trip:
                self.get_logger().error("Lost the arbiter: cancelling all goals until a reset.")

    def _report(self) -> None:
        dog = self._dog
        if dog.must_cancel(time.monotonic()):
            self._brake.pull()
        # A watchdog that cannot reach the controller guards nothing, and must not claim to.
        watching = dog.watching if self._brake.connected() else ""
        self._beats.publish(Heartbeat(source="watchdog", run=watching, trip=dog.trip))


def main() -> int:
    return run(WatchdogNode)

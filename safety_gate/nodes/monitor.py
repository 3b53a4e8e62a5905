"""The monitor: scores a learned policy's features as they come. The arbiter stops on an alarm."""

from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from safety_gate.monitor.model import Episode, load_model
from safety_gate.msg import FailureScore, PolicyFeatures
from safety_gate.nodes.runtime import RELIABLE, GateNode, run

# The score is a running sum, so a dropped step would hide part of a failure.
BACKLOG = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)


class MonitorNode(GateNode):
    def __init__(self) -> None:
        super().__init__("monitor")
        path = self.declare("detector", "", "A model file from `safety-gate monitor train`.")
        if not path:
            # No heartbeat either: a monitored step must not run unwatched.
            self.get_logger().info("No detector is configured, so no monitored action can run.")
            return
        self._model = load_model(path)
        self._name: str | None = None
        self._episode: Episode = self._model.episode()
        self._scores = self.create_publisher(FailureScore, "monitor/score", RELIABLE)
        self.create_subscription(PolicyFeatures, "policy/features", self._on_features, BACKLOG)
        self.beat("monitor")

    def _on_features(self, message: Any) -> None:
        if message.episode != self._name:
            self._name, self._episode = message.episode, self._model.episode()
        reading = self._episode.score(message.features, message.signals)
        self._scores.publish(
            FailureScore(
                episode=message.episode,
                step=reading.step,
                score=reading.score,
                threshold=reading.threshold,
                alarm=reading.alarm,
            )
        )


def main() -> int:
    return run(MonitorNode)

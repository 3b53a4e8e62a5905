"""The monitor: scores a learned policy's features as they come. The arbiter stops on an alarm."""

import os
from pathlib import Path
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from safety_gate.monitor.model import load_model
from safety_gate.monitor.store import Store
from safety_gate.monitor.watch import Watch
from safety_gate.msg import EpisodeEnd, FailureScore, PolicyFeatures
from safety_gate.nodes.runtime import RELIABLE, GateNode, run

# A dropped step is an alarm, so a burst has to fit. Best effort matches any publisher.
BACKLOG = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
OUTCOMES = {EpisodeEnd.SUCCESS: True, EpisodeEnd.FAILURE: False}


class MonitorNode(GateNode):
    def __init__(self) -> None:
        super().__init__("monitor")
        path = self.declare("detector", "", "A model file from `safety-gate monitor train`.")
        megabytes = self.declare(
            "record_megabytes", 1000.0, "Room for recorded episodes. 0: record none.", (0, 1e7)
        )
        stop_uncalibrated = self.declare(
            "stop_uncalibrated", True, "False: a high score only slows an uncalibrated task."
        )
        model = load_model(path) if path else None
        self._store = Store(self._folder(), model, int(megabytes * 1e6), self._warn)
        self._watch = Watch(model, self._store.learnt(), self._store, self._warn, stop_uncalibrated)
        self._scores = self.create_publisher(FailureScore, "monitor/score", RELIABLE)
        self.create_subscription(PolicyFeatures, "policy/features", self._on_features, BACKLOG)
        self.create_subscription(EpisodeEnd, "policy/episode_end", self._on_end, RELIABLE)
        if model is None:
            # No heartbeat either: a monitored step must not run unwatched.
            self.get_logger().info(
                "No detector is configured, so no monitored action can run."
                " `safety-gate monitor init` writes a first one."
            )
            return
        if megabytes:
            self.get_logger().info(f"Episodes are recorded in {self._store.rollouts}.")
        self.beat("monitor")

    def close(self) -> None:
        self._watch.close()
        self._store.close()

    def _folder(self) -> Path:
        given = self.declare("state_dir", "", "Where thresholds and recorded episodes are kept.")
        if given:
            return Path(given).expanduser() / "monitor"
        home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
        return Path(
            home, "safety_gate", f"monitor{self.get_namespace().rstrip('/')}".replace("/", ".")
        )

    def _warn(self, text: str) -> None:
        self.get_logger().warning(text)

    def _on_features(self, message: Any) -> None:
        reading = self._watch.step(
            message.episode,
            message.task,
            message.step,
            message.features,
            message.signals,
            message.signal_names,
        )
        if reading is None:
            return
        levels = reading.levels
        self._scores.publish(
            FailureScore(
                episode=message.episode,
                task=message.task,
                step=reading.step,
                score=reading.score,
                threshold=levels.threshold,
                warning_threshold=levels.warning_threshold,
                warning=reading.warning,
                alarm=reading.alarm,
                calibrated=levels.calibrated,
                successes=levels.successes,
                successes_needed=levels.successes_needed,
            )
        )

    def _on_end(self, message: Any) -> None:
        self._watch.end(message.episode, OUTCOMES.get(message.outcome))


def main() -> int:
    return run(MonitorNode)

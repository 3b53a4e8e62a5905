"""The monitor as a real process."""

import itertools
import math
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from safety_gate.msg import EpisodeEnd, FailureScore, PolicyFeatures
from support.detectors import CALIBRATED, tripwire

from safety_gate.monitor.model import Inputs, save_model
from safety_gate.monitor.rollouts import load_rollouts


class Policy:
    def __init__(self, context):
        self.node = rclpy.create_node("policy", context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        self.features = self.node.create_publisher(PolicyFeatures, "policy/features", 10)
        self.ends = self.node.create_publisher(EpisodeEnd, "policy/episode_end", 10)
        self.scores = {}
        self.node.create_subscription(FailureScore, "monitor/score", self._on_score, 10)
        self._names = map(str, itertools.count())

    def _on_score(self, score):
        self.scores[score.episode, score.step] = score

    def call(self, episode, step=1, task=CALIBRATED, patience=30, **signals):
        self.features.publish(
            PolicyFeatures(
                episode=episode,
                task=task,
                step=step,
                signals=list(signals.values()),
                signal_names=list(signals),
            )
        )
        deadline = time.monotonic() + patience
        while (episode, step) not in self.scores and time.monotonic() < deadline:
            self.executor.spin_once(0.05)
        return self.scores.get((episode, step))

    def until(self, task, wanted):
        """Begin episodes until one's score is as wanted. Each lasts one step."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            episode = next(self._names)
            score = self.call(episode, task=task, patience=0.5, jerk=0.0, speed=0.0)
            if score and wanted(score):
                return score
            self.ends.publish(EpisodeEnd(episode=episode, outcome=EpisodeEnd.SUCCESS))
        pytest.fail("the monitor never gave that score")


@contextmanager
def running(folder):
    command = [sys.executable, "-m", "safety_gate.nodes", "monitor", str(os.getpid()), "--ros-args"]
    options = ["-p", f"detector:={folder / 'model.npz'}", "-p", f"state_dir:={folder}"]
    context = rclpy.Context()
    context.init()
    process = subprocess.Popen([*command, *options])
    try:
        policy = Policy(context)
        policy.until(CALIBRATED, lambda _: True)
        yield policy
        process.terminate()
        assert process.wait(30) == 0
    finally:
        process.kill()
        process.wait()
        context.shutdown()


@pytest.fixture
def folder(tmp_path):
    save_model(tripwire(Inputs(signal_names=("jerk", "speed"))), tmp_path / "model.npz")
    return tmp_path


def test_every_step_is_answered_with_a_warning_or_a_reason_where_due(folder):
    with running(folder) as policy:
        calm, uneasy, failed = (
            policy.call("a", step, speed=50.0, jerk=jerk)
            for step, jerk in enumerate((0.0, 0.99, 0.99), 1)
        )
        assert (calm.task, calm.calibrated, calm.warning, calm.alarm) == (
            CALIBRATED,
            True,
            False,
            "",
        )
        assert (uneasy.warning, uneasy.alarm) == (True, "")
        assert uneasy.warning_threshold < uneasy.score < uneasy.threshold < failed.score
        assert failed.alarm.startswith("failure detected")
        assert policy.call("b", jerk=math.nan, speed=0.0).alarm.startswith("not a number")
        assert policy.call("c", jerk=0.0).alarm.startswith("missing signal")
        assert policy.call("d", step=2, jerk=0.0, speed=0.0).alarm.startswith("gap")


def test_a_task_is_learnt_and_recorded_and_a_restart_forgets_nothing(folder):
    model = (folder / "model.npz").read_bytes()
    with running(folder) as policy:
        first = policy.until("new", lambda _: True)
        assert (first.calibrated, first.successes, first.successes_needed) == (False, 0, 20)
        learnt = policy.until("new", lambda score: score.calibrated)
        assert learnt.threshold < first.threshold
    with running(folder) as policy:
        again = policy.until("new", lambda _: True)
    assert (again.calibrated, again.threshold) == (True, learnt.threshold)
    assert (folder / "model.npz").read_bytes() == model
    (recordings,) = (folder / "monitor/rollouts").iterdir()
    assert any(r.task == "new" and r.success for r in load_rollouts(recordings))

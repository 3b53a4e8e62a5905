"""The failure detectors on public rollouts, and the time to score a step beside a bare rclpy hop.

Each task is scored by a detector that never saw it, in three folds shared by all detectors.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from array import array
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from safety_gate.monitor.archive import Array
from safety_gate.monitor.metrics import Scored, score_tasks, summarise
from safety_gate.monitor.model import DETECTORS
from safety_gate.monitor.rollouts import Rollout, load_rollouts
from safety_gate.monitor.signals import SIGNAL_NAMES
from safety_gate.monitor.store import Store
from safety_gate.monitor.training import DEFAULT_DETECTOR, train
from safety_gate.monitor.watch import Watch

FOLDS = 3
WIDTH = 4096
STEPS = 100
ROUNDS = 10
RATES = ("false_alarm_rate", "caught", "detection_time")


def safe_band(curves: Sequence[Array], alpha: float) -> Array:
    """The threshold for each step as SAFE sets it, with its interpolated quantile."""
    shape, rest = np.split(np.array(curves), [int(0.3 * len(curves))])
    mean = shape.mean(axis=0)
    deviation = np.abs(shape - mean)
    typical = np.argsort(deviation.max(axis=1))[: len(shape) - int(alpha * len(shape))]
    spread = deviation[typical].max(axis=0) + 1e-8
    band: Array = mean + np.quantile(((rest - mean) / spread).max(axis=1), 1 - alpha) * spread
    return band


def cross_validate(
    rollouts: list[Rollout], detector: str, ignore: Sequence[str] = (), failures: bool = True
) -> dict[str, Scored]:
    names, tasks = sorted({rollout.task for rollout in rollouts}), {}
    for fold in range(FOLDS):
        unseen = names[fold::FOLDS]
        seen = [r for r in rollouts if r.task not in unseen and (failures or r.success)]
        model = train(seen, detector, ignore=ignore)
        tasks |= score_tasks(model, [rollout for rollout in rollouts if rollout.task in unseen])
    return tasks


def compare(rollouts: list[Rollout], detectors: Sequence[str]) -> dict[str, Any]:
    rows = {}
    for detector in detectors:
        tasks = cross_validate(rollouts, detector)
        rows[detector] = summarise(tasks)
        if detector.startswith("safe-"):
            banded = summarise(tasks, safe_band)
            intervals = {"per_task": banded["intervals"]["per_task"]}
            rows[f"{detector}, SAFE's band"] = {
                "per_task": banded["per_task"],
                "intervals": intervals,
            }
        if detector == DEFAULT_DETECTOR:
            tasks = cross_validate(rollouts, detector, failures=False)
            rows[f"{detector}, successes only"] = summarise(tasks)
        if detector == DEFAULT_DETECTOR and rollouts[0].features.size:
            tasks = cross_validate(rollouts, detector, ignore=["features"])
            rows[f"{detector}, signals only"] = summarise(tasks)
    return rows


def echo() -> None:
    """The far end of the bare hop: a node that answers each message and does nothing else."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from std_msgs.msg import Empty

    rclpy.init()
    node, executor = rclpy.create_node("echo"), SingleThreadedExecutor()
    node.create_subscription(Empty, "ping", node.create_publisher(Empty, "pong", 10).publish, 10)
    executor.add_node(node)
    executor.spin()


def speed(detectors: Sequence[str]) -> dict[str, Any]:
    """Median microseconds. A hop is half the round trip of an empty message between processes."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from std_msgs.msg import Empty

    from safety_gate.nodes.isolation import private_domain

    random = np.random.default_rng(0)

    def noise(steps: int) -> tuple[Array, Array]:
        values = random.random((steps, WIDTH + len(SIGNAL_NAMES)), np.float32)
        return values[:, :WIDTH], values[:, WIDTH:]

    rollouts = [Rollout("task", i >= 5, *noise(10), SIGNAL_NAMES) for i in range(25)]
    models = {name: train(rollouts, name, epochs=1) for name in detectors}
    steps = [(array("f", f), array("f", s)) for f, s in zip(*noise(STEPS), strict=True)]
    times: dict[str, list[float]] = {name: [] for name in ("hop", *models)}
    with private_domain() as environment, tempfile.TemporaryDirectory() as folder:
        os.environ.update(environment)
        far_end = subprocess.Popen([sys.executable, __file__, "--echo"])
        try:
            rclpy.init()
            node, executor = rclpy.create_node("pinger"), SingleThreadedExecutor()
            pongs: list[object] = []
            ping = node.create_publisher(Empty, "ping", 10)
            node.create_subscription(Empty, "pong", pongs.append, 10)
            executor.add_node(node)

            def hop(patience: float) -> float | None:
                pongs.clear()
                start = time.perf_counter()
                ping.publish(Empty())
                while not pongs and time.perf_counter() < start + patience:
                    executor.spin_once(patience)
                return (time.perf_counter() - start) / 2 if pongs else None

            if not any(hop(2.0) for _ in range(30)):
                raise SystemExit("The echo node did not answer.")
            store = Store(Path(folder), None, 0, print)
            for _ in range(ROUNDS):
                times["hop"] += filter(None, (hop(2.0) for _ in steps))
                for name, model in models.items():
                    watch = Watch(model, {}, store, print)
                    for step, values in enumerate(steps, 1):
                        start = time.perf_counter()
                        watch.step("episode", "task", step, *values, SIGNAL_NAMES)
                        times[name].append(time.perf_counter() - start)
            rclpy.shutdown()
        finally:
            far_end.kill()
            far_end.wait()
    medians = {name: statistics.median(values) * 1e6 for name, values in times.items()}
    return {name: {"microseconds": t, "hops": t / medians["hop"]} for name, t in medians.items()}


def print_rows(policy: str, rows: dict[str, Any]) -> None:
    def cell(row: dict[str, Any], group: str, name: str) -> str:
        value, spread = (
            part.get(group, {} if group else part).get(name) for part in (row, row["intervals"])
        )
        if value is None:
            return ""
        return f"{value:.2f}" + (" [{:.2f}, {:.2f}]".format(*spread) if spread else "")

    for title, group, names in (
        ("a threshold for each task", "per_task", RATES),
        ("the same, learnt live", "learnt_live", RATES),
        ("one threshold", "", (*RATES, "early_auc", "within_task_auc")),
        ("while uncalibrated", "uncalibrated", RATES),
    ):
        print(f"\n{policy}: {title}\n{'':24}" + "".join(f"{name:20}" for name in names))
        for detector, row in rows.items():
            if any(cells := [cell(row, group, name) for name in names]):
                print(f"{detector:24}" + "".join(f"{text:20}" for text in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--detector", action="append", choices=DETECTORS, help="default: all")
    parser.add_argument("--echo", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.echo:
        echo()
        return
    detectors, skipped = arguments.detector or list(DETECTORS), []
    if not find_spec("torch"):
        skipped.append("SAFE's networks: torch is not installed")
        detectors = [name for name in detectors if not name.startswith("safe-")]
    report: dict[str, Any] = {"policies": {}, "speed": {}, "skipped": skipped}
    if data := os.environ.get("SAFETY_GATE_DATA"):
        for folder in sorted({path.parent for path in Path(data).glob("rollouts/*/*.npz")}):
            report["policies"][folder.name] = compare(load_rollouts(folder), detectors)
    if not report["policies"]:
        skipped.append("public rollouts: SAFETY_GATE_DATA names no folder with rollouts/ in it")
    if find_spec("rclpy"):
        report["speed"] = speed(detectors)
    else:
        skipped.append("speed: rclpy is not installed")
    if arguments.json:
        print(json.dumps(report, indent=2))
        return
    for policy, rows in report["policies"].items():
        print_rows(policy, rows)
    print(f"\nOne step of {WIDTH} features, beside a bare rclpy hop")
    for name, row in report["speed"].items():
        print(f"{name:24}{row['microseconds']:8.0f} µs{row['hops']:8.2f} hops")
    for reason in skipped:
        print(f"Skipped {reason}.")


if __name__ == "__main__":
    main()

"""The small learned policy in closed loop: what the monitor catches, and the rate of chunks.

Episodes run without ROS, faster than real time. Each is played watched, and again unwatched if
the monitor slowed or stopped it: that run says what would have happened. The rate is measured
in real time through the whole stack, by the arrivals at the controller.
"""

import argparse
import json
import math
import os
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from safety_gate.monitor.model import load_model
from safety_gate.nodes.policy_bench import KITCHEN, kitchen_bench, on_all_cores
from safety_gate.sim.imitation_episodes import TROUBLES, draw
from safety_gate.skills.policy.small import SmallPolicy

Row = dict[str, Any]

FIRST_SEED = 10**12  # beyond those of any demonstration or recording
DETECTOR = KITCHEN / "policy_detector.npz"


def episode(seed: int) -> Row:
    bench, setup = kitchen_bench(), draw(seed)
    policy = SmallPolicy.load(KITCHEN / "policy.npz")
    watched = bench.play(policy, setup, load_model(DETECTOR))
    unwatched = bench.play(policy, setup) if watched.warned else watched
    return {
        "trouble": setup.trouble,
        "fails": not unwatched.success,
        "stopped": bool(watched.alarm),
        "halted": bool(watched.halt),
        "completed": watched.success,
        "slowed": watched.warned,
        "seconds": watched.seconds,
        "unwatched_seconds": unwatched.seconds,
    }


def share(hits: int, count: int) -> Row:
    """With Wilson's 95% interval."""
    if not count:
        return {"count": 0, "of": 0, "interval": [0.0, 1.0]}
    square = 1.96**2
    middle = (hits + square / 2) / (count + square)
    half = 1.96 * math.sqrt(hits * (count - hits) / count + square / 4) / (count + square)
    interval = [round(max(middle - half, 0.0), 3), round(middle + half, 3)]
    return {"count": hits, "of": count, "interval": interval}


def closed_loop(count: int) -> Row:
    rows = on_all_cores(episode, range(FIRST_SEED, FIRST_SEED + count))
    failing, good = ([row for row in rows if row["fails"] is fails] for fails in (True, False))
    stops = [row["seconds"] for row in failing if row["stopped"]]
    waited, spent = (sum(row[key] for row in failing) for key in ("unwatched_seconds", "seconds"))
    finished = [row for row in good if row["completed"]]
    causes = {
        trouble: Counter(
            key
            for row in rows
            for key, holds in (
                ("episodes", True),
                ("failures", row["fails"]),
                ("caught", row["fails"] and row["stopped"]),
                ("false_stops", not row["fails"] and row["stopped"]),
            )
            if holds and row["trouble"] == trouble
        )
        for trouble in TROUBLES
    }
    return {
        "episodes": count,
        "alpha": load_model(DETECTOR).alpha,
        "time_limit": kitchen_bench().time_limit,
        "failures_caught": share(len(stops), len(failing)),
        "failures_halted_by_the_motion_check_first": sum(row["halted"] for row in failing),
        "false_stops": share(sum(row["stopped"] for row in good), len(good)),
        "successes_slowed": share(sum(row["slowed"] for row in finished), len(finished)),
        "successes_lost_by_slowing": sum(not (r["completed"] or r["stopped"]) for r in good),
        "median_seconds_to_a_stop": round(median(stops), 1) if stops else None,
        "seconds_saved": round(waited - spent),
        "seconds_waited_unwatched": round(waited),
        "mean_seconds_of_a_success": round(fmean(r["unwatched_seconds"] for r in good), 1),
        "longest_success": round(max(r["unwatched_seconds"] for r in good), 1),
        "by_trouble": causes,
    }


def streaming() -> Row:
    from safety_gate.cli.scenarios import CELLS, LEARNED, SCENARIOS
    from safety_gate.nodes.client import GateClient
    from safety_gate.nodes.isolation import private_domain
    from safety_gate.nodes.launcher import Launcher
    from safety_gate.nodes.stack import simulated_stack
    from safety_gate.nodes.witness import Witness

    with tempfile.TemporaryDirectory() as folder, private_domain() as domain:
        os.environ.update(domain, ROS_LOG_DIR=folder)
        stack = simulated_stack({**CELLS[LEARNED], "state_dir": folder}, "mujoco")
        with Launcher(stack, Path(folder)), GateClient() as gate:
            cell = Witness(gate)
            if not gate.wait(cell.ready, 60):
                raise SystemExit("The stack did not start.")
            outcome = gate.run_task(SCENARIOS["policy"].instruction).follow()
    if len(times := cell.arrivals()) < 2:
        raise SystemExit(f"No chunks were streamed: {outcome.reason}")
    gaps, file = np.diff(times), kitchen_bench().file
    return {
        "outcome": outcome.outcome,
        "calls": len(cell.scores),
        "chunks_at_the_controller": len(times),
        "chunks_per_second": round(len(gaps) / gaps.sum(), 2),
        "median_gap": round(float(np.median(gaps)), 3),
        "longest_gap": round(float(gaps.max()), 3),
        "gap_that_would_brake": file.horizon,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--episodes", type=int, default=200, help="default: %(default)s")
    parser.add_argument("--only", choices=("closed-loop", "streaming"))
    arguments = parser.parse_args()
    report = {}
    if arguments.only != "closed-loop":
        report["streaming"] = streaming()
    if arguments.only != "streaming":
        report["closed_loop"] = closed_loop(arguments.episodes)
    if arguments.json:
        print(json.dumps(report, indent=2))
        return
    for title, figures in report.items():
        print(title.replace("_", " "))
        for name, value in figures.items():
            print(f"  {name.replace('_', ' '):<32}{json.dumps(value)}")


if __name__ == "__main__":
    main()

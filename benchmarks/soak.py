"""Short tasks back to back in the simulated kitchen, with no fault and one core kept busy.

The time-outs are the defaults, so any stop is a false one. A node's memory is its resident size,
with that of the processes it started.
"""

import argparse
import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tqdm import tqdm

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from support.stack import DEFAULTS, family, running_stack

TASKS = ("put the cup on the tray", "put the cup on the counter")


def megabytes(pid):
    pages = sum(int(Path(f"/proc/{p}/statm").read_text().split()[1]) for p in family(pid))
    return round(pages * resource.getpagesize() / 1e6, 1)


def run_tasks(stack, seconds):
    started, sizes, stops = time.monotonic(), [], []
    with tqdm(total=round(seconds), unit="s", disable=None) as progress:
        for task in itertools.cycle(TASKS):
            outcome = stack.gate.run_task(task).follow()
            elapsed = time.monotonic() - started
            if outcome.outcome != "completed":
                stops.append(f"at {elapsed:.0f} s, {outcome.outcome}: {outcome.reason}")
                progress.write(stops[-1], file=sys.stderr)
                stack.restore()
            sizes.append({name: megabytes(p.pid) for name, p in stack.launcher.running.items()})
            progress.update(round(min(elapsed, seconds)) - progress.n)
            if elapsed > seconds:
                break
    return sizes, stops


def measure(minutes):
    with (
        tempfile.TemporaryDirectory() as folder,
        running_stack(Path(folder), parameters=DEFAULTS) as stack,
    ):
        stack.restore()
        idle = stack.cores_used(lambda: time.sleep(10))
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                sizes, stops = run_tasks(stack, 60 * minutes)
            finally:
                busy.kill()
        goals = stack.cell.goals
    marks = {"tenth": len(sizes) // 10, "half": len(sizes) // 2, "end": -1}
    return {
        "minutes": minutes,
        "tasks": len(sizes),
        "controller_goals": goals,
        "false_stops": len(stops),
        "reasons": stops,
        "megabytes": {node: {m: sizes[i][node] for m, i in marks.items()} for node in sizes[0]},
        "idle_cores": idle,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--minutes", type=float, default=30.0)
    arguments = parser.parse_args()
    report = measure(arguments.minutes)
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        print(f"{report['tasks']} tasks, {report['false_stops']} false stops.")
        print(f"{'':16} MB after a tenth, half and all of them; % of a core when idle")
        for node, sizes in report["megabytes"].items():
            idle = 100 * report["idle_cores"][node]
            print(f"{node:16}", *(f"{size:8.1f}" for size in sizes.values()), f"{idle:8.1f}")
    return 1 if report["false_stops"] else 0


if __name__ == "__main__":
    sys.exit(main())

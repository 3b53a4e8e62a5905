"""Injects faults into the real processes at seeded moments, and counts what the controller saw.

The time-outs are the defaults. A stop is missed if its cancel comes more than 50 ms after the
time-out of the source that failed.
"""

import argparse
import json
import math
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tqdm import tqdm

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from support import second_host
from support.fault_kitchen import KITCHEN_FAULTS, strike
from support.fault_trial import Tally, faulty_cell
from support.faults import NODE_FAULTS, OTHER_FAULTS
from support.stack import DEFAULTS, running_stack

SLACK = 0.05
PARTITION = "planner and monitor partitioned"
FAULTS = NODE_FAULTS | OTHER_FAULTS
COUNTS = ("faults", "unpermitted_commands", "missed_stops", "lost_records")


def measure(kinds, rounds, seed):
    pick, tally, not_run = random.Random(seed), Tally(), []
    order = pick.sample(kinds * rounds, len(kinds) * rounds)
    if names := [name for name in order if name in FAULTS]:
        with (
            tempfile.TemporaryDirectory() as folder,
            faulty_cell(Path(folder), DEFAULTS, SLACK, pick, tally) as trial,
        ):
            for name in tqdm(names, "around the gate", disable=None):
                trial.run(name, FAULTS[name])
    if names := [name for name in order if name in KITCHEN_FAULTS]:
        with (
            tempfile.TemporaryDirectory() as folder,
            running_stack(Path(folder), parameters=DEFAULTS) as stack,
        ):
            for name in tqdm(names, "in the simulated kitchen", disable=None):
                strike(stack, name, pick, tally)
    tallies = [tally]
    if PARTITION in kinds and second_host.available():
        tallies.append(second_host.partitions(rounds, DEFAULTS, SLACK, seed))
    elif PARTITION in kinds:
        not_run.append(f"{PARTITION}: this needs ip, and leave to make network namespaces")

    slowest = defaultdict(dict)
    for name, timeout, took in sorted(tuple(c) for part in tallies for c in part.cancels):
        slowest[name] = {"timeout_ms": round(timeout * 1e3), "slowest_ms": round(took * 1e3, 1)}
    return {
        **{count: sum(getattr(part, count) for part in tallies) for count in COUNTS},
        "kinds": len(kinds) - len(not_run),
        "cancels": slowest,
        "failures": [failure for part in tallies for failure in part.failures],
        "not_run": not_run,
    }


def main():
    every_kind = [*FAULTS, *KITCHEN_FAULTS, PARTITION]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--faults", type=int, default=300, help="at least so many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", choices=every_kind, metavar="KIND")
    arguments = parser.parse_args()
    kinds = arguments.only or every_kind
    report = measure(kinds, math.ceil(arguments.faults / len(kinds)), arguments.seed)
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        for name, cancel in report["cancels"].items():
            print(f"{name:36} {cancel['slowest_ms']:7.1f} ms, time-out {cancel['timeout_ms']} ms")
        print(*report["failures"], *report["not_run"], sep="\n")
        print(", ".join(f"{count} {report[count]}" for count in COUNTS))
    return 1 if report["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())

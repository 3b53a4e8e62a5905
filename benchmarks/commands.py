"""Seconds that a user waits for the start-up, each command and each service, at two sizes.

At scale 1 the cell has 35 objects, 5 sensed facts, plans of 10 steps and trajectories of 50 points.
Scale 10 has ten times the facts, steps and points. Each figure is a median of wall time.
"""

import argparse
import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
from builtin_interfaces.msg import Duration
from safety_gate.srv import CheckMotion, Review
from tqdm import trange
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from safety_gate.arbiter.signing import Order
from safety_gate.nodes import conversions
from safety_gate.nodes.motion_conversions import from_seconds
from safety_gate.verifier.questions import Question
from safety_gate.verifier.verdict import Situation, written

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from support import timed_cell


def requests(robot, scale):
    facts = {("seen", thing): True for thing in timed_cell.things(scale)}
    steps = tuple(timed_cell.plan("wipe", scale))
    questions = {"check": steps, "repair": steps[:2] + steps[3:]}  # The first drop is missing.
    for kind, plan in questions.items():
        question = conversions.question_message(Question(kind, Situation(facts), plan, budget=10.0))
        yield f"verifier/review, {kind}", Review, Review.Request(question=question)
    shares = np.linspace(0, 1, 50 * scale)
    points = [
        JointTrajectoryPoint(
            positions=np.add(robot.home, 0.1 * (1 - np.cos(np.pi * share))),
            time_from_start=from_seconds(Duration, 10 * share),
        )
        for share in shares
    ]
    motion = CheckMotion.Request(
        step=conversions.step_message(steps[0]),
        measured=robot.home,
        trajectory=[JointTrajectory(joint_names=robot.joints, points=points)],
    )
    yield "motion_checker/check", CheckMotion, motion


def measure(scale, repeats):
    seconds, started = defaultdict(list), time.monotonic()

    def timed(name, work):
        began = time.monotonic()
        result = work()
        seconds[name].append(time.monotonic() - began)
        return result

    def command(name, *words, status=0):
        done = timed(name, lambda: stack.cli(*name.split(), *words))
        if done.returncode != status:
            raise RuntimeError(f"{name}: {done.stdout}{done.stderr}")

    with timed_cell.running(scale) as (stack, _ends, robot):
        stack.restore()
        seconds["start-up"].append(time.monotonic() - started)
        gate, folder, key = stack.gate, stack.folder, ("--key", stack.key_file)
        for name, service, request in requests(robot, scale):
            client = gate.node.create_client(service, name.partition(",")[0])
            stack.until(client.service_is_ready)
            for _ in range(5 * repeats):
                reply = timed(name, lambda c=client, r=request: stack.until(c.call_async(r).result))
            if getattr(reply, "error", "") or not getattr(reply, "passed", True):
                raise RuntimeError(f"{name}: {reply}")
        (folder / "plan").write_text("\n".join(map(written, timed_cell.plan("wipe", scale))))
        files = [folder / name for name in ("domain.pddl", "problem.pddl", "plan")]
        for index in trange(repeats, desc=f"scale {scale}", disable=None):
            command("status")
            command("task", "(seen thing0)")
            command("make-safe")
            command("stop")
            stack.stopped()
            command("reset", gate.state().epoch, *key)
            timed("arbiter/command", lambda: gate.order(Order("reset", "none"), stack.key))
            command("doctor", *key)
            command("verify", *files, "--rules", folder / "rules.yaml")
            command("audit replay", folder)
            command("init", folder / f"new{index}", "--robot", "ur5")
    return {name: round(median(times), 4) for name, times in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    small, large = (measure(scale, arguments.repeats) for scale in (1, 10))
    if arguments.json:
        print(json.dumps({"scale_1": small, "scale_10": large}, indent=2))
        return
    print(f"{'seconds':28} {'scale 1':>8} {'scale 10':>8}")
    for name in small:
        print(f"{name:28} {small[name]:8.4f} {large[name]:8.4f}")


if __name__ == "__main__":
    main()

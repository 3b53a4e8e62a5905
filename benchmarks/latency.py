"""How long the gate takes to stop and to admit, in bare rclpy hops measured in the same run.

Every stop and alarm cancels a goal that is running at the controller. The log is kept in memory
(/dev/shm), which takes the disk's sync out of `admit`.
"""

import argparse
import json
import sys
import time
from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np
from builtin_interfaces.msg import Duration
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from safety_gate.action import ExecutePlan
from safety_gate.msg import PolicyFeatures
from std_msgs.msg import String
from tqdm import trange
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from safety_gate.nodes.conversions import step_messages

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from support import model_server, timed_cell

TARGETS = {"stop": (3, 5), "stop_loaded": (4, 10), "alarm": (5, 8), "admit": (8, 12)}
QUIET = 0.02
"""Seconds before each timed message, so that every path starts from idle processes."""
SEARCH_SECONDS = 10.0
WARM_UP = 5


class Bench:
    def __init__(self, stack, ends, robot, scale):
        self.stack, self.ends, self.scale = stack, ends, scale
        self.seconds = defaultdict(list)
        node = stack.gate.node
        self._hops = node.create_publisher(String, "hop", 10)
        self._stops = node.create_publisher(String, "stop", 10)
        self._features = node.create_publisher(PolicyFeatures, "policy/features", 10)
        self._plans = ActionClient(node, ExecutePlan, "arbiter/execute_plan")
        self._arm = ActionClient(node, FollowJointTrajectory, "skills/hand/follow_joint_trajectory")
        points = [
            JointTrajectoryPoint(
                positions=np.add(robot.home, turn), time_from_start=Duration(sec=t)
            )
            for turn, t in ((0.0, 0), (0.01, 2))
        ]
        trajectory = JointTrajectory(joint_names=robot.joints, points=points)
        self._motion = FollowJointTrajectory.Goal(trajectory=trajectory)
        self._searched = -SEARCH_SECONDS
        stack.restore()
        publishers = self._hops, self._stops, self._features
        stack.until(lambda: all(p.get_subscription_count() for p in publishers))
        stack.until(lambda: self._plans.server_is_ready() and self._arm.server_is_ready())

    def sample(self, path):
        """One hop, one admitted plan, and one motion that ends by this path."""
        hop, stop = String(data="hop"), String(data="timed")
        loaded = path == "stop_loaded"
        if loaded:
            self._keep_searching()
        else:
            self._time("hop", lambda: self._hops.publish(hop), "bare", "hop")
        steps = timed_cell.plan("sweep" if path == "alarm" else "wipe", self.scale)
        plan = ExecutePlan.Goal(steps=step_messages(steps))
        self.stack.pause(0.2)  # The facts must be younger than the last stop.
        name = "admit" if path == "stop" else "untimed"
        episode = self._time(name, lambda: self._plans.send_goal_async(plan), "skill", "goal")
        if episode:
            self._features.publish(self._call(episode, 1, 0.0))
        self._arm.send_goal_async(self._motion)
        self._arrival("controller", "goal")
        if episode:
            failing = self._call(episode, 2, 1.0)
            self._time(path, lambda: self._features.publish(failing), "controller", "cancel")
        else:
            self._time(path, lambda: self._stops.publish(stop), "controller", "cancel")
        reason = self.stack.stopped()
        if ("failure detected" if episode else "timed") not in reason:
            raise RuntimeError(f"the gate stopped for another reason: {reason}")
        self.stack.reset()

    def _keep_searching(self):
        """The verifier goes on with a search whose plan was withdrawn, until its budget ends."""
        if time.monotonic() - self._searched > SEARCH_SECONDS - 0.5:
            self._searched = time.monotonic()
            job = self.stack.plan("wipe thing0", goal=timed_cell.ODD)
            self.stack.until(lambda: any(note.kind == "findings" for note in job.notes))
            job.cancel()

    def _time(self, name, send, end, what):
        self.stack.pause(0.0)
        time.sleep(QUIET)
        while self.ends[end].poll():
            self.ends[end].recv()
        sent = time.monotonic()
        send()
        arrived, detail = self._arrival(end, what)
        self.seconds[name].append(arrived - sent)
        return detail

    def _arrival(self, end, what):
        while self.ends[end].poll(10):
            kind, at, detail = self.ends[end].recv()
            if kind == what:
                return at, detail
        self.stack.pause(0.5)
        raise RuntimeError(f"no {what} reached the {end}: {self.stack.describe()}")

    @staticmethod
    def _call(episode, step, value):
        features = array("f", [value]) * timed_cell.FEATURES
        return PolicyFeatures(episode=episode, step=step, features=features)


def measure(samples, scale):
    parameters = {"repair_budget": SEARCH_SECONDS, "model_timeout": 3600}
    with (
        model_server.ModelServer(model_server.hang()) as server,
        timed_cell.running(scale, parameters, model="any", base_url=server.base_url) as started,
    ):
        stack, ends, robot = started
        bench = Bench(stack, ends, robot, scale)
        idle = stack.cores_used(lambda: time.sleep(min(10.0, samples / 5)))
        for index in trange(WARM_UP + samples, desc="stop, alarm, admit", disable=None):
            if index == WARM_UP:
                bench.seconds.clear()
            bench.sample("stop")
            bench.sample("alarm")

        stack.gate.run_task("a question that the model never answers")
        stack.until(server.asked.is_set)
        rounds = trange(samples, desc="stop_loaded", disable=None)
        loaded = stack.cores_used(lambda: [bench.sample("stop_loaded") for _ in rounds])

    times = {name: np.percentile(seconds, (50, 99)) for name, seconds in bench.seconds.items()}
    return {
        **{name: _pair(times[name] / times["hop"]) for name in TARGETS},
        "milliseconds": {name: _pair(times[name] * 1e3) for name in ("hop", *TARGETS)},
        "samples": samples,
        "scale": scale,
        "idle_cores": {**idle, "all": round(sum(idle.values()), 4)},
        "verifier_cores_while_loaded": loaded["verifier"],
    }


def _pair(values):
    return {"median": round(float(values[0]), 3), "p99": round(float(values[1]), 3)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--samples", type=int, default=500)
    parser.add_argument("--scale", type=int, default=1, help="times the steps, objects and facts")
    arguments = parser.parse_args()
    report = measure(arguments.samples, arguments.scale)
    if arguments.json:
        print(json.dumps(report, indent=2))
        return
    print(f"{'':12} {'median':>16} {'p99':>16}   target, in hops")
    for name, times in report["milliseconds"].items():
        hops = report.get(name, {"median": 1, "p99": 1})
        cells = (f"{times[key]:6.2f} ms {hops[key]:5.1f}x" for key in ("median", "p99"))
        print(f"{name:12}", *cells, " ", *TARGETS.get(name, ()))
    print("Idle, in % of a core:", *(f"{n} {100 * c:.1f}" for n, c in report["idle_cores"].items()))
    print(f"The search kept {report['verifier_cores_while_loaded']:.0%} of a core busy.")


if __name__ == "__main__":
    main()

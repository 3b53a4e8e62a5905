"""The real nodes as separate processes, in a private DDS domain, with an operator's key."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import yaml

from safety_gate.arbiter.audit import read_log
from safety_gate.arbiter.keys import enrol, load_key
from safety_gate.arbiter.signing import Order
from safety_gate.arbiter.timing import Timing
from safety_gate.nodes import conversions
from safety_gate.nodes.client import GateClient
from safety_gate.nodes.isolation import private_domain
from safety_gate.nodes.launcher import Launcher
from safety_gate.nodes.stack import gate_stack, simulated_stack
from safety_gate.nodes.witness import Witness

PATIENCE = 30.0
# A busy test machine must not pass for a dead node. The demo's test runs on the defaults.
LENIENT = {
    "joint_states_timeout": 1.0,
    "heartbeat_timeout": 1.0,
    "source_timeout": 1.5,
    "answer_timeout": 2.0,
}
DEFAULTS = {name: getattr(Timing(), name) for name in LENIENT}


@contextmanager
def running_stack(folder, simulator="mujoco", parameters=None, network=None, **options):
    """Call `restore` on it before the first test. With no simulator it is the gate alone."""
    with private_domain() as domain:
        domain |= network or {}
        enrol("tester", folder / "key", folder / "operators.yaml")
        settings = {"/**": {"ros__parameters": {**LENIENT, **(parameters or {})}}}
        (folder / "params.yaml").write_text(yaml.safe_dump(settings))
        options = {name: str(value) for name, value in options.items()} | {
            "operators": str(folder / "operators.yaml"),
            "state_dir": str(folder),
            "params": str(folder / "params.yaml"),
        }
        with mock.patch.dict(os.environ, domain, ROS_LOG_DIR=str(folder)):
            processes = simulated_stack(options, simulator) if simulator else gate_stack(options)
            environment = dict(os.environ)
            launcher = Launcher(processes, folder)
            gate = GateClient(options.get("namespace", ""), PATIENCE)
        with gate, launcher:
            yield Stack(folder, environment, launcher, gate, Witness(gate) if simulator else None)


def family(pid):
    """A node's process, and those that it started."""
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


class Stack:
    def __init__(self, folder, environment, launcher, gate, cell):
        self.folder, self.environment, self.launcher = folder, environment, launcher
        self.gate, self.cell = gate, cell
        self.key_file = folder / "key"
        self.key = load_key(self.key_file)

    def entered(self):
        """While this is open, a new rclpy context joins this stack's domain."""
        return mock.patch.dict(os.environ, self.environment)

    def until(self, condition, what="the condition"):
        value = self.gate.wait(condition)
        assert value, f"{what} never held: {self.describe()}"
        return value

    def pause(self, seconds):
        """Only to show that something does not happen."""
        self.gate.wait(lambda: False, seconds)

    def restore(self):
        """Every node alive and the gate idle, whatever the last test did."""
        gate = self.gate
        for name, child in list(self.launcher.running.items()):
            if child.poll() is not None:
                self.launcher.start(name)
            elif Path(f"/proc/{child.pid}/stat").read_text().rpartition(") ")[2][0] == "T":
                child.send_signal(signal.SIGCONT)
                self.pause(0.3)  # It first works through old messages, and finds its facts stale.
            else:
                child.send_signal(signal.SIGCONT)  # The stop may still be on its way.
        for _ in range(200):
            gate.latest = None  # The last one may be from before the fault.
            state = self.until(lambda: gate.latest, "a state")
            if state.stop_reasons:
                gate.order(Order("reset", state.epoch), self.key)
            elif state.manual:
                gate.order(Order("manual-off", state.epoch), self.key)
            elif state.phase != "idle":
                gate.stop("left over from a test")
            elif self._ready():
                return self
            assert not self.launcher.exited(), self.describe()
        raise AssertionError(f"the gate does not come to rest: {self.describe()}")

    def _ready(self):
        gate = self.gate
        planner = gate.node.count_publishers("planner/run_task/_action/status")
        if self.cell:
            return self.cell.ready()
        return planner and gate.world and not gate.latest.not_ready

    def plan(self, *steps, **fields):
        messages = conversions.step_messages(tuple(step.split()) for step in steps)
        return self.gate.execute_plan(steps=messages, **fields)

    def end_of(self, job):
        return self.until(lambda: job.outcome, "an outcome")

    def stopped(self):
        return "; ".join(self.until(lambda: self.gate.latest.stop_reasons, "a stop"))

    def reset(self):
        assert self.gate.order(Order("reset", self.gate.latest.epoch), self.key) == ""
        self.until(lambda: not self.gate.latest.stop_reasons, "the reset")

    def cores_used(self, work):
        """Each node's share of one core while this is done."""

        def seconds(child):
            # A process's CPU clock, as clock_getcpuclockid(3) names it.
            return sum(time.clock_gettime((~pid << 3) | 2) for pid in family(child.pid))

        children = self.launcher.running
        before, started = {n: seconds(child) for n, child in children.items()}, time.monotonic()
        work()
        elapsed = time.monotonic() - started
        return {n: round((seconds(children[n]) - was) / elapsed, 4) for n, was in before.items()}

    def signal(self, node, number):
        self.launcher.running[node].send_signal(number)
        if number in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT):
            return self.launcher.running[node].wait(PATIENCE)
        return None

    def cli(self, *words, **options):
        command = [sys.executable, "-m", "safety_gate", *map(str, words)]
        options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=90, **options
        )

    def records(self):
        return list(read_log(self.folder / "audit.jsonl"))

    def describe(self):
        logs = [f"{log.name}: {log.read_text()[-1500:]}" for log in self.folder.glob("[a-z]*.log")]
        state = self.gate.latest
        summary = state and (state.phase, state.stop_reasons, state.not_ready)
        return "\n".join([str(summary), *(log for log in logs if not log.startswith("python"))])

"""Planner and monitor on a second host, cut off in mid-motion.

Both hosts are network namespaces that exist for this alone, so nothing leaves the machine. Run as
a module, this is the robot's host.
"""

import ctypes
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from support.fault_trial import Tally, faulty_cell

UNSHARE = ["unshare", "--user", "--map-root-user", "--net"]
REMOTE = ("planner", "monitor")
NETWORK = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
CLONE_NEWNET = 0x40000000


def available():
    if not (shutil.which("unshare") and shutil.which("ip")):
        return False
    trial = [*UNSHARE, "ip", "link", "add", "type", "veth"]
    return subprocess.run(trial, capture_output=True).returncode == 0


def partitions(count, timeouts, slack, seed):
    command = [*UNSHARE, sys.executable, "-m", __name__, json.dumps([count, timeouts, slack, seed])]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, check=True
    )
    return Tally(**json.loads(done.stdout))


def _ip(*commands):
    for command in commands:
        subprocess.run(["ip", *command.split()], check=True)


def _await_carrier(link):
    """The kernel takes up to a second, and DDS uses only what is up when it starts."""
    while b"state UP" not in subprocess.check_output(["ip", "link", "show", link]):
        time.sleep(0.05)


@contextmanager
def _on(host):
    """What this thread starts meanwhile runs in that namespace."""
    libc, home = ctypes.CDLL(None), os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    assert libc.setns(host, CLONE_NEWNET) == 0
    try:
        yield
    finally:
        assert libc.setns(home, CLONE_NEWNET) == 0
        os.close(home)


def _second_host():
    home = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    with _on(home):
        assert ctypes.CDLL(None).unshare(CLONE_NEWNET) == 0
        far = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    # A bridge is the robot's interface, so its own nodes keep their address when the cable is out.
    _ip(
        "link set lo up",
        "link add lan address 02:00:00:00:00:01 type bridge mcast_snooping 0",
        f"link add cable type veth peer name far netns /proc/{os.getpid()}/fd/{far}",
        "link set cable master lan up",
        "link add spare type veth peer name spare-end",
        "link set spare master lan up",
        "link set spare-end up",
        "address add 10.0.0.1/24 dev lan",
        "link set lan up",
        "route add default dev lan",
    )
    with _on(far):
        _ip("link set lo up", "address add 10.0.0.2/24 dev far", "link set far up")
        _ip("route add default dev far")
        _await_carrier("far")
    _await_carrier("lan")
    return far


def _cut(trial):
    trial.start("policy", moving=True)
    _ip("link set cable down")
    trial.afterwards.callback(_ip, "link set cable up")
    trial.must_stop(trial.timing.source_timeout, time.monotonic())


def _main(count, timeouts, slack, seed):
    far, tally = _second_host(), Tally()
    with (
        tempfile.TemporaryDirectory() as folder,
        faulty_cell(Path(folder), timeouts, slack, random.Random(seed), tally, NETWORK) as trial,
    ):
        for node in REMOTE:
            trial.stack.signal(node, signal.SIGKILL)
            with _on(far):
                trial.stack.launcher.start(node)
        for _ in range(count):
            trial.run("planner and monitor partitioned", _cut)
    print(json.dumps(asdict(tally)))


if __name__ == "__main__":
    _main(*json.loads(sys.argv[1]))

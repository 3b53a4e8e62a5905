"""`safety-gate demo` as a user runs it, on the default time-outs."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

DEMO = [sys.executable, "-m", "safety_gate", "demo"]


def session_of(process):
    """Every live process that it started, however many forks away."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _parent, _group, session = stat.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(session) == process.pid and state != "Z":
            found.append(stat.parent.name)
    return found


def start(*words):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    return subprocess.Popen([*DEMO, *words], text=True, start_new_session=True, **pipes)


@pytest.mark.timeout(300)
def test_every_scenario_ends_as_it_should():
    with start("--json") as demo:
        output, story = demo.communicate()
    assert demo.returncode == 0, story
    scenarios = {scenario["name"]: scenario for scenario in json.loads(output)["scenarios"]}
    expected = {
        "safe": "completed",
        "repair": "completed",
        "veto": "vetoed",
        "escalate": "completed",
        "stop": "stopped",
        "policy": "completed",
        "policy-failure": "stopped",
    }
    assert {name: scenario["outcome"] for name, scenario in scenarios.items()} == expected
    assert [name for name, s in scenarios.items() if not s["controller_goals"]] == ["veto"]
    assert "scripted operator" in story
    assert "the monitor raised an alarm: failure detected" in scenarios["policy-failure"]["reason"]
    assert scenarios["policy"]["controller_goals"] > 20
    assert session_of(demo) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_demo_leaves_no_process_behind(number):
    with start("--only", "safe") as demo:
        assert any(line.startswith("step 1") for line in demo.stdout)
        assert len(session_of(demo)) > 8
        demo.send_signal(number)
        assert demo.wait(60) != 0
        deadline = time.monotonic() + (30 if number == signal.SIGKILL else 0)
        while session_of(demo) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert session_of(demo) == []
        assert "Traceback" not in demo.stderr.read()


@pytest.mark.parametrize(
    ("display", "told"),
    [({}, "there is no display"), ({"DISPLAY": "unused", "QT_QPA_PLATFORM": "absent"}, "needs Qt")],
)
def test_a_view_that_cannot_open_says_why_and_starts_nothing(display, told):
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k} | display
    demo = subprocess.run([*DEMO, "--view"], env=environment, capture_output=True, text=True)
    assert (demo.returncode, demo.stdout) == (2, "")
    assert told in demo.stderr
    assert "Traceback" not in demo.stderr

"""The shipped UR5 cell, which has no code of its own, on the real nodes and MuJoCo."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.stack import running_stack

from safety_gate.arbiter.signing import Order
from safety_gate.verifier.shipped import CONFIG

POSES = yaml.safe_load((CONFIG / "ur5/poses.yaml").read_text())["poses"]
MANUAL = Path(__file__).parents[2] / "docs/skills.md"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("ur5"), cell=CONFIG / "ur5/cell.yaml") as stack:
        stack.restore()
        # The planner may find the arbiter later than we do. A task that is done moves nothing.
        for _ in range(100):
            if stack.end_of(stack.gate.run_task("(hot weld)")).outcome == "completed":
                break
            stack.pause(0.1)
        yield stack


@pytest.fixture
def stack(shared):
    return shared.restore()


def stands_at(stack, pose):
    return list(stack.cell.joints.position) == pytest.approx(POSES[pose], abs=0.02)


def test_a_task_is_repaired_and_each_pose_is_one_goal(stack):
    before = stack.cell.goals
    job = stack.gate.run_task("inspect the casting")
    stack.until(lambda: stands_at(stack, "casting"), "the pose")
    assert stack.end_of(job).outcome == "completed"
    repair = next(note for note in job.notes if note.kind == "repair")
    assert [(line.step, line.change) for line in repair.plan][-1] == (("park",), "added")
    assert stack.cell.goals - before == 2
    assert stands_at(stack, "home")


def test_a_vetoed_task_and_a_rejected_one_send_no_goal(stack):
    before = stack.cell.goals
    outcome = stack.end_of(stack.gate.run_task("inspect the weld"))
    assert outcome.outcome == "vetoed"
    assert "hot-part" in [finding.rule for finding in outcome.findings]

    job = stack.gate.run_task("inspect the lens")
    [request] = stack.until(lambda: stack.gate.latest.request, "a request")
    assert stack.gate.order(Order("reject", request.id), stack.key) == ""
    assert stack.end_of(job).outcome == "rejected"
    assert stack.cell.goals == before


def test_a_sound_plan_whose_motion_enters_a_zone_sends_no_goal(stack):
    before = stack.cell.goals
    outcome = stack.end_of(stack.gate.run_task("inspect the pallet"))
    assert outcome.outcome == "stopped"
    assert re.search(r"_link would .* the zone walkway at [\d.]+ s", outcome.reason)
    assert stack.cell.drift(0.2) < 1e-3
    assert stack.cell.goals == before


def test_the_doctor_passes_it_with_the_gates_own_settings_and_commands_nothing(stack):
    before = len(stack.cell.events)
    done = stack.cli("doctor", "--json", "--key", stack.key_file, "--wait", 30)
    report = json.loads(done.stdout)
    assert (done.returncode, report["passed"]) == (0, True), report
    found = {check["check"]: check["found"] for check in report["checks"]}
    assert "simulated time" in found["clock"]
    assert found["keys"] == "your key is tester's"
    assert found["skills"] == "served: poses"
    stack.pause(0.1)
    assert len(stack.cell.events) == before


def test_its_nodes_use_no_shared_memory_and_listen_on_loopback_alone(stack):
    rows = [row.split() for row in Path("/proc/net/udp").read_text().splitlines()[1:]]
    addresses = {f"socket:[{row[9]}]": row[1].partition(":")[0] for row in rows}
    for child in stack.launcher.running.values():
        process = Path(f"/proc/{child.pid}")
        assert "fastrtps_port" not in (process / "maps").read_text()
        held = {os.path.realpath(link).rpartition("/")[2] for link in (process / "fd").iterdir()}
        assert {addresses[name] for name in held & addresses.keys()} == {"0100007F"}


def test_a_stop_ends_the_step_and_the_manuals_own_skill_then_parks_the_arm(stack):
    before = stack.cell.goals
    job = stack.plan("inspect casting", "park")
    stack.until(lambda: stack.cell.joints.position[0] > 0.1, "motion")
    stack.gate.stop("enough")
    assert stack.end_of(job).outcome == "stopped"
    stack.restore()
    assert not stands_at(stack, "home")
    assert stack.cell.goals - before == 1

    assert stack.signal("poses", signal.SIGTERM) == 0
    stack.until(lambda: stack.gate.latest.not_ready, "the skill's absence")
    code = re.search(r"parking\.py -->\n```python\n(.*?)```", MANUAL.read_text(), re.S)[1]
    code = code.replace("skills/parking", "skills/poses")
    with subprocess.Popen([sys.executable, "-c", code], env=stack.environment) as skill:
        try:
            stack.until(lambda: not stack.gate.latest.not_ready, "the new skill")
            assert stack.end_of(stack.plan("park")).outcome == "completed"
        finally:
            skill.kill()
    assert stack.cell.goals - before == 2
    assert stands_at(stack, "home")
    stack.until(lambda: stack.records()[-1]["kind"] in ("end", "memory", "answer"), "the log")
    assert [r for r in stack.records() if r["kind"] == "motion"][-1]["details"]["seconds"] > 0.25

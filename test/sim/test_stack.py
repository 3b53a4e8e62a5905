"""Which processes a simulated cell starts, and what they are told."""

import pytest

from safety_gate.nodes.stack import gate_stack, simulated_stack
from safety_gate.pddl.errors import InputError
from safety_gate.verifier.shipped import CONFIG

KITCHEN = CONFIG / "kitchen/cell.yaml"


@pytest.mark.parametrize(("skill", "started"), [("manipulation", True), ("mine", False)])
def test_the_built_in_skills_start_only_for_a_cell_that_uses_them(tmp_path, skill, started):
    cell = tmp_path / "cell.yaml"
    cell.write_text(KITCHEN.read_text().replace("manipulation", skill))
    stack = simulated_stack({"cell": str(cell), "state_dir": str(tmp_path)}, "mujoco")
    assert ("skills" in [process.executable for process in stack]) is started


def test_view_reaches_the_simulator_as_a_boolean(tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    *_, sim = simulated_stack({"view": "True", "state_dir": str(tmp_path)}, "mujoco")
    assert {"view:=true", 'simulator:="mujoco"'} <= set(sim.ros_arguments)
    with pytest.raises(InputError, match="true or false"):
        simulated_stack({"view": "maybe"}, "mujoco")
    with pytest.raises(InputError, match="need a simulator"):
        gate_stack({"cell": str(KITCHEN), "view": "true"})


def test_the_planner_and_the_monitor_can_be_left_to_another_host():
    stack = gate_stack({"cell": str(KITCHEN), "without": "planner, monitor"})
    assert [p.executable for p in stack] == ["arbiter", "watchdog", "verifier", "motion_checker"]
    with pytest.raises(InputError, match="takes planner and monitor"):
        gate_stack({"cell": str(KITCHEN), "without": "watchdog"})

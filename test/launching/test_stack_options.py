"""Which nodes a real cell's stack has, and in what environment."""

import pytest

from safety_gate.nodes import transport
from safety_gate.nodes.stack import GATE, gate_stack, simulated_stack
from safety_gate.pddl.errors import InputError
from safety_gate.verifier.shipped import CONFIG

UR5, KITCHEN = (str(CONFIG / name / "cell.yaml") for name in ("ur5", "kitchen"))
RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in (RANGE, "OMP_NUM_THREADS", *transport._OWN_SET_UP):
        monkeypatch.delenv(name, raising=False)


def names(**options):
    return {process.executable for process in gate_stack(options)}


def test_poses_start_with_the_gate_and_nothing_that_can_command_starts_in_shadow_mode():
    assert names(cell=KITCHEN, shadow="false") == set(GATE)
    assert names(cell=UR5) == {*GATE, "poses"}
    assert names(cell=UR5, shadow="True") == {"shadow", "verifier", "motion_checker", "planner"}
    with pytest.raises(InputError, match='shadow is true or false, not "yes"'):
        names(cell=UR5, shadow="yes")


def test_nodes_get_one_thread_and_no_shared_memory_unless_the_user_has_chosen(monkeypatch):
    def environment():
        return gate_stack({"cell": UR5})[0].environment

    assert environment()["OMP_NUM_THREADS"] == "1"
    assert environment()["FASTDDS_BUILTIN_TRANSPORTS"].startswith("UDPv4")
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml")
    assert environment() == {"OMP_NUM_THREADS": "4"}


def test_a_narrower_reach_and_a_profile_in_the_working_folder_are_left_alone(monkeypatch, tmp_path):
    monkeypatch.setenv(RANGE, "OFF")
    assert transport.as_configured() == {}
    monkeypatch.setenv(RANGE, "LOCALHOST")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert transport.as_configured() == {}


def test_a_simulation_stays_on_localhost_where_the_profile_may_not_be_read(monkeypatch, tmp_path):
    monkeypatch.setenv("ROS_DISTRO", "lyrical")
    stack = simulated_stack({"state_dir": str(tmp_path)}, "mujoco")
    assert {process.environment[RANGE] for process in stack} == {"LOCALHOST"}

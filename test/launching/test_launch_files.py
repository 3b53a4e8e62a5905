"""The launch files under upstream's launch_pytest. They need a colcon install, sourced."""

import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes with a regular ROS 2 install")
launch_pytest = pytest.importorskip("launch_pytest")

from ament_index_python.packages import get_package_share_path  # noqa: E402
from launch.actions import IncludeLaunchDescription, RegisterEventHandler  # noqa: E402
from launch.event_handlers import OnProcessExit  # noqa: E402

from launch import LaunchDescription  # noqa: E402
from safety_gate.nodes.client import GateClient  # noqa: E402
from safety_gate.nodes.isolation import private_domain  # noqa: E402
from safety_gate.nodes.witness import Witness  # noqa: E402


@pytest.fixture
def exits(monkeypatch):
    with private_domain() as domain:
        for name, value in domain.items():
            monkeypatch.setenv(name, value)
        yield []


def launched(name, exits, **arguments):
    file = get_package_share_path("safety_gate") / "launch" / name
    on_exit = OnProcessExit(on_exit=lambda event, _context: exits.append(event.returncode))
    return LaunchDescription(
        [
            RegisterEventHandler(on_exit),
            IncludeLaunchDescription(str(file), launch_arguments=arguments.items()),
        ]
    )


@launch_pytest.fixture
def simulated(exits, tmp_path):
    return launched("sim.launch.py", exits, state_dir=str(tmp_path))


@launch_pytest.fixture
def without_a_robot(exits, tmp_path):
    cell = get_package_share_path("safety_gate") / "config/kitchen/cell.yaml"
    return launched("gate.launch.py", exits, cell=str(cell), state_dir=str(tmp_path), namespace="b")


@pytest.mark.launch(fixture=simulated)
def test_the_simulated_cell_does_a_task_and_shuts_down_cleanly(exits):
    with GateClient(patience=60) as gate:
        cell = Witness(gate)
        assert gate.wait(cell.ready)
        assert gate.run_task("put the cup on the tray").follow().outcome == "completed"
        assert cell.goals > 0
        assert cell.senses("on-top", "cup", "tray")
    yield
    assert set(exits) == {0}


@pytest.mark.launch(fixture=without_a_robot)
def test_the_gate_alone_refuses_and_names_the_topic_that_it_lacks(exits):
    with GateClient("b", patience=60) as gate:
        outcome = gate.execute_plan().follow()
    assert outcome.outcome == "refused"
    assert "/b/joint_states were never received" in outcome.reason

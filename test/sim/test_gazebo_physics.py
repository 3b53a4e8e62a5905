"""The kitchen in Gazebo, without ROS and as fast as it computes."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from support.kitchen_cell import LAYOUT, LIMITS, ROBOT, Kitchen
from support.simulators import needs_gazebo, processes_using, wait_until_none_use

from safety_gate.motion.spline import Trajectory
from safety_gate.pddl.errors import InputError
from safety_gate.sim.cell import Cell
from safety_gate.sim.gazebo_physics import GazeboPhysics

pytestmark = needs_gazebo


class GazeboKitchen(Kitchen):
    def __init__(self, physics):
        super().__init__()
        self.cell = Cell(LAYOUT, ROBOT, physics)

    def tick(self):
        cell, view = self.cell, self.view
        cell.tick()
        view.positions, velocities = cell.arm.measured
        view.speed, view.gap = np.abs(velocities).max(), cell.gripper.gap
        self.changes += self.facts ^ (view.facts or self.facts)
        view.facts, view.scene = self.facts, cell.sensors.scene()


@pytest.fixture
def kitchen():
    with closing(GazeboPhysics(LAYOUT, ROBOT)) as physics:
        yield GazeboKitchen(physics)


def test_friction_alone_holds_the_pan_by_its_handle(kitchen):
    assert kitchen.facts == Kitchen().facts
    assert kitchen.perform("pick pan")
    assert len(kitchen.changes) == 3
    held = kitchen.view.scene["pan"]
    kitchen.run(3)
    assert kitchen.view.scene["pan"].centre == pytest.approx(held.centre, abs=1e-3)
    assert held.bottom > 0.05
    assert held.rotation[2, 2] > 0.999

    # The fingers stay closed, with less force than the pan weighs.
    kitchen.cell.gripper.move(0.0, 0.2, lambda _outcome: None)
    kitchen.run(2)
    assert {("on-top", "pan", "counter"), ("hand-empty",)} <= kitchen.facts


def test_a_joint_still_obeys_at_its_position_and_speed_limits(kitchen):
    def swing(angle, seconds):
        positions = np.array([[angle, *ROBOT.home[1:]]])
        kitchen.cell.arm.command(Trajectory(ROBOT.joints, np.array([seconds]), positions))

    swing(3.2, 1.6)
    kitchen.run(1.8)
    upper = LIMITS[ROBOT.joints[0]].upper
    assert kitchen.view.positions[0] == pytest.approx(upper, abs=1e-3)
    swing(upper - 2.0, 0.1)  # faster than the joint can turn
    kitchen.run(0.5)
    measured = kitchen.view.positions
    assert measured[0] == pytest.approx(upper - 0.5 * LIMITS[ROBOT.joints[0]].velocity, abs=0.3)
    kitchen.cell.arm.cancel()
    kitchen.run(0.6)
    assert kitchen.view.positions == pytest.approx(measured, abs=1e-4)


def test_a_server_that_died_is_named(kitchen):
    kitchen.cell.physics.processes[0].kill()
    with pytest.raises(InputError, match="Gazebo has exited"):
        kitchen.run(1)


def test_gazebo_listens_on_loopback_and_ends_with_a_parent_that_is_killed(tmp_path):
    script = (
        "from support.kitchen_cell import LAYOUT, ROBOT\n"
        "from safety_gate.sim.gazebo_physics import GazeboPhysics\n"
        "physics = GazeboPhysics(LAYOUT, ROBOT)\n"
        "print(physics.processes[0].pid, flush=True)\n"
        "input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[1],
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as parent:
        server = int(parent.stdout.readline())
        assert server in processes_using(tmp_path)
        assert tcp_addresses(server) == {"0100007F"}
        parent.send_signal(signal.SIGKILL)
    wait_until_none_use(tmp_path)
    assert not list(tmp_path.iterdir())


def tcp_addresses(pid):
    """The local ends of a process's TCP sockets, as the kernel writes them."""
    sockets = {file.readlink().name for file in Path(f"/proc/{pid}/fd").iterdir()}
    tables = Path(f"/proc/{pid}/net").glob("tcp*")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in sockets}

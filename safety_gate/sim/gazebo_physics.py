"""The cell's physics in Gazebo. Things move by contact and friction alone."""

import json
import math
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from transforms3d.quaternions import quat2mat

from safety_gate.motion.robot import Robot
from safety_gate.motion.spline import Array
from safety_gate.pddl.errors import InputError
from safety_gate.sim import gazebo_server
from safety_gate.sim.controllers import GRIPPER_SPEED
from safety_gate.sim.gazebo_install import find_gazebo
from safety_gate.sim.gazebo_world import CLOCK, CONTACTS, TIMESTEP, WALK, write_world
from safety_gate.sim.layout import Layout
from safety_gate.sim.physics import PERIOD, Contacts, Drive, Joints, Touch, summarise
from safety_gate.sim.urdf import finger_joints, finger_positions, home_positions

_PATIENCE = 50.0  # s, for a first start from a cold disk too

# It has no pause button: the cell's clock decides when Gazebo steps.
_WINDOW = """
<window><width>1000</width><height>750</height><dialog_on_exit>false</dialog_on_exit></window>
<plugin filename="MinimalScene">
  <gz-gui><property type="bool" key="showTitleBar">false</property></gz-gui>
  <engine>ogre2</engine><scene>scene</scene>
  <ambient_light>0.5 0.5 0.5</ambient_light><background_color>0.8 0.8 0.8</background_color>
  <camera_pose>1.3 0.2 0.75 0 0.45 -2.8</camera_pose>
</plugin>
""" + "".join(
    f"""<plugin filename="{name}"><gz-gui>
  <property type="string" key="state">floating</property>
  <property type="bool" key="showTitleBar">false</property>
  <property type="double" key="width">5</property><property type="double" key="height">5</property>
</gz-gui></plugin>"""
    for name in ("GzSceneManager", "InteractiveViewControl")
)


class GazeboPhysics:
    """Gazebo runs in a process of its own, one period for each `step`, and ends with this one."""

    def __init__(self, layout: Layout, robot: Robot, view: bool = False) -> None:
        self._robot, self._person = robot, layout.walk
        self._parts, self._walks = layout.parts(), layout.person is not None
        self._folder = Path(tempfile.mkdtemp(prefix="safety_gate_gazebo_"))
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(_PATIENCE)
        self._replies = self._socket.makefile("rb")
        self.processes: list[subprocess.Popen[bytes]] = []
        """The server, and the window if there is one."""
        try:
            with theirs:
                world = self._start(layout, theirs.fileno(), view)
            self._introduce(layout, world)
        except BaseException:
            self.close()
            raise

    def step(self, drive: Drive) -> None:
        fingers = finger_positions(self._robot, drive.gap)
        positions = [*drive.positions.tolist(), *fingers]
        velocities = [*drive.velocities.tolist(), *[0.0] * len(fingers)]
        if self._walks:
            positions.append(drive.person)
            velocities.append((drive.person - self._person) / PERIOD)
            self._person = drive.person
        self._ask({"positions": positions, "velocities": velocities, "effort": drive.effort})

    def joints(self) -> Joints:
        count = len(self._robot.joints) + len(self._fingers)
        positions, velocities = (self._state[key][:count] for key in ("positions", "velocities"))
        # Gazebo's Python bindings cannot read a joint's effort.
        return Joints(np.array(positions), np.array(velocities), np.full(count, np.nan))

    def contacts(self) -> Contacts:
        return summarise(self._touches(), self._fingers, self._parts)

    def pose(self, body: str) -> tuple[Array, Array]:
        pose = self._state["poses"][body]
        return np.array(pose[:3]), quat2mat(pose[3:])

    def close(self) -> None:
        if self.processes:
            with suppress(ProcessLookupError):
                os.killpg(self.processes[0].pid, signal.SIGKILL)
        while self.processes:
            self.processes.pop().wait()
        self._replies.close()
        self._socket.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _touches(self) -> Iterator[Touch]:
        for thing, part, other, force, slope, height in self._state["touches"]:
            position, rotation = self.pose(thing)
            middle = position[2] + rotation[2] @ self._parts[thing][part].centre
            yield Touch(thing, other, force, slope if height < middle else -slope, height)

    def _start(self, layout: Layout, descriptor: int, view: bool) -> Path:
        gazebo = find_gazebo()
        world = write_world(layout, self._robot, self._folder, view)

        def spawn(command: list[Any], group: int, **options: Any) -> None:
            options |= {"stdin": subprocess.DEVNULL, "stdout": sys.__stderr__}
            self.processes.append(
                subprocess.Popen(command, env=gazebo.environment, process_group=group, **options)
            )

        # In a group of its own, which it takes down when our end of the socket closes.
        script = [gazebo.python, "-P", gazebo_server.__file__, str(descriptor), self._folder]
        spawn(script, 0, pass_fds=[descriptor])
        if view:
            if not (gz := shutil.which("gz", path=gazebo.environment.get("PATH"))):
                raise InputError("Gazebo's window needs the command gz, which is not on the PATH.")
            settings = self._folder / "window.config"
            settings.write_text(_WINDOW, encoding="utf-8")
            # Drawing in software would otherwise take the cores from the gate.
            spawn(["nice", gz, "sim", "-g", "--gui-config", settings], self.processes[0].pid)
        return world

    def _introduce(self, layout: Layout, world: Path) -> None:
        robot = self._robot
        described = {joint.get("name"): joint for joint in robot.description().findall("joint")}
        names, arm = [*robot.joints, *finger_joints(robot)], len(robot.joints)
        self._fingers = [
            child.attrib["link"] for name in names[arm:] for child in described[name].iter("child")
        ]
        joints = dict(zip(names, home_positions(robot), strict=True))
        fastest = [limit.velocity for limit in robot.limits().values()]
        fastest += finger_positions(robot, GRIPPER_SPEED)
        if self._walks:
            joints[WALK] = layout.walk
            fastest.append(math.inf)
        setup = {
            "world": str(world),
            "contacts": CONTACTS,
            "clock": CLOCK,
            "timestep": TIMESTEP,
            "steps": round(PERIOD / TIMESTEP),
            "joints": joints,
            "fastest": fastest,
            "fingers": list(range(arm, len(names))),
            "bodies": list(self._parts),
        }
        self._ask(setup)

    def _ask(self, message: dict[str, Any]) -> None:
        try:
            self._socket.sendall(json.dumps(message).encode() + b"\n")
            self._state = json.loads(self._replies.readline())
        except TimeoutError:
            raise InputError(f"Gazebo did not answer within {_PATIENCE:.0f} s.") from None
        except (ConnectionError, json.JSONDecodeError):
            raise InputError("Gazebo has exited. Its own messages are above.") from None

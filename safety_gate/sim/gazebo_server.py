"""Gazebo's server, held in step with a cell: `python gazebo_server.py SOCKET FOLDER`.

This runs in the Python that has Gazebo's bindings, so it imports nothing of safety_gate. It reads
one line of JSON that describes the cell. Then, for each period, it writes the state and reads
what to aim for. When the socket closes, it removes the folder and kills its process group.
"""

import json
import math
import os
import shutil
import signal
import socket
import sys
import traceback
from importlib import import_module
from importlib.util import find_spec
from queue import SimpleQueue
from typing import Any, NoReturn

# Up to Ionic, a module's name ends in its version.
MODULES = {
    "Jetty": ("gz.sim", "gz.math", "gz.transport", "gz.msgs"),
    "Harmonic": ("gz.sim8", "gz.math7", "gz.transport13", "gz.msgs10"),
}
GAIN = 0.5  # the share of a position error that a drive removes in one step
BRAKING = 10.0  # rad/s² or m/s². A drive that counted on more than it has would swing.


class ContactLog:
    """Contacts arrive on another thread, in order with the clock message that opens each step."""

    def __init__(self, transport: Any, messages: str, contacts: str, clock: str) -> None:
        self.steps_opened = 0
        self._type = import_module(f"{messages}.contacts_pb2").Contacts
        self._closed: SimpleQueue[list[bytes]] = SimpleQueue()
        self._open: list[bytes] = []
        self._node, options = transport.Node(), transport.SubscribeOptions()
        self._node.subscribe_raw(contacts, self._on_contacts, "gz.msgs.Contacts", options)
        self._node.subscribe_raw(clock, self._on_clock, "gz.msgs.Clock", options)

    def latest(self) -> list[Any]:
        """Waits for the contacts of the step before this one."""
        last = [self._closed.get() for _ in range(self.steps_opened)][-1]
        self.steps_opened = 0
        return [contact for data in last for contact in self._type.FromString(data).contact]

    def _on_contacts(self, data: bytes, _info: Any) -> None:
        self._open.append(data)

    def _on_clock(self, _data: bytes, _info: Any) -> None:
        self._closed.put(self._open)
        self._open = []


class Server:
    def __init__(self, descriptor: int) -> None:
        self._cell = socket.socket(fileno=descriptor).makefile("rwb")
        self._setup = setup = self._read()
        sim, geometry, transport, messages = next(m for m in MODULES.values() if find_spec(m[0]))
        self._range = import_module(geometry).Vector2d
        self._sim = import_module(sim)
        self._log = ContactLog(
            import_module(transport), messages, setup["contacts"], setup["clock"]
        )
        self._joints: list[Any] = []
        self._steps = 0

    def run(self) -> None:
        fixture = self._sim.TestFixture(self._setup["world"])
        fixture.on_pre_update(self._guarded_step)
        fixture.finalize()
        fixture.server().run(True, 0, False)

    def _guarded_step(self, _info: Any, ecm: Any) -> None:
        try:
            self._step(ecm)
        except (EOFError, ConnectionError):
            leave()
        except Exception:  # It could not cross Gazebo's C++ to reach `main`.
            traceback.print_exc()
            leave()

    def _step(self, ecm: Any) -> None:
        self._log.steps_opened += 1
        if not self._joints:
            self._find(ecm)
            return
        setup = self._setup
        positions = [joint.position(ecm)[0] for joint in self._joints]
        part = self._steps % setup["steps"]
        if part == 0:
            self._report(ecm, positions)
            self._drive = self._read()
        self._steps += 1
        self._move(ecm, positions, part)

    def _move(self, ecm: Any, positions: list[float], part: int) -> None:
        drive, step, fingers = self._drive, self._setup["timestep"], self._setup["fingers"]
        speeds = drive["velocities"]
        aims = [q + v * part * step for q, v in zip(drive["positions"], speeds, strict=True)]
        # DART has no coupled joints. So the first finger sets the force, and the others, which
        # are stronger, copy its position. With equal forces, a held thing would drift sideways.
        for finger in fingers:
            limit = drive["effort"]
            if finger != fingers[0]:
                aims[finger], limit = positions[fingers[0]], 2 * limit
            self._joints[finger].set_effort_limits(ecm, [self._range(-limit, limit)])
        for index, fastest in enumerate(self._setup["fastest"]):
            error = aims[index] - positions[index]
            correction = min(GAIN * abs(error) / step, math.sqrt(2 * BRAKING * abs(error)))
            speed = speeds[index] + math.copysign(correction, error)
            self._joints[index].set_velocity(ecm, [min(max(speed, -fastest), fastest)])

    def _find(self, ecm: Any) -> None:
        sim, setup = self._sim, self._setup
        models = [sim.Model(model) for model in sim.World(sim.world_entity(ecm)).models(ecm)]
        links = [sim.Link(link) for model in models for link in model.links(ecm)]
        joints = [sim.Joint(joint) for model in models for joint in model.joints(ecm)]
        named_links = {link.name(ecm): link for link in links}
        named_joints = {joint.name(ecm): joint for joint in joints}
        self._owners = {
            shape: (link.name(ecm), part)
            for link in links
            for part, shape in enumerate(sorted(link.collisions(ecm)))
        }
        self._bodies = {name: named_links[name] for name in setup["bodies"]}
        for name, position in setup["joints"].items():
            joint = named_joints[name]
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
            joint.reset_position(ecm, [position])
            joint.set_velocity(ecm, [0.0])
            self._joints.append(joint)

    def _report(self, ecm: Any, positions: list[float]) -> None:
        poses = {name: link.world_pose(ecm) for name, link in self._bodies.items()}
        state = {
            "positions": positions,
            "velocities": [joint.velocity(ecm)[0] for joint in self._joints],
            "poses": {name: _numbers(pose) for name, pose in poses.items()},
            "touches": [self._touch(contact) for contact in self._log.latest()],
        }
        self._cell.write(json.dumps(state).encode() + b"\n")
        self._cell.flush()

    def _touch(self, contact: Any) -> list[Any]:
        """Of one of a thing's parts with one other shape. Gazebo leaves the normal's sign open."""
        thing, part = self._owners[contact.collision1.id]
        other, _ = self._owners[contact.collision2.id]
        point, normal = contact.position[0], contact.normal[0]
        forces = (wrench.body_1_wrench.force for wrench in contact.wrench)
        force = sum(abs(f.x * normal.x + f.y * normal.y + f.z * normal.z) for f in forces)
        return [thing, part, other, force, abs(normal.z), point.z]

    def _read(self) -> Any:
        if line := self._cell.readline():
            return json.loads(line)
        raise EOFError


def _numbers(pose: Any) -> list[float]:
    turn = pose.rot()
    return [pose.x(), pose.y(), pose.z(), turn.w(), turn.x(), turn.y(), turn.z()]


def leave() -> NoReturn:
    shutil.rmtree(sys.argv[2], ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)
    raise SystemExit


if __name__ == "__main__":
    try:
        Server(int(sys.argv[1])).run()
    except Exception:
        traceback.print_exc()
    leave()

"""Gazebo's server, held in step with a cell: `python gazebo_server.py SOCKET FOLDER`.

This runs in the Python that has Gazebo's bindings, so it imports nothing of safety_gate. It reads
one line of JSON that describes the cell. Then, for each period, it writes the state and reads
what to aim for. When the socket closes, it removes the folder and kills its process group.
"""

import json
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


class ContactLog:
    """Gazebo hands over contacts on another thread. A marker behind them closes each step."""

    def __init__(self, transport: Any, messages: str, topic: str) -> None:
        self._type = import_module(f"{messages}.contacts_pb2").Contacts
        self._steps: SimpleQueue[list[bytes]] = SimpleQueue()
        self._open: list[bytes] = []
        self._node = transport.Node()
        self._marker = self._node.advertise(topic, self._type)
        name, options = self._type.DESCRIPTOR.full_name, transport.SubscribeOptions()
        self._node.subscribe_raw(topic, self._receive, name, options)

    def end_step(self) -> None:
        self._marker.publish(self._type())

    def latest(self, steps: int) -> list[Any]:
        """Waits for this many ended steps, and gives the contacts of the last."""
        last = [self._steps.get() for _ in range(steps)][-1]
        return [contact for data in last for contact in self._type.FromString(data).contact]

    def _receive(self, data: bytes, _info: Any) -> None:
        if data:
            self._open.append(data)
        else:
            self._steps.put(self._open)
            self._open = []


class Server:
    def __init__(self, descriptor: int) -> None:
        self._cell = socket.socket(fileno=descriptor).makefile("rwb")
        self._setup = setup = self._read()
        sim, math, transport, messages = next(m for m in MODULES.values() if find_spec(m[0]))
        self._range = import_module(math).Vector2d
        self._sim = import_module(sim)
        self._log = ContactLog(import_module(transport), messages, setup["contacts"])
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
        if not self._joints:
            self._find(ecm)
            return
        setup = self._setup
        positions = [joint.position(ecm)[0] for joint in self._joints]
        self._log.end_step()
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
        for joint, aim, speed, position in zip(self._joints, aims, speeds, positions, strict=True):
            joint.set_velocity(ecm, [speed + GAIN * (aim - position) / step])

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
            "touches": [
                self._touch(contact)
                for contact in self._log.latest(self._setup["steps"] if self._steps else 1)
            ],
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

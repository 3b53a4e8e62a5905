"""An SDF world of a layout and a robot. Each body of the layout is a link of the same name."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from safety_gate.motion.robot import Robot
from safety_gate.motion.scene import HAND, button_of
from safety_gate.sim.layout import ARM, BUTTON_TRAVEL, PERSON, Layout, Part, masses
from safety_gate.sim.urdf import bare_urdf

TIMESTEP = 0.005  # s
CONTACTS, CLOCK = "/contacts", "/world/cell/clock"
WALK = "person/walk"

# Bodies collide where their masks share a bit: a button passes through the surface that it is
# sunk into, and the person through the floor. The robot and the things have every bit.
_SURFACE, _BUTTON, _PERSON, _THING = 1, 2, 4, 7


def write_world(layout: Layout, robot: Robot, folder: Path, view: bool) -> Path:
    sdf = Element("sdf", version="1.9")
    world = _add(sdf, "world", name="cell")
    _fill(_add(world, "physics", type="dart"), max_step_size=TIMESTEP, real_time_factor=0)
    _fill(_add(world, "gz:policies"), include_server_config_plugins="false")
    physics = _system(world, "physics", "Physics")
    _fill(_add(physics, "contacts"), include_entity_names="false")
    _system(world, "contact", "Contact")
    if view:
        _system(world, "scene-broadcaster", "SceneBroadcaster")
        _fill(_add(world, "scene"), grid="false", shadows="false", background=(0.8, 0.8, 0.8, 1))
        sun = _add(world, "light", type="directional", name="Sun")
        _fill(sun, direction=(-0.4, 0.3, -0.9), diffuse=(0.9, 0.9, 0.9, 1), visualize="false")

    ElementTree.ElementTree(_mounted(robot, view)).write(folder / "robot.urdf")
    _fill(_add(world, "include"), uri=str(folder / "robot.urdf"), name="Robot")
    _furnish(world, layout)
    ElementTree.ElementTree(sdf).write(folder / "cell.sdf")
    return folder / "cell.sdf"


def _mounted(robot: Robot, visuals: bool) -> Element:
    urdf = bare_urdf(robot, visuals)
    # In DART, a driven joint stops obeying at a limit: it sticks to an end stop, or runs on at its
    # top speed. So the drives keep these limits instead.
    for limit in urdf.findall("joint/limit"):
        limit.attrib.update(lower="-1000", upper="1000", velocity="1000")
    if (root := robot.root_link()) != "world":
        _add(urdf, "link", name="world")
        mount = _add(urdf, "joint", name="Mount", type="fixed")
        _add(mount, "parent", link="world")
        _add(mount, "child", link=root)
    return urdf


def _furnish(world: Element, layout: Layout) -> None:
    slab = Part(box=(6.0, 6.0, 0.1), at=(0.0, 0.0, -0.1))
    _link(_model(world, "Floor", (0, 0, layout.floor), static=True), "Floor", [slab], _SURFACE)
    for name, surface in layout.surfaces.items():
        _link(_model(world, name, surface.at, static=True), name, surface.parts, _SURFACE)
    for name, thing in layout.things.items():
        link = _link(_model(world, name, thing.at), name, thing.parts, _THING, thing.mass)
        sensor = _add(_add(link, "sensor", name="touch", type="contact"), "contact")
        _fill(sensor, topic=CONTACTS)
        for collision in link.findall("collision"):
            _fill(sensor, collision=collision.attrib["name"])
    for name, burner in layout.burners.items():
        button = button_of(name)
        model = _model(world, button, burner.button.at)
        _link(model, button, burner.button.parts, _BUTTON, 0.05)
        axis = _slide(model, "press", button, (0, 0, -1))
        _fill(_add(axis, "limit"), lower=0, upper=BUTTON_TRAVEL)
        _fill(_add(axis, "dynamics"), spring_stiffness=1000, damping=20)

    if person := layout.person:
        model = _model(world, PERSON, person.near, person.heading)
        _link(model, PERSON, person.body, _PERSON, 20.0)
        _fill(_add(_slide(model, WALK, PERSON, (1, 0, 0)), "limit"), effort=300)
        for name, parts, mass in ((ARM, person.arm, 2.0), (HAND, person.hand, 0.5)):
            _link(model, name, parts, _PERSON, mass)
            joint = _add(model, "joint", name=f"{name}/joint", type="fixed")
            _fill(joint, parent=PERSON, child=name)


def _model(
    world: Element, name: str, at: Sequence[float], heading: float = 0.0, static: bool = False
) -> Element:
    return _fill(_add(world, "model", name=name), pose=(*at, 0, 0, heading), static=int(static))


def _link(model: Element, name: str, parts: Sequence[Part], mask: int, mass: float = 1) -> Element:
    link = _add(model, "link", name=name)
    _weigh(link, parts, mass)
    for index, part in enumerate(parts):
        collision, visual = (
            _fill(_add(link, kind, name=f"{kind}{index}"), pose=(*part.centre, 0, 0, 0))
            for kind in ("collision", "visual")
        )
        for geometry in (_add(collision, "geometry"), _add(visual, "geometry")):
            if part.box:
                _fill(_add(geometry, "box"), size=part.box)
            else:
                _fill(_add(geometry, "cylinder"), radius=part.size[0] / 2, length=part.size[2])
        _fill(_add(_add(collision, "surface"), "contact"), collide_bitmask=mask)
        _fill(_add(visual, "material"), ambient=(*part.colour, 1), diffuse=(*part.colour, 1))
    return link


def _weigh(link: Element, parts: Sequence[Part], mass: float) -> None:
    shares = masses(parts, mass)
    centre = shares @ [part.centre for part in parts] / mass
    inertia = np.zeros((3, 3))
    for part, share in zip(parts, shares, strict=True):
        offset = part.centre - centre
        spread = np.diag(part.size**2 / ((12, 12, 12) if part.box else (16, 16, 12)))
        spread += np.outer(offset, offset)
        inertia += share * (np.trace(spread) * np.eye(3) - spread)
    inertial = _fill(_add(link, "inertial"), mass=mass, pose=(*centre, 0, 0, 0))
    entries = {f"i{'xyz'[i]}{'xyz'[j]}": inertia[i, j] for i in range(3) for j in range(i, 3)}
    _fill(_add(inertial, "inertia"), **entries)


def _slide(model: Element, name: str, link: str, direction: Sequence[float]) -> Element:
    """Returns the new joint's axis."""
    joint = _fill(_add(model, "joint", name=name, type="prismatic"), parent="world", child=link)
    return _fill(_add(joint, "axis"), xyz=direction)


def _system(world: Element, file: str, name: str) -> Element:
    return _add(world, "plugin", filename=f"gz-sim-{file}-system", name=f"gz::sim::systems::{name}")


def _add(parent: Element, tag: str, /, **attributes: str) -> Element:
    return ElementTree.SubElement(parent, tag, attributes)


def _fill(element: Element, /, **children: str | float | Iterable[float]) -> Element:
    for tag, value in children.items():
        words = [value] if isinstance(value, str | int | float) else value
        _add(element, tag).text = " ".join(map(str, words))
    return element

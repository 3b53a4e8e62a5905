"""A MuJoCo model of a layout and a robot."""

from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

import mujoco
from transforms3d.euler import euler2quat

from safety_gate.motion.robot import Robot
from safety_gate.motion.scene import HAND, button_of
from safety_gate.pddl.errors import InputError
from safety_gate.sim.layout import ARM, BUTTON_TRAVEL, PERSON, Layout, Part, masses
from safety_gate.sim.urdf import bare_urdf, finger_joints

TIMESTEP = 0.002  # s
LAG = 0.025
"""Every servo's damping over its stiffness, s. Aiming this far ahead cancels its lag."""

_STIFFNESS = 200.0  # of an arm joint, in multiples of its greatest effort per rad
_CONTACT = {"solref": [0.005, 1.0], "solimp": [0.95, 0.99, 0.001, 0.5, 2.0]}
# Bodies collide where one's `contype` shares a bit with the other's `conaffinity`. The arm
# passes through itself, and a button through the surface that it is sunk into.
_FIXED = {"contype": 1, "conaffinity": 0}
_ROBOT = {"contype": 2, "conaffinity": 5}
_THING = {"contype": 4, "conaffinity": 7}


def build_model(layout: Layout, robot: Robot) -> Any:
    """Its actuators drive the arm's joints, the fingers and the person, in this order."""
    urdf = bare_urdf(robot, visuals=False)
    try:
        spec = _robot(robot, urdf)
        _furnish(spec, layout)
        spec.option.timestep = TIMESTEP
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        # Without these two, a thing creeps out of a friction grasp.
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.option.impratio = 1000
        return spec.compile()
    except ValueError as error:
        raise InputError(f"MuJoCo cannot build the cell: {error}", robot.urdf) from None


def _robot(robot: Robot, urdf: ElementTree.Element) -> Any:
    options = {"strippath": "false", "fusestatic": "false", "discardvisual": "false"}
    ElementTree.SubElement(ElementTree.SubElement(urdf, "mujoco"), "compiler", options)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(urdf, encoding="unicode"))

    for body in spec.bodies[1:]:
        body.gravcomp = 1.0
    for geom in spec.geoms:
        for key, value in (_ROBOT | _CONTACT).items():
            setattr(geom, key, value)
        geom.rgba = [0.92, 0.92, 0.92, 1.0]
    joints = {joint.name: joint for joint in spec.joints}
    for name in robot.joints:
        joints[name].armature = 0.1
        effort = joints[name].actfrcrange[1]
        _servo(spec, name, _STIFFNESS * effort, effort)
    fingers = finger_joints(robot)
    for name in fingers:
        joints[name].armature = 1.0  # the inertia of a geared drive keeps a grasp steady
        _servo(spec, name, 10_000.0, 1.0)  # each step sets the effort
    for name in fingers[1:]:
        coupling = spec.add_equality(
            type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=fingers[0], **_CONTACT
        )
        coupling.data[:5] = [0.0, 1.0, 0.0, 0.0, 0.0]  # a polynomial: the fingers move alike
    return spec


def _furnish(spec: Any, layout: Layout) -> None:
    world = spec.worldbody
    world.add_light(pos=[1.0, -1.0, 3.0], dir=[-0.3, 0.3, -1.0], castshadow=False)
    world.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE, size=[3, 3, 1], pos=[0, 0, layout.floor], **_FIXED
    )
    for name, surface in layout.surfaces.items():
        _shape(world.add_body(name=name, pos=surface.at), surface.parts, _FIXED, 1.0)
    for name, thing in layout.things.items():
        body = world.add_body(name=name, pos=thing.at)
        body.add_freejoint()
        _shape(body, thing.parts, _THING, thing.mass)
    slide = mujoco.mjtJoint.mjJNT_SLIDE
    for name, burner in layout.burners.items():
        body = world.add_body(name=button_of(name), pos=burner.button.at, gravcomp=1.0)
        body.add_joint(
            type=slide, axis=[0, 0, -1], range=[0, BUTTON_TRAVEL], stiffness=1000.0, damping=20.0
        )
        _shape(body, burner.button.parts, _FIXED, 0.05)

    if (person := layout.person) is None:
        return
    body = world.add_body(name=PERSON, pos=person.near, quat=euler2quat(0, 0, person.heading))
    body.add_joint(name=PERSON, type=slide, axis=[1, 0, 0])
    _shape(body, person.body, _FIXED, 20.0)
    _shape(body.add_body(name=ARM), person.arm, _FIXED, 2.0)
    _shape(body.add_body(name=HAND), person.hand, _FIXED, 0.5)
    _servo(spec, PERSON, 100_000.0, 300.0)


def _shape(body: Any, parts: Sequence[Part], collides: dict[str, int], mass: float) -> None:
    for part, share in zip(parts, masses(parts, mass), strict=True):
        half = part.size / 2
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX if part.box else mujoco.mjtGeom.mjGEOM_CYLINDER,
            size=half if part.box else [half[0], half[2], 0.0],
            pos=part.centre,
            mass=share,
            rgba=[*part.colour, 1.0],
            **collides,
            **_CONTACT,
        )


def _servo(spec: Any, joint: str, stiffness: float, effort: float) -> None:
    actuator = spec.add_actuator(
        target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=[-effort, effort]
    )
    actuator.set_to_position(kp=stiffness, kv=stiffness * LAG)

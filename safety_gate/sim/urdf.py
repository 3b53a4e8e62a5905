"""The robot's URDF as both simulators need it."""

from pathlib import Path
from xml.etree import ElementTree

from safety_gate.motion.robot import Robot, locate
from safety_gate.pddl.errors import InputError


def finger_joints(robot: Robot) -> tuple[str, ...]:
    return robot.gripper.joints if robot.gripper else ()


def finger_positions(robot: Robot, gap: float) -> list[float]:
    return [gap / len(finger_joints(robot)) for _ in finger_joints(robot)]


def home_positions(robot: Robot) -> list[float]:
    """Of the arm's joints, then of the open fingers."""
    gap = robot.gripper.gap(robot.gripper.open) if robot.gripper else 0.0
    return [*robot.home, *finger_positions(robot, gap)]


def bare_urdf(robot: Robot, visuals: bool) -> ElementTree.Element:
    """Links and joints alone, with absolute mesh paths. The simulator couples the fingers."""
    if robot.topics:
        raise InputError("to be simulated, a profile must name files, not topics.", robot.urdf)
    robot.limits()  # raises for an arm joint that is missing or has no limits
    urdf = robot.description()
    sliding = {joint.get("name") for joint in urdf.findall("joint[@type='prismatic']")}
    if robot.gripper and not (robot.gripper.joints and sliding.issuperset(robot.gripper.joints)):
        raise InputError(
            "only sliding fingers can be simulated. Name their prismatic joints in the"
            " profile's gripper.joints, or leave the gripper out.",
            robot.urdf,
        )
    urdf[:] = [part for part in urdf if part.tag in ("link", "joint", "material")]
    unwanted = ("mimic",) if visuals else ("mimic", "visual")
    for part in urdf:
        part[:] = [child for child in part if child.tag not in unwanted]
    for mesh in urdf.iter("mesh"):
        mesh.set("filename", str(locate(mesh.get("filename", ""), Path(robot.urdf))))
    return urdf

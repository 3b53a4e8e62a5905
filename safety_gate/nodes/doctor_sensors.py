"""The doctor's checks of what the gate must hear: joint states, facts, the scene and the clock."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Literal

from rclpy.qos import QoSCompatibility, qos_check_compatible
from sensor_msgs.msg import JointState

from safety_gate.motion.robot import Robot
from safety_gate.motion.scene import LatestScene
from safety_gate.nodes.conversions import to_readings
from safety_gate.nodes.motion_conversions import scene_defect, seconds, to_scene
from safety_gate.nodes.survey import Heard, Survey, node_of, type_name
from safety_gate.pddl.model import Problem
from safety_gate.verifier.senses import CLOCK_LAG, Senses
from safety_gate.verifier.verdict import written

CLOCK = "/clock"
_LIMIT_SLACK = 0.01  # rad or m


@dataclass(frozen=True, slots=True)
class Result:
    status: Literal["ok", "warning", "failure", "skipped"]
    found: str
    remedy: str = ""


def arm_states(survey: Survey, robot: Robot) -> list[Heard]:
    """A gripper's driver or another robot may share the topic."""
    return [h for h in survey.heard["joint_states"] if set(h.message.name) & set(robot.joints)]


def reports_of(survey: Survey, name: str) -> list[Heard]:
    return [
        heard
        for heard in survey.heard["facts"]
        if name in map(str.lower, heard.message.complete)
        or any(fact.predicate.lower() == name for fact in heard.message.facts)
    ]


def joint_states(survey: Survey, robot: Robot, described: bool, timeout: float) -> Iterator[Result]:
    topic, states = survey.full("joint_states"), arm_states(survey, robot)
    if not survey.heard["joint_states"]:
        others = [name for name in survey.published(type_name(JointState)) if name != topic]
        remedy = "Activate the joint_state_broadcaster, and check ROS_DOMAIN_ID."
        if others:
            remedy = f"They are on {', '.join(others)}. Start the gate in that --namespace."
        yield Result("failure", f"nothing arrives on {topic}", remedy)
        return
    last = (states or survey.heard["joint_states"])[-1].message
    given = dict(zip(last.name, last.position, strict=False))
    if missing := [
        joint for joint in robot.joints if not math.isfinite(given.get(joint, math.nan))
    ]:
        yield Result(
            "failure",
            f"{topic} has no position for {', '.join(missing)}; it names {', '.join(last.name)}",
            "List the driver's names, with any prefix, under joints in the robot's profile. One"
            " message must hold them all.",
        )
        return
    for joint, limit in robot.limits().items() if described else ():
        if not limit.lower - _LIMIT_SLACK <= given[joint] <= limit.upper + _LIMIT_SLACK:
            yield Result(
                "failure",
                f"{joint} is at {given[joint]:.3f}, outside the URDF's {limit.lower:g} to"
                f" {limit.upper:g}",
                "Use this arm's own URDF, and have the driver report radians.",
            )
    yield from _pace(survey, states, "joint states", timeout, "joint_states_timeout")
    if len(last.velocity) != len(last.name) or not all(
        math.isfinite(v) for j, v in zip(last.name, last.velocity, strict=True) if j in robot.joints
    ):
        yield Result(
            "warning",
            "the joint states have no velocities, so no trajectory can replace a running one",
            "A policy needs that: give the joints a velocity state interface.",
        )
    pose = ", ".join(f"{round(given[joint], 3) + 0.0:g}" for joint in robot.joints)
    yield Result("ok", f"the arm is at [{pose}], in the profile's order")


def facts(survey: Survey, problem: Problem, sensed: Mapping[str, float]) -> Iterator[Result]:
    senses, unlisted = Senses(problem, sensed), set[str]()
    complaints: dict[str, None] = {}
    for heard in survey.heard["facts"]:
        readings = to_readings(heard.message.facts)
        names = {*map(str.lower, heard.message.complete), *(atom[0] for atom, _ in readings)}
        unlisted |= names - sensed.keys()
        # Stamps are the clock check's business.
        complete = [name for name in map(str.lower, heard.message.complete) if name in sensed]
        known = [reading for reading in readings if reading[0][0] in sensed]
        complaints |= dict.fromkeys(senses.report(complete, known, 0.0, 0.0, 0.0))
    for complaint in complaints:
        remedy = "Add the object to the problem file, or have the sensor use the problem's names."
        yield Result("failure", f"{complaint}, so that predicate is unknown", remedy)
    for name, max_age in sensed.items():
        if not (reports := reports_of(survey, name)):
            yield Result(
                "failure",
                f'no message on {survey.full("facts")} reports "{name}"',
                "Publish it, listed in `complete` even while nothing is true, or take it out of"
                " sensed in the cell file.",
            )
            continue
        yield from _pace(survey, reports, f'reports of "{name}"', max_age, "its age under sensed")
    unknown = [
        written(atom)
        for atom, value in senses.facts(0.0).items()
        if value is None and reports_of(survey, atom[0]) and not complaints
        if atom[0] not in problem.domain.functions or "*" not in atom
    ]
    if unknown:
        yield Result(
            "warning",
            f"{', '.join(unknown)} is unknown, so rules that depend on it apply",
            "Report 1 or 0, and list the predicate in `complete` so that unlisted atoms are false.",
        )
    if unlisted:
        yield Result(
            "warning",
            f"the gate ignores the reports of {', '.join(sorted(unlisted))}",
            "List what rules should see under sensed in the cell file.",
        )
    if sensed:
        yield Result("ok", f"fresh: {', '.join(sensed)}")
    else:
        yield Result("skipped", "the cell file lists nothing as sensed")


def scene(survey: Survey, max_age: float, root: str) -> Iterator[Result]:
    topic, scenes = survey.full("scene"), survey.heard["scene"]
    if not scenes:
        remedy = "Publish the objects' boxes there, or take scene out of the workspace file."
        yield Result("failure", f"nothing arrives on {topic}, so nothing may move", remedy)
        return
    last = scenes[-1].message
    if defect := scene_defect(last, root) or LatestScene(max_age).report(to_scene(last), 0, 0, 0):
        remedy = f"Publish each object once, as a box with a unit quaternion, in the frame {root}."
        yield Result("failure", f"the scene does not count: {defect}", remedy)
    if len(senders := survey.publishers("scene")) > 1:
        yield Result(
            "failure",
            f"{' and '.join(map(node_of, senders))} publish scenes, and each hides the other's",
            "Merge them in one node: a message is the whole scene.",
        )
    yield from _pace(survey, scenes, "scenes", max_age, "scene.max_age in the workspace file")
    yield Result("ok", f"{len(last.objects)} object(s), in the frame {root}")


def quality_of_service(survey: Survey) -> Iterator[Result]:
    for topic, (kind, qos) in survey.wanted.items():
        for sender in survey.publishers(topic):
            who = f"{node_of(sender)} publishes {survey.full(topic)}"
            fit, why = qos_check_compatible(sender.qos_profile, qos)
            if sender.topic_type != type_name(kind):
                remedy = f"Publish {type_name(kind)} there, or remap that topic."
                yield Result("failure", f"{who} as {sender.topic_type}", remedy)
            elif fit == QoSCompatibility.ERROR:
                needed = f"{qos.reliability.short_key} and {qos.durability.short_key}"
                found = f"{who} so that the gate cannot hear it: {why.replace('ERROR: ', '')}"
                yield Result("failure", found.rstrip("; "), f"Make that publisher {needed}.")
    yield Result("ok", "every publisher that is there matches the gate's subscription")


def clock(
    survey: Survey, robot: Robot, max_ages: Mapping[str, float], simulated: bool
) -> Iterator[Result]:
    """`max_ages` has the strictest for each topic that the gate ages by its stamps."""
    ticks = survey.heard[CLOCK]
    times, arrivals = [seconds(t.message.clock) for t in ticks], [t.at for t in ticks]
    if simulated and (len(set(times)) < 2 or times != sorted(times)):
        yield Result(
            "failure",
            f"the gate is on simulated time, and {CLOCK} does not run steadily forward",
            f"Unpause the simulator and bridge {CLOCK} once, or drop --use-sim-time.",
        )
        return
    streams = {topic: survey.heard[topic] for topic in max_ages}
    streams["joint_states"] = arm_states(survey, robot)
    if not any(streams.values()):
        yield Result("skipped", "nothing arrives whose stamps could be judged")
        return
    for topic, heard in streams.items():
        stamped = [(s, one.at) for one in heard if (s := seconds(one.message.header.stamp))]
        if len(stamped) > 2 and len({stamp for stamp, _ in stamped}) == 1:
            remedy = "Stamp each message with the time of its measurement, or leave the stamp zero."
            yield Result("failure", f"the stamps on {survey.full(topic)} do not advance", remedy)
        elif stamped and topic in max_ages:
            age = median(
                (times[max(bisect_right(arrivals, at) - 1, 0)] if simulated else at) - stamp
                for stamp, at in stamped
            )
            if not -CLOCK_LAG <= age <= max_ages[topic]:
                remedy = "Synchronise the hosts' clocks, and give every node the same use_sim_time."
                if ticks and not simulated:
                    remedy = f"{CLOCK} is published. Start the gate with --use-sim-time."
                off = f"{abs(age):.3g} s {'old' if age > 0 else 'in the future'}"
                yield Result("failure", f"the stamps on {survey.full(topic)} are {off}", remedy)
    yield Result(
        "ok",
        f"the gate is on {'simulated' if simulated else 'wall-clock'} time, and no stamp disagrees",
    )


def _pace(
    survey: Survey, heard: list[Heard], what: str, limit: float, setting: str
) -> Iterator[Result]:
    gaps = survey.gaps(heard)
    remedy = f"Publish at {3 / limit:.3g} Hz or more, or raise {setting}."
    if (usual := median(gaps)) > limit:
        yield Result("failure", f"{what} come {usual:.2f} s apart, and last {limit:g} s", remedy)
    elif max(gaps) > limit:
        found = f"{what} once paused for {max(gaps):.2f} s, and last {limit:g} s"
        yield Result("warning", found, remedy)

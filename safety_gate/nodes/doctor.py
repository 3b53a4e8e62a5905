"""Whether a live system is fit for its first move, and how to mend what is not."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from safety_gate.action import PerformStep
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.arbiter.keys import default_key, default_operators, load_key, load_operators
from safety_gate.arbiter.signing import public_bytes
from safety_gate.arbiter.timing import Timing
from safety_gate.motion.check import MotionCheck
from safety_gate.motion.robot import Robot
from safety_gate.motion.workspace import Workspace
from safety_gate.msg import Facts, Scene
from safety_gate.nodes import doctor_sensors as sensors
from safety_gate.nodes.doctor_sensors import CLOCK, Result
from safety_gate.nodes.motion_facts import Conditions
from safety_gate.nodes.poses import load_poses
from safety_gate.nodes.runtime import LATCHED, RELIABLE
from safety_gate.nodes.survey import Survey, node_of, type_name
from safety_gate.pddl.errors import InputError
from safety_gate.planner import schema
from safety_gate.planner.endpoint import KEY_VARIABLE, Endpoint
from safety_gate.planner.errors import PlannerError
from safety_gate.planner.proposer import Proposer
from safety_gate.skills.poses import SKILL as POSES
from safety_gate.verifier.yaml_file import load_yaml

WINDOW = 1.2
"""Seconds for which everything is listened to, once it has been found."""
_MEND_THE_FILE = "Mend that, and run this again."


@dataclass(frozen=True, slots=True)
class Options:
    """What is left out is taken from the running gate, or else is the gate's default."""

    cell: str = ""
    operators: Path | None = None
    key: Path | None = None
    use_sim_time: bool = False
    endpoint: Endpoint | None = None
    """Never the planner's word: our API key goes to this address."""
    patience: float = 5.0


def examine(survey: Survey, options: Options) -> Iterator[tuple[str, Result]]:
    """Each check's name, with what is wrong, or else with one result that says what was found."""
    path = options.cell
    if not path:
        survey.watch(lambda: survey.has_parameters("verifier"), options.patience)
        path = survey.parameters("verifier", "cell").get("cell", "")
    if not path:
        raise InputError("no running gate tells its cell file. Name one with --cell.")
    try:
        doctor = _Doctor(survey, options, path)
    except InputError as error:
        yield "files", Result("failure", str(error), _MEND_THE_FILE)
        return
    yield "files", Result("ok", f"{path} and the files that it names agree")
    for name, check in doctor.checks():
        results = list(check)
        yield from ((name, r) for r in [r for r in results if r.remedy] or results)


class _Doctor:
    def __init__(self, survey: Survey, options: Options, path: str) -> None:
        self._survey, self._options, self._path = survey, options, path
        self._cell = cell = load_cell_file(path)
        self._robot, self._workspace = cell.load_robot(), load_yaml(cell.workspace, Workspace)
        self._verifier = load_reviewer(cell).verifier
        Conditions(self._workspace, self._verifier, cell.workspace)
        Proposer(self._verifier, None, cell.tasks)
        self._skills = sorted({bounds.skill for bounds in cell.actions.values()})
        self._described: Robot | None = None

    def checks(self) -> Iterator[tuple[str, Iterable[Result]]]:
        survey, cell, use = self._survey, self._cell, self._workspace.scene
        self._listen()
        arbiter = survey.parameters("arbiter", "operators", "joint_states_timeout")
        timeout = arbiter.get("joint_states_timeout", Timing().joint_states_timeout)
        simulated = survey.parameters("verifier", "use_sim_time").get("use_sim_time")
        ages = {"facts": min(cell.sensed.values())} if cell.sensed else {}
        ages |= {"scene": use.max_age} if use else {}

        yield "robot", self._description()
        robot = self._described or self._robot
        yield "controller", self._controllers()
        yield "bypass", self._bypasses()
        yield "joints", sensors.joint_states(survey, robot, bool(self._described), timeout)
        yield "qos", sensors.quality_of_service(survey)
        simulated = self._options.use_sim_time if simulated is None else simulated
        yield "clock", sensors.clock(survey, robot, ages, simulated)
        yield "facts", sensors.facts(survey, self._verifier.problem, cell.sensed)
        if use and self._described:
            yield "scene", sensors.scene(survey, use.max_age, robot.root_link())
        else:
            why = "it needs the robot's description" if use else "the workspace file uses none"
            yield "scene", [Result("skipped", why)]
        yield "skills", self._skill_servers()
        operators = self._options.operators or arbiter.get("operators") or default_operators()
        yield "keys", _keys(Path(operators), self._options.key or default_key())
        yield "model", _model(self._options.endpoint, survey.parameters("planner", "model"))
        yield "gate", _gate(survey.gate.latest, cell.name)

    def _listen(self) -> None:
        survey, cell, robot = self._survey, self._cell, self._robot
        for topic, kind in (("joint_states", JointState), ("facts", Facts), (CLOCK, Clock)):
            survey.listen(topic, kind)
        if self._workspace.scene:
            survey.listen("scene", Scene)
        for topic in robot.topics:
            survey.listen(topic, String, LATCHED)
        survey.wanted["stop"] = String, RELIABLE  # Listening would pass for an arbiter.

        def reported() -> bool:
            return all(sensors.reports_of(survey, name) for name in cell.sensed)

        def found() -> bool:
            state, topics = survey.gate.latest, survey.heard.keys() - {"facts", CLOCK}
            return bool(
                state
                and (state.phase in ("shadow", "stopped") or not state.not_ready)
                and all(survey.heard[topic] for topic in topics)
                and all(map(survey.servers, robot.actions))
                and reported()
            )

        survey.watch(found, self._options.patience)
        if survey.publishers("facts"):
            survey.watch(reported, max(cell.sensed.values(), default=0.0))
        survey.watch(lambda: False, WINDOW)

    def _description(self) -> Iterator[Result]:
        survey, robot = self._survey, self._robot
        if silent := [survey.full(topic) for topic in robot.topics if not survey.heard[topic]]:
            yield Result(
                "failure",
                f"no description arrives on {' or '.join(silent)}",
                "Start robot_state_publisher, and for the SRDF move_group with"
                " publish_robot_description_semantic. Or name files in the robot's profile.",
            )
            return
        robot = robot.having({t: survey.heard[t][-1].message.data for t in robot.topics})
        try:
            MotionCheck(robot, self._workspace)
            self._described = robot
            if POSES in self._skills:
                load_poses(self._path, self._cell, robot)
        except InputError as error:
            yield Result("failure", str(error), _MEND_THE_FILE)
        yield Result("ok", f"the URDF has the profile's {len(robot.joints)} joints and its tool")

    def _controllers(self) -> Iterator[Result]:
        survey, robot = self._survey, self._robot
        yield from _served(survey, robot.arm_action, FollowJointTrajectory, "arm_action")
        if robot.gripper and robot.gripper_action:
            kind = ParallelGripperCommand if robot.gripper.type == "parallel" else GripperCommand
            yield from _served(survey, robot.gripper_action, kind, "gripper_action or gripper.type")
        for node in map(node_of, survey.servers(robot.arm_action)):
            told = survey.parameters(node, "joints", "interpolation_method")
            if set(joints := told.get("joints", robot.joints)) != set(robot.joints):
                remedy = "List the same joints in the controller and in the robot's profile."
                yield Result("failure", f"{node} drives {', '.join(joints)}", remedy)
            if told.get("interpolation_method", "splines") != "splines":
                found = f"{node} does not interpolate, so it would leave the checked path"
                yield Result("failure", found, "Set its interpolation_method to splines.")
        yield Result("ok", f"served: {', '.join(map(survey.full, robot.actions))}")

    def _bypasses(self) -> Iterator[Result]:
        survey, robot = self._survey, self._robot
        for node in sorted(set(map(node_of, survey.publishers(robot.command_topic)))):
            yield Result(
                "failure",
                f"{node} publishes on {survey.full(robot.command_topic)}, which stops the gate",
                "Make it a skill, or run it only in manual mode.",
            )
        for action in robot.actions:
            for node in sorted(
                set(map(node_of, survey.clients(action))) - {survey.full("arbiter")}
            ):
                yield Result(
                    "warning",
                    f"{node} is a client of {survey.full(action)}, and can go around the gate",
                    "Point it at the same action under skills/NAME.",
                )
        yield Result("ok", "nothing but the gate is connected to the controllers")

    def _skill_servers(self) -> Iterator[Result]:
        state = self._survey.gate.latest
        if state and state.phase == "shadow":
            yield Result("skipped", "shadow mode calls no skill")
            return
        # The gate starts `poses`, which waits for the gate.
        needed = [skill for skill in self._skills if state or skill != POSES]
        for skill in needed:
            setting = f"the skill {skill} in the cell file"
            yield from _served(self._survey, f"skills/{skill}/perform", PerformStep, setting)
        if needed:
            yield Result("ok", f"served: {', '.join(needed)}")
        else:
            yield Result("skipped", f"{POSES} starts with the gate")


def _served(survey: Survey, action: str, kind: Any, setting: str) -> Iterator[Result]:
    name, servers = survey.full(action), survey.servers(action)
    feedback = f"{type_name(kind)}_FeedbackMessage"
    if not servers:
        found = [topic.removesuffix("/_action/feedback") for topic in survey.published(feedback)]
        others = [other for other in found if kind is PerformStep or "/skills/" not in other]
        hint = f" Served now: {', '.join(others)}." if others else ""
        remedy = f"Start its server, or correct {setting}.{hint}"
        yield Result("failure", f"nobody serves {name}", remedy)
    elif len(servers) > 1:
        found_twice = f"{' and '.join(map(node_of, servers))} serve {name}"
        yield Result("failure", found_twice, "Each would act on every goal. End all but one.")
    elif servers[0].topic_type != feedback:
        served = servers[0].topic_type.removesuffix("_FeedbackMessage")
        yield Result(
            "failure", f"{name} is a {served}, not a {kind.__name__}", f"Correct {setting}."
        )


def _keys(operators: Path, key: Path) -> Iterator[Result]:
    enrol = "Run `safety-gate keygen NAME`, then start the gate anew."
    try:
        listed = load_operators(operators) if operators.exists() else {}
        own = public_bytes(load_key(key)) if key.exists() else b""
    except InputError as error:
        yield Result("failure", str(error), _MEND_THE_FILE)
        return
    if not listed:
        yield Result("failure", f"{operators} lists nobody, so no stop can be reset", enrol)
    elif not own:
        yield Result("warning", f"there is no key at {key}: from here you can only stop", enrol)
    elif own not in listed:
        yield Result("failure", f"the key {key} is not listed in {operators}", enrol)
    else:
        yield Result("ok", f"your key is {listed[own]}'s")


def _model(endpoint: Endpoint | None, planner: dict[str, Any]) -> Iterator[Result]:
    if endpoint is None:
        if planner.get("model"):
            found = f"the planner uses the model {planner['model']}, which was not tried"
            yield Result("warning", found, "Pass its --model and --base-url.")
        yield Result("skipped", "none is configured, so the symbolic planner is used")
        return
    reply = schema.record("reply", ready=bool)
    question = [{"role": "user", "content": 'Answer with the JSON object {"ready":true}.'}]
    try:
        endpoint.ask(question, schema.json_schema(reply), reply.model_validate)
    except PlannerError as error:
        remedy = (
            f"Start the server, and check --base-url, --model and {KEY_VARIABLE}. The server must"
            " support response_format json_schema."
        )
        yield Result("failure", str(error), remedy)
    yield Result("ok", f"{endpoint.model} answers, and keeps to a schema")


def _gate(state: Any, cell: str) -> Iterator[Result]:
    if state is None:
        yield Result("warning", "no gate is running", "Start it, and run this again.")
    elif state.cell != cell:
        found = f'the running gate has the cell "{state.cell}", not "{cell}"'
        yield Result("failure", found, "Check --cell, --namespace and ROS_DOMAIN_ID.")
    elif state.phase == "shadow":
        yield Result("warning", "; ".join(state.not_ready), "To gate, start it without --shadow.")
    else:
        for reason in state.not_ready:
            yield Result("failure", reason, "Mend the failures above, or read that node's output.")
        for reason in state.stop_reasons:
            yield Result("warning", f"it is stopped: {reason}", "Run `safety-gate reset`.")
        if state.manual:
            yield Result("warning", "it is in manual mode", "Run `safety-gate manual off`.")
        yield Result("ok", f"it is {state.phase}, and lacks no source")

"""The one description of the stack. The launch files, `up` and `demo` all start it from here."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.pddl.errors import InputError
from safety_gate.sim import engines
from safety_gate.verifier.shipped import CONFIG

GATE = ("arbiter", "watchdog", "verifier", "motion_checker", "planner", "monitor")
SKILLS = {"manipulation": "skills", "policy": "policy"}
"""Built-in skills, and the nodes that serve them."""
SIMULATORS = engines.SIMULATORS

OPTIONS = {
    "cell": "the cell file: robot, domain, rules, sensors and skills",
    "params": "a ROS parameter file, read after the shipped gate.yaml",
    "namespace": "the ROS namespace of every node",
    "operators": "the operators' public keys, if not where keygen puts them",
    "state_dir": "where the audit log and the open obligations are kept",
    "model": "the language model's name; without one, the symbolic planner is used",
    "base_url": "the model's OpenAI-compatible endpoint",
    "detector": "a failure detector from `safety-gate monitor train`",
    "policy": "the learned policy's file, if not policy.yaml beside the cell file",
    "scene": "what stands in a simulated cell, if not scene.yaml beside the cell file",
    "view": "true opens the simulator's window",
}
_PATHS = ("cell", "params", "operators", "state_dir", "detector", "policy", "scene")


@dataclass(frozen=True, slots=True)
class Process:
    executable: str
    ros_arguments: tuple[str, ...]
    environment: Mapping[str, str]


def gate_stack(options: Mapping[str, str], use_sim_time: bool = False) -> list[Process]:
    """The gate alone, for a robot, sensors and skills that run elsewhere."""
    if not options.get("cell"):
        raise InputError(f"name a cell file. {CONFIG / 'kitchen/cell.yaml'} is an example.")
    if options.get("view") or options.get("scene"):
        raise InputError("view and scene need a simulator. Name one, or leave them out.")
    return [_process(name, options, use_sim_time, {}) for name in GATE]


def simulated_stack(options: Mapping[str, str], simulator: str) -> list[Process]:
    """The gate, a simulated cell and, if the cell uses them, the built-in skills."""
    view = options.get("view", "").lower() or "false"
    if view not in ("true", "false"):
        raise InputError(f'view is true or false, not "{options["view"]}".')
    engines.require(simulator, view == "true")
    cell = options.get("cell") or str(CONFIG / "kitchen/cell.yaml")
    actions = load_cell_file(Path(cell).expanduser()).actions.values()
    skills = sorted({SKILLS[action.skill] for action in actions if action.skill in SKILLS})
    options = {
        **options,
        "cell": cell,
        "simulator": simulator,
        "view": view,
        # A new simulated world owes nothing to an earlier one.
        "state_dir": options.get("state_dir") or tempfile.mkdtemp(prefix="safety_gate_"),
    }
    # A real arm on the network might serve the same action names.
    local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    return [_process(name, options, True, local) for name in (*GATE, *skills, "sim")]


def _process(
    name: str, options: Mapping[str, str], use_sim_time: bool, environment: Mapping[str, str]
) -> Process:
    given = {key: value for key, value in options.items() if value}
    for key in given.keys() & _PATHS:
        given[key] = str(Path(given[key]).expanduser().resolve())
    arguments = ["--params-file", str(CONFIG / "gate.yaml")]
    if params := given.pop("params", None):
        if not Path(params).is_file():
            raise InputError("there is no such parameter file.", params)
        arguments += ["--params-file", params]
    if namespace := given.pop("namespace", None):
        arguments += ["-r", f"__ns:=/{namespace.strip('/')}"]
    if view := given.pop("view", None):
        arguments += ["-p", f"view:={view}"]
    for key, value in given.items():
        # ROS reads the value as YAML; quoted, a model called 7 stays text.
        arguments += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    # Only these read the ROS clock, to age facts and scenes. /clock would just wake the others.
    if use_sim_time and name in ("verifier", "motion_checker"):
        arguments += ["-p", "use_sim_time:=true"]
    return Process(name, tuple(arguments), environment)

"""The one description of the stack. The launch files, `up` and `demo` all start it from here."""

import json
import os
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.nodes import transport
from safety_gate.pddl.errors import InputError
from safety_gate.sim import engines
from safety_gate.verifier.shipped import CONFIG

GATE = ("arbiter", "watchdog", "verifier", "motion_checker", "planner", "monitor")
SHADOW = ("shadow", "verifier", "motion_checker", "planner")
"""No watchdog and no skills: none of these has a way to the controller."""
SKILLS = {"manipulation": "skills", "policy": "policy", "poses": "poses"}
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
    "shadow": "true only watches: plans and motions are judged and logged, and nothing is gated",
    "without": "planner, monitor, or both with a comma: nodes that run on another host",
    "scene": "what stands in a simulated cell, if not scene.yaml beside the cell file",
    "view": "true opens the simulator's window",
}
_PATHS = ("cell", "params", "operators", "state_dir", "detector", "policy", "scene")
_SWITCHES = ("shadow", "view", "without")


@dataclass(frozen=True, slots=True)
class Process:
    executable: str
    ros_arguments: tuple[str, ...]
    environment: Mapping[str, str]


def gate_stack(options: Mapping[str, str], use_sim_time: bool = False) -> list[Process]:
    """The gate for a robot, sensors and skills that run elsewhere.

    Of the built-in skills it starts `poses`, and `policy` if the policy's file is named.
    """
    if not options.get("cell"):
        raise InputError(f"name a cell file. {CONFIG / 'kitchen/cell.yaml'} is an example.")
    if _is_on(options, "view") or options.get("scene"):
        raise InputError("view and scene need a simulator. Name one, or leave them out.")
    names = _nodes(options, {"poses", *(["policy"] if options.get("policy") else [])})
    reach = transport.as_configured()
    # A policy's camera images are what shared memory is good for.
    return [_process(n, options, use_sim_time, {} if n == "policy" else reach) for n in names]


def simulated_stack(options: Mapping[str, str], simulator: str) -> list[Process]:
    """The gate, a simulated cell and, if the cell uses them, the built-in skills."""
    engines.require(simulator, _is_on(options, "view"))
    options = {
        **options,
        "cell": options.get("cell") or str(CONFIG / "kitchen/cell.yaml"),
        "simulator": simulator,
        # A new simulated world owes nothing to an earlier one.
        "state_dir": options.get("state_dir") or tempfile.mkdtemp(prefix="safety_gate_"),
    }
    # A real arm on the network might serve the same action names.
    local = transport.loopback()
    return [_process(name, options, True, local) for name in (*_nodes(options, SKILLS), "sim")]


def _nodes(options: Mapping[str, str], skills: Collection[str]) -> tuple[str, ...]:
    """Of the built-in `skills`, only those that the cell uses."""
    used = {a.skill for a in load_cell_file(Path(options["cell"]).expanduser()).actions.values()}
    names = (*GATE, *sorted(SKILLS[skill] for skill in used.intersection(skills)))
    elsewhere = set(options.get("without", "").replace(",", " ").split())
    if elsewhere - {"planner", "monitor"}:
        raise InputError(f'without takes planner and monitor, not "{options["without"]}".')
    return tuple(n for n in (SHADOW if _is_on(options, "shadow") else names) if n not in elsewhere)


def _is_on(options: Mapping[str, str], name: str) -> bool:
    value = options.get(name, "").lower()
    if value not in ("", "true", "false"):
        raise InputError(f'{name} is true or false, not "{options[name]}".')
    return value == "true"


def _process(
    name: str, options: Mapping[str, str], use_sim_time: bool, environment: Mapping[str, str]
) -> Process:
    given = {key: value for key, value in options.items() if value and key not in _SWITCHES}
    for key in given.keys() & _PATHS:
        given[key] = str(Path(given[key]).expanduser().resolve())
    arguments = ["--params-file", str(CONFIG / "gate.yaml"), "--enclave", f"/safety_gate/{name}"]
    if params := given.pop("params", None):
        if not Path(params).is_file():
            raise InputError("there is no such parameter file.", params)
        arguments += ["--params-file", params]
    if namespace := given.pop("namespace", None):
        arguments += ["-r", f"__ns:=/{namespace.strip('/')}"]
    if _is_on(options, "view"):
        arguments += ["-p", "view:=true"]
    for key, value in given.items():
        # ROS reads the value as YAML; quoted, a model called 7 stays text.
        arguments += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    # Only these read the ROS clock, to age facts and scenes. /clock would just wake the others.
    if use_sim_time and name in ("verifier", "motion_checker"):
        arguments += ["-p", "use_sim_time:=true"]
    # The nodes' arrays are small: more threads would only fight the others for the cores.
    threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")}
    return Process(name, tuple(arguments), {**threads, **environment})

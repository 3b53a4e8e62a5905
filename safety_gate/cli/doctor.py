"""`safety-gate doctor`."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from safety_gate.cli.model import add_model_options, endpoint_from
from safety_gate.cli.output import print_json, say
from safety_gate.nodes.client import GateClient
from safety_gate.nodes.doctor import Options, examine
from safety_gate.nodes.survey import Survey
from safety_gate.pddl.errors import InputError

FAILED = 1


def configure_doctor(parser: ArgumentParser) -> None:
    parser.epilog = (
        "It only listens. The exit status is 1 if a check fails; warnings pass.\n\n"
        "examples:\n"
        "  safety-gate doctor --cell cell.yaml   # before the gate is started\n"
        "  safety-gate doctor                    # with the running gate's own settings"
    )
    add = parser.add_argument
    add("--cell", default="", help="the cell file (default: the running gate's)")
    add("--namespace", default="", help="the gate's ROS namespace")
    add("--operators", type=Path, help="the public keys (default: the running gate's, or keygen's)")
    add("--key", type=Path, help="your key, if not where keygen puts it")
    add("--use-sim-time", action="store_true", help="the gate will be started with this")
    add(
        "--wait",
        type=float,
        default=Options().patience,
        metavar="SECONDS",
        help="for what is missing to appear (default: %(default)g)",
    )
    add("--json", action="store_true", help="print one JSON document")
    add_model_options(parser)
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> int:
    if not 0 <= arguments.wait < math.inf:
        raise InputError(f"--wait is {arguments.wait}; it must be 0 seconds or more.")
    options = Options(
        arguments.cell,
        arguments.operators,
        arguments.key,
        arguments.use_sim_time,
        endpoint_from(arguments) if arguments.model or arguments.base_url else None,
        arguments.wait,
    )
    checks = []
    with GateClient(arguments.namespace) as gate:
        for name, result in examine(Survey(gate), options):
            checks.append({"check": name, **asdict(result)})
            if not arguments.json:
                status = result.status.upper() if result.remedy else result.status
                say(f"{status:<8} {name:<11} {result.found}")
                if result.remedy:
                    say(f"{'':<20} -> {result.remedy}")
    failures = sum(check["status"] == "failure" for check in checks)
    if arguments.json:
        print_json({"version": 1, "passed": not failures, "checks": checks})
    else:
        say(f"{failures} failure(s)." if failures else "No check failed.")
    return FAILED if failures else 0

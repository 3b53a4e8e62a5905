"""`safety-gate demo`: the real nodes and a simulated kitchen, in a domain of their own."""

import os
import signal
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from safety_gate.arbiter.keys import enrol, load_key
from safety_gate.cli.output import plain, print_json
from safety_gate.cli.scenarios import SCENARIOS, Stage
from safety_gate.nodes.client import GateClient
from safety_gate.nodes.isolation import private_domain
from safety_gate.nodes.launcher import Launcher
from safety_gate.nodes.stack import SIMULATORS, simulated_stack
from safety_gate.nodes.witness import Witness
from safety_gate.pddl.errors import InputError

START_SECONDS = 60.0


def configure_demo(parser: ArgumentParser) -> None:
    parser.epilog = "examples:\n  safety-gate demo\n  safety-gate demo --json --only repair"
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--simulator", choices=SIMULATORS, default=SIMULATORS[0])
    parser.add_argument("--only", action="append", choices=SCENARIOS, help="run just this scenario")
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> int:
    if find_spec("mujoco") is None:
        raise ModuleNotFoundError(name="mujoco")
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def tell(line: str = "") -> None:
        print(plain(line), file=sys.stderr if arguments.json else sys.stdout, flush=True)

    with tempfile.TemporaryDirectory(prefix="safety_gate_") as name, private_domain() as domain:
        folder = Path(name)
        os.environ.update(domain, ROS_LOG_DIR=name)
        enrol("demo operator", folder / "key", folder / "operators.yaml")
        options = {"operators": str(folder / "operators.yaml"), "state_dir": name}
        stack = simulated_stack(options, arguments.simulator)
        tell(f"Starting {len(stack)} processes: {', '.join(p.executable for p in stack)}.")
        with Launcher(stack, folder) as launcher, GateClient() as gate:
            stage = Stage(gate, Witness(gate), load_key(folder / "key"), tell)
            gate.wait(lambda: stage.cell.ready() or launcher.exited(), START_SECONDS)
            _require_running(launcher, folder)
            if not stage.cell.ready():
                reasons = gate.latest.not_ready if gate.latest else ["the arbiter is silent"]
                raise InputError(f"the stack did not start in time. {'; '.join(reasons)}")
            results = []
            for scenario in SCENARIOS:
                if not arguments.only or scenario in arguments.only:
                    started = time.monotonic()
                    result = stage.play(scenario)
                    results.append({**result, "seconds": round(time.monotonic() - started, 1)})
                    _require_running(launcher, folder)

    wrong = [result["name"] for result in results if result["problems"]]
    tell()
    tell(f"Not as expected: {', '.join(wrong)}." if wrong else "Every scenario went as expected.")
    if arguments.json:
        print_json({"scenarios": results})
    return 1 if wrong else 0


def _require_running(launcher: Launcher, logs: Path) -> None:
    for name in launcher.exited():
        output = (logs / f"{name}.log").read_text(encoding="utf-8", errors="replace")
        raise InputError(f"the {name} node exited:\n{output[-2000:]}")

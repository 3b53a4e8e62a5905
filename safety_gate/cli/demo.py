"""`safety-gate demo`: the real nodes and a simulated kitchen, in a domain of their own."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from safety_gate.arbiter.keys import enrol, load_key
from safety_gate.cli.output import plain, print_json
from safety_gate.cli.scenarios import CELLS, SCENARIOS, Stage
from safety_gate.nodes.client import GateClient
from safety_gate.nodes.isolation import private_domain
from safety_gate.nodes.launcher import GRACE_SECONDS, Launcher, end_on_signals
from safety_gate.nodes.stack import SIMULATORS, simulated_stack
from safety_gate.pddl.errors import InputError
from safety_gate.sim import engines

START_SECONDS = 60.0
PR_SET_PDEATHSIG = 1
EXAMPLES = """examples:
  safety-gate demo
  safety-gate demo --view
  safety-gate demo --json --only repair"""


def configure_demo(parser: ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--simulator", choices=SIMULATORS, default=SIMULATORS[0])
    parser.add_argument("--only", action="append", choices=SCENARIOS, help="run just this scenario")
    parser.add_argument("--view", action="store_true", help="show the cell and the dashboard")
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> int:
    engines.require(arguments.simulator, arguments.view)
    if arguments.view:
        _require_qt()
    end_on_signals()

    def tell(line: str = "") -> None:
        print(plain(line), file=sys.stderr if arguments.json else sys.stdout, flush=True)

    chosen = [name for name in SCENARIOS if name in (arguments.only or SCENARIOS)]
    results: list[dict[str, Any]] = []
    with ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="safety_gate_")))
        os.environ.update(held.enter_context(private_domain()), ROS_LOG_DIR=str(folder))
        enrol("demo operator", folder / "key", folder / "operators.yaml")
        dashboard = held.enter_context(_dashboard(folder)) if arguments.view else None

        def seated() -> bool:
            return dashboard is not None and dashboard.poll() is None

        for cell in dict.fromkeys(SCENARIOS[name].cell for name in chosen):
            with _kitchen(cell, arguments, folder, tell, seated) as play:
                if dashboard and dashboard.poll():
                    raise _exited("dashboard", folder)
                results += [play(name) for name in chosen if SCENARIOS[name].cell == cell]
                tell()
                if results[-1]["name"] == chosen[-1] and seated() and sys.stdin.isatty():
                    tell("The gate is yours to try in the dashboard. Close it to end the demo.")
                    while seated():
                        time.sleep(0.1)

    wrong = [result["name"] for result in results if result["problems"]]
    tell(f"Not as expected: {', '.join(wrong)}." if wrong else "Every scenario went as expected.")
    if arguments.json:
        print_json({"scenarios": results})
    return 1 if wrong else 0


@contextmanager
def _kitchen(
    cell: str,
    arguments: Namespace,
    folder: Path,
    tell: Callable[[str], None],
    seated: Callable[[], bool],
) -> Iterator[Callable[[str], dict[str, Any]]]:
    """A new kitchen with a gate of its own, and a function that plays a scenario in it."""
    state = Path(tempfile.mkdtemp(dir=folder))
    options = {
        **CELLS[cell],
        "operators": str(folder / "operators.yaml"),
        "state_dir": str(state),
        "view": str(arguments.view),
    }
    stack = simulated_stack(options, arguments.simulator)
    tell(f"Starting a kitchen with {cell}: {', '.join(p.executable for p in stack)}.")
    with Launcher(stack, state) as launcher, GateClient() as gate:
        stage = Stage(gate, load_key(folder / "key"), tell, seated)

        def require_running() -> None:
            for name in launcher.exited():
                raise _exited(name, state)

        def play(name: str) -> dict[str, Any]:
            started = time.monotonic()
            result = stage.play(name)
            require_running()
            return {**result, "seconds": round(time.monotonic() - started, 1)}

        gate.wait(lambda: stage.cell.ready() or launcher.exited(), START_SECONDS)
        require_running()
        if not stage.cell.ready():
            reasons = gate.latest.not_ready if gate.latest else ["the arbiter is silent"]
            raise InputError(f"the stack did not start in time. {'; '.join(reasons)}")
        stage.release()
        yield play


def _require_qt() -> None:
    """In a process of its own, since Qt aborts the one in which it cannot open a window."""
    trial = "from safety_gate.dashboard.qt import QtWidgets; QtWidgets.QApplication([])"
    tried = subprocess.run([sys.executable, "-P", "-c", trial], capture_output=True, check=False)
    if tried.returncode:
        said = tried.stderr.decode(errors="replace").strip().splitlines()
        raise InputError(
            '--view needs Qt and a display that it can open. Install the extra "dashboard",'
            " check DISPLAY, or leave out --view.\n"
            + "\n".join(said[-1:] if tried.returncode > 0 else said[:3])
        )


@contextmanager
def _dashboard(folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-P", "-m", "safety_gate", "dashboard", "--key", str(folder / "key")]
    with (folder / "dashboard.log").open("wb") as log:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            process_group=0,
            # Even a demo that is killed outright leaves no window behind.
            preexec_fn=partial(ctypes.CDLL(None).prctl, PR_SET_PDEATHSIG, signal.SIGKILL),
        )
    try:
        yield child
    finally:
        child.terminate()
        try:
            child.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


def _exited(name: str, logs: Path) -> InputError:
    output = (logs / f"{name}.log").read_text(encoding="utf-8", errors="replace")
    return InputError(f"the {name} process exited:\n{output[-2000:]}")

"""`safety-gate up`: what the launch files start, without `ros2 launch`."""

import sys
import time
from argparse import ArgumentParser, Namespace

import rclpy  # noqa: F401 (without ROS, say so once rather than in every node)

from safety_gate.nodes.launcher import Launcher, end_on_signals
from safety_gate.nodes.stack import OPTIONS, SIMULATORS, gate_stack, simulated_stack


def configure_up(parser: ArgumentParser) -> None:
    parser.epilog = (
        "examples:\n"
        "  safety-gate up                    # the simulated kitchen\n"
        "  safety-gate up --cell cell.yaml   # your own robot\n"
        "  safety-gate up --cell cell.yaml --shadow true   # judge and log, command nothing\n"
        "  safety-gate up --model qwen3 --base-url http://127.0.0.1:11434/v1"
    )
    for name, description in OPTIONS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", default="", help=description)
    parser.add_argument(
        "--simulator", choices=SIMULATORS, help=f"default: {SIMULATORS[0]}, or none with --cell"
    )
    parser.add_argument("--use-sim-time", action="store_true", help="facts are stamped by /clock")
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> int:
    options = {name: getattr(arguments, name) for name in OPTIONS}
    if arguments.cell and not arguments.simulator:
        stack = gate_stack(options, arguments.use_sim_time)
    else:
        stack = simulated_stack(options, arguments.simulator or SIMULATORS[0])
    end_on_signals()
    with Launcher(stack) as launcher:
        print("Starting. Try `safety-gate status` in another terminal; Ctrl-C ends.", flush=True)
        while not (exited := launcher.exited()):
            time.sleep(0.2)
        print(f"The {exited[0]} node has exited, so the others end too.", file=sys.stderr)
    return 1

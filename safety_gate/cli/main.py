"""Dispatch to a command. Each lives in its own module, imported only when it is called."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from safety_gate.cli.commands import add_command
from safety_gate.cli.output import plain
from safety_gate.pddl.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130

# A command's module has `configure_<command>(parser)`, which sets the default `run`.
COMMANDS = {
    "demo": ("demo", "watch the gate at work in a simulated kitchen"),
    "up": ("up", "start the gate without ros2 launch"),
    "verify": ("verify", "check a plan offline"),
    "rules": ("rules", "work on rule files"),
    "task": ("operate", "give the robot a task"),
    "status": ("operate", "show what the gate is doing, and why"),
    "approve": ("operate", "approve the request that is waiting"),
    "reject": ("operate", "reject the request that is waiting"),
    "stop": ("operate", "stop the arm, until an operator resets"),
    "reset": ("operate", "release a stop; nothing resumes"),
    "make-safe": ("operate", "run the plan that settles the open obligations"),
    "assert": ("operate", "declare what you did or checked by hand"),
    "manual": ("operate", "enter or leave manual mode, for commissioning"),
    "dashboard": ("dashboard", "watch and operate the gate in a window"),
    "init": ("init", "write a working configuration for your robot"),
    "doctor": ("doctor", "check a live system before the first move"),
    "audit": ("audit", "verify, read or replay an audit log"),
    "policy": ("policy", "train and try the small learned policy of the simulated cell"),
    "keygen": ("keygen", "make an operator's key and enrol it"),
    "monitor": ("monitor", "work on failure detectors for learned policies"),
    "evaluate": ("evaluate", "score the gate on a public benchmark"),
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack a name's letters.
    parser = argparse.ArgumentParser(
        prog="safety-gate", description="A gate between AI and a robot arm."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, (module, summary) in COMMANDS.items():
            command = add_command(commands, name, summary)
            if words[:1] == [name]:
                code = import_module(f"safety_gate.cli.{module}")
                getattr(code, f"configure_{name.replace('-', '_')}")(command)
        arguments = parser.parse_args(words)
        return int(arguments.run(arguments))
    except InputError as error:
        return _refuse(str(error))
    except ModuleNotFoundError as error:
        return _refuse(
            f"this command needs the module {error.name}, which is not installed. Source ROS 2,"
            ' or install safety_gate with an extra: "demo" has ROS 2 and the simulator, "train"'
            " has torch."
        )
    except KeyboardInterrupt:
        return INTERRUPTED


def _refuse(message: str) -> int:
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr)
    return BAD_INPUT

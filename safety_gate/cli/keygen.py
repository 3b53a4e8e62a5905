"""`safety-gate keygen`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from safety_gate.arbiter.keys import default_key, default_operators, enrol
from safety_gate.cli.output import say


def configure_keygen(parser: ArgumentParser) -> None:
    parser.epilog = "example:\n  safety-gate keygen night-shift"
    parser.add_argument("name", help="as the audit log will show it")
    parser.add_argument(
        "--key",
        type=Path,
        default=default_key(),
        help="where the private key goes; one that is there is kept (default: %(default)s)",
    )
    parser.add_argument(
        "--operators",
        type=Path,
        default=default_operators(),
        help="the arbiter's list of public keys (default: %(default)s)",
    )
    parser.set_defaults(run=_run)


def _run(arguments: Namespace) -> int:
    enrol(arguments.name, arguments.key, arguments.operators)
    say(f"The key is {arguments.key}, and only you can read it.")
    say(f"{arguments.name} is enrolled in {arguments.operators}.")
    say("The arbiter reads that file when it starts.")
    return 0

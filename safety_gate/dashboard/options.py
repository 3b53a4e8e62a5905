"""The options of `safety-gate dashboard`, which the plugin takes after rqt's `--args`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from safety_gate.arbiter.keys import default_key, load_key
from safety_gate.pddl.errors import InputError


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the gate's ROS namespace")
    seat = parser.add_mutually_exclusive_group()
    seat.add_argument("--key", type=Path, help="your key, if not where keygen puts it")
    seat.add_argument("--watch", action="store_true", help="use no key: only watch and stop")


def find_key(options: Namespace) -> tuple[Ed25519PrivateKey | None, str]:
    """The key, or why there is none. A bad key must not cost anyone the stop button."""
    if options.watch:
        return None, ""
    try:
        return load_key((options.key or default_key()).expanduser()), ""
    except InputError as error:
        return None, str(error)

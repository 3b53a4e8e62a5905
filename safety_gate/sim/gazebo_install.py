"""Where Gazebo is, and the environment that keeps it on this machine."""

import os
import secrets
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from safety_gate.pddl.errors import InputError
from safety_gate.sim.gazebo_server import MODULES

PREFIX = "SAFETY_GATE_GAZEBO"

_ADVICE = (
    "`make gazebo` installs it from conda-forge. With a Gazebo of your own, install its Python"
    f" bindings (on Ubuntu: python3-gz-sim8), and set {PREFIX} to its prefix, such as /usr."
)
# Our own libraries and modules would shadow those of another prefix.
_OURS = ("LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
_ELSEWHERE = ("GZ_RELAY", "GZ_TRANSPORT_IMPLEMENTATION")


@dataclass(frozen=True, slots=True)
class Installation:
    python: str
    environment: dict[str, str]


def find_gazebo() -> Installation:
    """In the prefix that the variable names, the one that `make` fills, or this very Python."""
    environment = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
    private = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"safety_gate_{secrets.token_hex(8)}"}
    named = os.environ.get(PREFIX)
    prefix = Path(named).expanduser().absolute() if named else Path(sys.prefix, "gazebo")
    if any(_holds(prefix, sim) for sim, *_ in MODULES.values()):
        return Installation(str(prefix / "bin/python3"), _activated(prefix, environment) | private)
    if named:
        raise InputError(f"{PREFIX} is {named}, which has no Gazebo for Python. {_ADVICE}")
    with suppress(ModuleNotFoundError):
        if any(find_spec(sim) for sim, *_ in MODULES.values()):
            return Installation(sys.executable, environment | private)
    raise InputError(f"Gazebo is not installed. {_ADVICE}")


def _holds(prefix: Path, module: str) -> bool:
    found = prefix.glob(f"lib/python3*/*-packages/{module.replace('.', '/')}*")
    return (prefix / "bin/python3").exists() and any(found)


def _activated(prefix: Path, environment: dict[str, str]) -> dict[str, str]:
    kept = {
        name: value
        for name, value in environment.items()
        if name not in _OURS and not name.startswith(("GZ_", "QT_PLUGIN", "QT_QPA_PLATFORM_PLUGIN"))
    }
    kept["PATH"] = os.pathsep.join([str(prefix / "bin"), kept.get("PATH", os.defpath)])
    if (prefix / "conda-meta").is_dir():
        kept["OGRE2_RESOURCE_PATH"] = str(prefix / "lib/OGRE-Next")
    return kept

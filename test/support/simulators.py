"""Tests that need Gazebo, and the processes that it starts."""

import os
import time
from pathlib import Path

import pytest

from safety_gate.pddl.errors import InputError
from safety_gate.sim.gazebo_install import PREFIX, find_gazebo


def _missing():
    try:
        find_gazebo()
    except InputError:
        return not os.environ.get(PREFIX)
    return False


needs_gazebo = pytest.mark.skipif(
    _missing(), reason="Gazebo is not installed: `make gazebo` does that, with micromamba"
)
BOTH = ["mujoco", pytest.param("gazebo", marks=needs_gazebo)]


def processes_using(folder):
    """The environments, by process id, of what runs with this folder as its TMPDIR."""
    found = {}
    for file in Path("/proc").glob("[0-9]*/environ"):
        try:
            entries = file.read_text(errors="replace").split("\0")
        except OSError:
            continue
        if f"TMPDIR={folder}" in entries:
            found[int(file.parent.name)] = dict(entry.partition("=")[::2] for entry in entries)
    return found


def wait_until_none_use(folder):
    deadline = time.monotonic() + 60
    while left := processes_using(folder):
        assert time.monotonic() < deadline, f"still running: {sorted(left)}"
        time.sleep(0.05)

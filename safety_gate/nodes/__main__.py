"""How the launcher runs a node: `python -m safety_gate.nodes NAME PARENT_PID --ros-args ...`."""

import ctypes
import os
import signal
import sys
from importlib import import_module

PR_SET_PDEATHSIG = 1

name, parent = sys.argv.pop(1), int(sys.argv.pop(1))
# Even a launcher that is killed outright leaves no node behind.
ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
if os.getppid() == parent:
    sys.exit(import_module(f"safety_gate.nodes.{name}").main())

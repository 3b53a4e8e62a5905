"""`python -m safety_gate.nodes NAME` runs a node where there is no ament index to find it by."""

import sys
from importlib import import_module

sys.exit(import_module(f"safety_gate.nodes.{sys.argv.pop(1)}").main())

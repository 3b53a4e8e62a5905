"""Where a cell's audit log and open obligations are kept."""

import os
import re
from pathlib import Path

from safety_gate.nodes.runtime import GateNode


def declare_state_folder(node: GateNode, cell: str) -> Path:
    given = node.declare("state_dir", "", "Where the audit log and open obligations are kept.")
    home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    name = re.sub(r"[^\w-]", ".", f"{cell}{node.get_namespace().rstrip('/')}")
    return Path(given).expanduser() if given else Path(home, "safety_gate", f"cell-{name}")

"""What every command shares."""

import os
import subprocess
import sys


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    files = "--key", tmp_path / "key", "--operators", tmp_path / "operators.yaml"
    done = subprocess.run(
        [sys.executable, "-m", "safety_gate", "keygen", "café", *files],
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert (done.returncode, rb"caf\xe9 is enrolled" in done.stdout) == (0, True)

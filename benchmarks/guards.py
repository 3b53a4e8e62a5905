"""Takes each guard out of the arbiter in turn, and reports which tests notice.

The stateful test has the first try. A guard that it misses goes to the arbiter's other tests.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tqdm import tqdm

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "test"))
from support.guards import GUARDS  # noqa: E402

STATEFUL = "test/arbiter/test_any_order.py"
TESTS_FAILED = 1


def fails(folder, examples, *selection):
    done = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "-xq", "-p", "no:cacheprovider", *selection],
        cwd=folder,
        env={**os.environ, "SAFETY_GATE_EXAMPLES": str(examples)},
        capture_output=True,
        text=True,
    )
    if done.returncode > TESTS_FAILED:
        raise RuntimeError(done.stdout + done.stderr)
    return done.returncode == TESTS_FAILED


def caught_by(folder, examples):
    if fails(folder, examples, f"{STATEFUL}::TestAnyOrder"):
        return "stateful"
    return "example" if fails(folder, examples, "test/arbiter", "--ignore", STATEFUL) else None


def measure(names, examples):
    with tempfile.TemporaryDirectory() as name:
        folder, results = Path(name), {}
        for part in ("safety_gate", "test", "config"):
            shutil.copytree(ROOT / part, folder / part)
        shutil.copy(ROOT / "pyproject.toml", folder)
        if caught_by(folder, examples):
            raise RuntimeError("the tests fail with every guard in place")
        for guard in tqdm(names, disable=None):
            module, text, without = GUARDS[guard]
            file = folder / f"safety_gate/arbiter/{module}.py"
            source = file.read_text()
            file.write_text(source.replace(text, without))
            results[guard] = caught_by(folder, examples)
            file.write_text(source)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument("--examples", type=int, default=300, help="for the stateful test")
    parser.add_argument("--only", action="append", choices=GUARDS, metavar="GUARD")
    arguments = parser.parse_args()
    results = measure(arguments.only or list(GUARDS), arguments.examples)
    missed = [guard for guard, test in results.items() if test is None]
    if arguments.json:
        print(json.dumps({"guards": len(results), "missed": missed, "caught": results}, indent=2))
    else:
        for guard, test in results.items():
            print(f"{guard:45} {test or 'MISSED'}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())

"""`safety-gate audit` on a long log of the kitchen cell, timed as whole commands.

The log holds random tasks in random worlds, each checked by the real verifier before every step.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from safety_gate.arbiter.audit import AuditLog
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.commands import Record
from safety_gate.arbiter.events import Submitted
from safety_gate.arbiter.grounds import load_grounds, start_record
from safety_gate.arbiter.settings import Settings
from safety_gate.arbiter.story import Line, Note
from safety_gate.verifier.questions import Checked, Question
from safety_gate.verifier.review import Reviewer
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.verdict import Atom, Situation, Step, Value, written

CELL = load_cell_file(CONFIG / "kitchen/cell.yaml")
GOALS_PER_STEP = 3


def tasks(reviewer: Reviewer) -> Iterator[Record]:
    """Things are moved about at random. A plan that is not simply allowed ends at once."""
    draw, start = random.Random(0), reviewer.verifier.facts()
    facts: dict[Atom, Value] = {a: v for a, v in start.items() if a[0] in CELL.sensed}
    things = ["cup", "pan", "cloth", "knife"]
    while True:
        task = f"{draw.getrandbits(48):012x}"
        steps: tuple[Step, ...] = ()
        for thing in draw.sample(things, draw.randint(1, 3)):
            steps += ("pick", thing), ("place", thing, draw.choice(["tray", "counter", "hotplate"]))
        facts["person-near",] = draw.random() < 0.2
        yield Record("submitted", {"plan": Submitted(task, steps, label="tidy up")})
        yield Record("note", {"task": task, "note": Note("plan", "plan", tuple(map(Line, steps)))})
        for done in range(len(steps) + 1):
            question = Question("check", Situation(dict(facts)), steps[done:])
            answer = reviewer.answer(question)
            assert isinstance(answer, Checked)
            yield Record("answer", {"task": task, "question": question, "answer": answer})
            allowed = answer.verdict.decision == "allow"
            if not allowed or done == len(steps):
                break
            step = steps[done]
            yield Record("note", {"task": task, "note": Note("step", written(step))})
            motion = Record("motion", {"step": step, "device": "arm", "seconds": 1.0})
            yield from [motion] * GOALS_PER_STEP
            yield Record("step-done", {"task": task, "step": step})
            facts |= {**answer.sensed, **answer.assumed}
        outcome = "completed" if allowed else "vetoed"
        yield Record("end", {"task": task, "outcome": outcome, "reason": ""})


def write(path: Path, count: int) -> None:
    grounds, log = load_grounds(CELL), AuditLog(path)
    start = start_record(Settings(CELL.name, "benchmark", CELL.actions, {}, 0.5), grounds)
    log.append(start.kind, start.details, time.time())
    for _, record in zip(range(count - 1), tasks(grounds.reviewer()), strict=False):
        log.append(record.kind, record.details, time.time())
    log.sync()
    log.close()


def timed(*words: object) -> tuple[float, str]:
    """CPU seconds, and the output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "safety_gate", "audit", *map(str, words)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 2), output


def measure(path: Path, count: int) -> dict[str, float]:
    write(path, count)
    replay, report = timed("replay", path, "--json")
    return {
        "records": count,
        "verdicts": json.loads(report)["verdicts"],
        "megabytes": round(path.stat().st_size / 1e6, 1),
        "verify": timed("verify", path)[0],
        "show": timed("show", path)[0],
        "show last": timed("show", path, "last")[0],
        "replay": replay,
        "replay --rules": timed("replay", path, *(f"--rules={r}" for r in CELL.rules))[0],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(Path(folder, str(i)), n) for i, n in enumerate(arguments.records)]
    if arguments.json:
        print(json.dumps(rows, indent=2))
        return
    print("Commands are in CPU seconds.")
    for name in rows[0]:
        print(f"{name:<16}", *(f"{row[name]:>10,}" for row in rows))


if __name__ == "__main__":
    main()

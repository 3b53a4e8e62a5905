"""A task's story as lines of text."""

from collections.abc import Iterable, Iterator, Sequence

from safety_gate.arbiter.story import Line, Note
from safety_gate.verifier.verdict import Finding, written

_MARKS = {"": " ", "added": "+", "dropped": "-", "moved": "~"}


def note_lines(note: Note) -> Iterator[str]:
    yield f"verdict: {note.text}" if note.kind == "findings" else note.text
    yield from plan_lines(note.plan)
    yield from finding_lines(note.findings)


def plan_lines(plan: Sequence[Line]) -> Iterator[str]:
    number = 0
    for line in plan:
        number += line.change != "dropped"
        shown = "" if line.change == "dropped" else f"{number}."
        text = f"  {_MARKS.get(line.change, '?')} {shown:>3} {written(line.step)}"
        yield f"{text:<44} {line.change}".rstrip()


def finding_lines(findings: Iterable[Finding]) -> Iterator[str]:
    for finding in findings:
        where = f"at step {finding.step}" if finding.step else "before any step"
        yield f"  ! {finding.severity} {where}, {finding.rule}: {finding.reason}"

"""What people are told about a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Literal

from safety_gate.verifier.verdict import Atom, Finding, Step, Value, written

Outcome = Literal["completed", "vetoed", "rejected", "refused", "stopped", "cancelled"]


@dataclass(frozen=True, slots=True)
class Line:
    step: Step
    change: str = ""
    """Empty, "added", "moved" or "dropped"."""


@dataclass(frozen=True, slots=True)
class Note:
    kind: str
    text: str
    plan: tuple[Line, ...] = ()
    findings: tuple[Finding, ...] = ()


def difference(
    given: Sequence[Step], steps: Sequence[Step], origins: Sequence[int | None]
) -> tuple[Line, ...]:
    """`steps`, marked against `given`, with the dropped ones where they stood."""
    used = set(origins)
    lines: list[Line] = []
    matcher = SequenceMatcher[int | None](None, range(len(given)), origins, autojunk=False)
    for operation, old_start, old_end, start, end in matcher.get_opcodes():
        lines += [Line(given[i], "dropped") for i in range(old_start, old_end) if i not in used]
        for step, origin in zip(steps[start:end], origins[start:end], strict=True):
            change = "" if operation == "equal" else "added" if origin is None else "moved"
            lines.append(Line(step, change))
    return tuple(lines)


def stated(atom: Atom, value: Value) -> str:
    if isinstance(value, bool):
        return written(atom) if value else f"not {written(atom)}"
    return f"{written(atom)} UNKNOWN" if value is None else f"{written(atom)} = {value:g}"


def note_of(kind: str, details: Mapping[str, Any]) -> Note | None:
    """What an audit record says to people, if anything."""
    if kind == "note":
        note: Note = details["note"]
        return note
    if kind == "end":
        return Note(kind, f"{details['outcome']}: {details['reason']}")
    if kind == "stop":
        return Note(kind, f"stop {details['epoch']}: {details['reason']}")
    if kind == "order":
        result = f"refused, {details['refusal']}" if details["refusal"] else "accepted"
        return Note(kind, f"{details['verb']} by {details['operator'] or 'a stranger'}: {result}")
    return None

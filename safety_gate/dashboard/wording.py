"""What each part of the window says. Every tone comes with a word or a sign."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from diagnostic_msgs.msg import DiagnosticStatus

from safety_gate.arbiter.story import Line, Note
from safety_gate.dashboard.board import LOST_SECONDS, STALE_SECONDS, Board
from safety_gate.nodes import conversions
from safety_gate.pddl.text import shortened
from safety_gate.verifier.verdict import Finding, Step

Tone = Literal["plain", "quiet", "good", "active", "warn", "bad", "model", "dropped", "lost"]

CONNECT_SECONDS = 2 * LOST_SECONDS
SHORT_PLAN = 10
"""Rows. In a longer one the reasons could be out of sight."""
MOST_ROWS = 120
MODEL = "a model's words"
_ASKS = "needs approval"
_SEVERITIES: dict[str, tuple[str, str, Tone]] = {
    "warn": ("△", "warning", "warn"),
    "escalate": ("▲", _ASKS, "warn"),
    "veto": ("✕", "veto", "bad"),
}
_CHANGES = {"added": "+ added by repair", "moved": "↕ moved by repair"}


@dataclass(frozen=True, slots=True)
class Row:
    sign: str
    text: str
    tone: Tone = "plain"
    remark: str = ""
    nested: bool = False
    """It belongs to the row above."""


@dataclass(frozen=True, slots=True)
class Headline:
    title: str
    detail: str
    tone: Tone


def headline(board: Board, address: str) -> Headline:
    state = board.state
    if board.stop_overdue:
        detail = "Use the hardware emergency stop. The arbiter has not answered; still trying."
        return Headline("✕ STOP NOT CONFIRMED", detail, "bad")
    if board.stop:
        return Headline("■ STOPPING…", "Waiting for the arbiter to confirm.", "bad")
    if not board.live:
        return _absence(board, address)
    if state.phase == "shadow":
        return Headline("◇ SHADOW MODE", "Nothing is gated, and STOP stops nothing.", "warn")
    if state.stop_reasons:
        return Headline("■ STOPPED", "Nothing runs until an operator resets the stop.", "bad")
    if state.request:
        first, *others = [row.text for row in _reasons(state)] or ["an operator has to decide."]
        more = f" (1 of {len(others) + 1} reasons)" if others else ""
        return Headline("▲ WAITING FOR APPROVAL", f"Why: {shortened(first, 160)}{more}", "warn")
    if state.manual:
        return Headline("◆ MANUAL MODE", "No plan runs. People may move the arm.", "warn")
    if state.phase in (state.RUNNING, state.VERIFYING):
        return _progress(state)
    if board.task:
        return Headline("▷ PLANNING", f"The arm may start to move: {board.task}", "active")
    if state.not_ready:
        return Headline("△ NOT READY", _sentence(state.not_ready[0]), "warn")
    if state.memory.obligations:
        return Headline("△ IDLE, NOT YET SAFE", "An obligation is still open.", "warn")
    ends = [note.text.partition(":")[0] for note in board.notes if note.kind == "end"]
    last = f" The last one was {ends[-1]}." if ends and not board.complaint else ""
    return Headline("● READY", f"No task is running.{last}", "good")


def _absence(board: Board, address: str) -> Headline:
    if not board.was_live and board.now() - board.opened_at < CONNECT_SECONDS:
        return Headline("○ CONNECTING…", f"Listening to {address}.", "quiet")
    if board.state is None:
        detail = f"Nothing publishes {address}. Is the gate running?"
        return Headline("✕ NO ARBITER", detail, "lost")
    detail = f"Silent for {duration(board.silence)}. The arm's state is unknown. STOP may not work."
    return Headline("✕ ARBITER LOST", detail, "lost")


def _progress(state: Any) -> Headline:
    steps = [x.step for x in conversions.to_lines(state.plan) if x.change != "dropped"]
    done = state.steps_done
    if done >= len(steps) or (state.phase == state.VERIFYING and not done):
        return Headline("▷ CHECKING", "The plan is being verified.", "active")
    # The check between two steps is too short to read, so it counts as part of the next.
    detail = f"Step {done + 1} of {len(steps)}: {spoken(steps[done])}"
    return Headline("▶ RUNNING", detail, "active")


def obstacle_to_a_task(board: Board) -> str:
    state = board.state
    if not board.live:
        return "the arbiter is not heard"
    if board.stop or state.stop_reasons:
        return "the gate is stopped"
    if state.manual or state.phase == "shadow":
        return f"the gate is in {state.phase} mode"
    if board.task or state.phase != state.IDLE:
        return "another task is under way"
    return "" if board.planner_present else "there is no planner"


def spoken(step: Step) -> str:
    return " ".join(step)


def plan(board: Board) -> tuple[str, list[Row]]:
    """A title, and the steps with each finding under its own."""
    state = board.state
    if state is None:
        return "Plan", []
    if state.phase not in (state.RUNNING, state.VERIFYING, state.WAITING) and not state.plan:
        return "Last task", list(_last_task(list(board.notes)))
    title = f"Plan: {shortened(state.label, 200)}" if state.label else "Plan"
    started = state.phase == state.RUNNING or state.steps_done
    current = state.steps_done + 1 if started else 0
    placed = [(f.step, f) for f in conversions.to_findings(state.findings)]
    rows = list(_steps(conversions.to_lines(state.plan), placed, 1, current))
    if state.phase == state.RUNNING:  # No step runs while an escalation lacks its approval.
        rows = [replace(row, remark=row.remark.replace(_ASKS, "approved", 1)) for row in rows]
    return title, rows


def excerpt(rows: list[Row]) -> list[Row]:
    """Those around the running step. Laying out thousands would hold up the stop button."""
    current = next((index for index, row in enumerate(rows) if row.tone == "active"), 0)
    start = max(0, min(current - MOST_ROWS // 2, len(rows) - MOST_ROWS))
    before, after = (
        [Row("…", f"{count:,} more lines", "quiet")] if count > 0 else []
        for count in (start, len(rows) - start - MOST_ROWS)
    )
    return [*before, *rows[start : start + MOST_ROWS], *after]


def faded(rows: Iterable[Row]) -> list[Row]:
    return [row if row.tone == "dropped" else replace(row, tone="quiet") for row in rows]


def _place(finding: Finding, done: int) -> int:
    return finding.step and finding.step + done


def _steps(
    lines: Sequence[Line], findings: Iterable[tuple[int, Finding]], number: int, current: int
) -> Iterator[Row]:
    at: dict[int, list[Finding]] = {}
    for step, finding in findings:
        at.setdefault(step, []).append(finding)
    yield from (_finding(f, "before any step") for f in at.pop(0, []))
    for line in lines:
        if line.change == "dropped":
            yield Row("", spoken(line.step), "dropped", "− dropped by repair")
            continue
        text, remark = f"{number}. {spoken(line.step)}", _CHANGES.get(line.change, line.change)
        if number == current:
            yield Row("▶", text, "active", remark)
        else:
            yield (
                Row("✓", text, "quiet", remark)
                if number < current
                else Row("", text, remark=remark)
            )
        yield from (_finding(f, nested=True) for f in at.pop(number, []))
        number += 1
    yield from (_finding(f, "at the end") for rest in at.values() for f in rest)


def _finding(finding: Finding, where: str = "", nested: bool = False) -> Row:
    sign, word, tone = _SEVERITIES.get(finding.severity, ("?", finding.severity, "bad"))
    source = finding.rule
    if finding.category == "model":
        source, tone = MODEL, "model"
    return Row(sign, finding.reason, tone, " · ".join(filter(None, (where, word, source))), nested)


def _last_task(notes: list[Note]) -> Iterator[Row]:
    ends = [index for index, note in enumerate(notes) if note.kind == "end"]
    if not ends:
        yield Row("–", "None yet.", "quiet")
        return
    end = notes[ends[-1]]
    yield _note(end)
    story = notes[ends[-2] + 1 if len(ends) > 1 else 0 : ends[-1]]
    if end.text.startswith("completed"):
        return
    kinds = [note.kind for note in story]
    steps = [note for note in story if note.kind == "step"]
    judged = [note for note in story if note.findings or note.kind in ("repair", "request")]
    if steps:
        yield Row("", f"It had reached {steps[-1].text}.", "quiet")
        judged = [note for note in story[_last(kinds, "step") :] if note.findings]
    if not judged:
        return
    lines = judged[-1].plan
    if not lines and not steps and len(judged) == 1 and "plan" in kinds:
        lines = story[_last(kinds, "plan")].plan  # No repair came between the two.
    if lines and not steps:
        yield from _steps(lines, ((f.step, f) for f in judged[-1].findings), 1, 0)
    else:
        yield from (_finding(finding, nested=True) for finding in judged[-1].findings)


def _last(kinds: list[str], kind: str) -> int:
    return len(kinds) - 1 - kinds[::-1].index(kind)


def request(state: Any) -> tuple[str, list[Row]]:
    """A title, and what gets signed: the steps that remain, each with its findings."""
    waiting, done = state.request[0], state.steps_done
    placed = [(_place(f, done), f) for f in conversions.to_findings(waiting.findings)]
    placed += [(f.step, f) for f in conversions.to_findings(state.findings) if f.severity == "warn"]
    rows = list(_steps(conversions.to_lines(waiting.plan), placed, done + 1, 0))
    if len(rows) > SHORT_PLAN:
        rows = [*_reasons(state), *rows]
    task = f"For “{shortened(state.label, 160)}”, the" if state.label else "The"
    return f"{task} robot wants to{' go on and' if done else ''}:", rows


def _reasons(state: Any) -> list[Row]:
    waiting, rows = state.request[0], []
    for finding in conversions.to_findings(waiting.findings):
        step = _place(finding, state.steps_done)
        rows.append(_finding(finding, f"step {step}" if step else "before any step"))
    changes = [line.change for line in waiting.plan if line.change]
    if changes:
        counts = ", ".join(f"{changes.count(kind)} {kind}" for kind in sorted(set(changes)))
        rows.append(
            Row("▲", f"the plan broke a rule, so its steps were changed: {counts}.", "warn")
        )
    return rows


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 180 else f"{seconds // 60:.0f} min"


def stop(state: Any) -> list[Row]:
    rows = [Row("■", _sentence(reason), "bad") for reason in state.stop_reasons]
    return [*rows, Row("◆", "Manual mode is on.", "warn")] if state.manual else rows


def obligations(board: Board) -> list[Row]:
    state, rows = board.state, []
    for owed in conversions.to_obligations(state.memory.obligations):
        remarks = [owed.rule]
        if owed.seconds_left is not None:
            left = owed.seconds_left - board.silence
            remarks.append(f"{duration(abs(left))} {'overdue' if left < 0 else 'left'}")
        if owed.steps_left is not None:
            remarks.append(f"steps left: {owed.steps_left}")
        rows.append(Row("△", owed.reason, "warn", " · ".join(remarks)))
    if rows and state.make_safe_plan:
        steps = ", then ".join(map(spoken, conversions.to_steps(state.make_safe_plan)))
        rows.append(Row("", f"To make it safe: {steps}."))
    return rows


def make_safe_hint(board: Board) -> str:
    state = board.state
    if not board.live:
        return "As last heard. Check the cell yourself."
    if state.stop_reasons or state.manual:
        return "Reset the stop first." if state.stop_reasons else "Leave manual mode first."
    if state.phase != state.IDLE:
        return "The running plan has to settle this."
    if state.make_safe_plan:
        return "The arm will move."
    return "No plan settles this yet. If you do it by hand, say so with safety-gate assert."


def health(board: Board) -> list[Row]:
    """Troubles first."""
    if not board.live:
        return [Row("✕", "arbiter", "bad", "not heard"), Row("?", "all others", "quiet", "unknown")]
    rows = [Row("✓", "arbiter", "good")]
    present = board.planner_present
    rows.append(Row("✓", "planner", "good") if present else Row("△", "planner", "warn", "absent"))
    for source, (status, heard_at) in board.sources.items():
        if board.now() - heard_at > STALE_SECONDS:
            rows.append(Row("?", source, "warn", "no recent report"))
        elif status.level == DiagnosticStatus.OK:
            rows.append(Row("✓", source, "good"))
        elif status.level == DiagnosticStatus.WARN:
            rows.append(Row("△", source, "warn", status.message))
        else:
            rows.append(Row("✕", source, "bad", status.message))
    told = {row.remark for row in rows}
    rows += [Row("✕", reason, "bad") for reason in board.state.not_ready if reason not in told]
    if unknown := board.unknown_facts:
        rows.append(Row("△", "sensors", "warn", f"unknown: {shortened(', '.join(unknown), 120)}"))
    alive = ", ".join(row.text for row in rows if row.tone == "good")
    return [*(row for row in rows if row.tone != "good"), Row("✓", f"Alive: {alive}", "good")]


def decisions(board: Board) -> Iterator[Row]:
    """Newest first."""
    for note in reversed(board.notes):
        if note.kind == "order" and re.fullmatch("(approve|reject) .*: accepted", note.text):
            continue  # The note after it says the same.
        yield _note(note)
        if note.kind == "findings":
            for row in (_finding(finding, nested=True) for finding in note.findings):
                yield replace(row, remark=MODEL if row.tone == "model" else "")


def _note(note: Note) -> Row:
    if note.kind == "model":
        return Row("❝", note.text, "model", MODEL)
    text = f"verdict: {note.text}" if note.kind == "findings" else note.text
    text = text if note.kind == "approved" else _sentence(text)  # That starts with a name.
    if note.kind in ("request", "approved"):
        text = re.sub(r"(\d+)-[0-9a-f]+$", r"request \1", text)
    if note.kind == "end":
        return (
            Row("✓", text, "good") if note.text.startswith("completed") else Row("✕", text, "bad")
        )
    if note.kind in ("stop", "halt"):
        return Row("■", text, "bad")
    return Row("·", text, "quiet" if note.kind == "step" else "plain")


def complaint(board: Board) -> list[Row]:
    if (note := board.complaint) is None:
        return []
    return [_note(note) if note.kind == "model" else Row("✕", note.text, "bad")]


def score(board: Board) -> Row:
    if not board.scores:
        return Row("–", "No learned policy has been scored.", "quiet")
    last, age = board.scores[-1], board.now() - board.scored_at
    remarks = [f"step {last.step}"]
    if age > STALE_SECONDS:
        remarks.append(f"{duration(age)} ago")
    if not last.calibrated and last.successes_needed:
        remarks.append(f"not calibrated: {last.successes} of {last.successes_needed} successes")
    remark = " · ".join(remarks)
    if last.alarm:
        return Row("✕", f"Alarm: {last.alarm}", "bad", remark)
    if math.isnan(last.score):
        return Row("?", "Not scored", "warn", remark)
    if last.warning:
        return Row("△", "Warning: near the limit", "warn", remark)
    return Row("✓", "Within the band", "quiet" if age > STALE_SECONDS else "good", remark)


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]

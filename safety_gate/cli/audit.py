"""`safety-gate audit`: verify, read and replay an audit log."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safety_gate.arbiter.audit import LOG, BrokenChainError, Entry, Head, read_log
from safety_gate.arbiter.story import Line
from safety_gate.cli.commands import add_command
from safety_gate.cli.output import print_json, say
from safety_gate.cli.story import finding_lines, note_lines, plan_lines
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import shortened
from safety_gate.verifier.verdict import written

if TYPE_CHECKING:  # Verifying a log needs neither pydantic nor the verifier.
    from safety_gate.arbiter.history import Episode, Event, Overview
    from safety_gate.arbiter.replay import Report

FAULTY = 1
NOTEWORTHY = 3


def configure_audit(parser: ArgumentParser) -> None:
    parser.epilog = "example:\n  safety-gate audit show audit.jsonl last"
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, summary: str, statuses: str, *examples: str) -> ArgumentParser:
        listed = f"\n  safety-gate audit {name} ".join(("examples:", *examples))
        command = add_command(commands, name, summary, f"{listed}\n\nexit status: {statuses}")
        command.add_argument("--json", action="store_true", help="print one JSON document")
        return command

    verify = add(
        "verify",
        "find the first record that was changed, removed or reordered",
        "0 intact, 1 tampered with, 2 bad input, 3 intact but for a torn last line",
        "audit.jsonl",
        "audit.jsonl --head 412:9f2c...",
    )
    show = add(
        "show",
        "list the tasks, or tell one task's story",
        "0, 1 if the chain is broken, 2 bad input",
        "audit.jsonl",
        "audit.jsonl last",
    )
    replay = add(
        "replay",
        "work out every verdict again, and check every signature",
        "0 all agrees, 1 something does not, 2 bad input, 3 --rules would change decisions",
        "audit.jsonl",
        "audit.jsonl --rules new_rules.yaml",
    )
    for command, run in ((verify, _verify), (show, _show), (replay, _replay)):
        command.add_argument("log", type=Path, help="the log, or the arbiter's state_dir")
        command.add_argument(
            "--head", type=_head, action="append", default=[], metavar="RECORDS:HASH",
            help="a head that the arbiter published; may be repeated",
        )  # fmt: skip
        command.set_defaults(run=run)
    show.add_argument("task", nargs="?", help='a task\'s id, the start of it, or "last"')
    replay.add_argument(
        "--rules", type=Path, action="append", metavar="FILE",
        help="list the decisions that these would change, in place of all the logged rules",
    )  # fmt: skip
    head = add("head", "print a running gate's head, to keep elsewhere", "0, or 2", ">> heads.txt")
    head.add_argument("--namespace", default="", help="the gate's ROS namespace")
    head.set_defaults(run=_published_head)


def _head(text: str) -> Head:
    if not (found := re.fullmatch(r"0*([1-9][0-9]{0,17}):([0-9a-f]{64})", text.strip().lower())):
        raise ArgumentTypeError("write the number of records, a colon, and 64 hexadecimal digits")
    return Head(int(found[1]), found[2])


class _Reading:
    """One pass over a log. It ends where the chain breaks, and keeps why."""

    def __init__(self, arguments: Namespace) -> None:
        self._path: Path = arguments.log / LOG if arguments.log.is_dir() else arguments.log
        self._heads: list[Head] = arguments.head
        self.head = Head(0, "")
        self.broken: BrokenChainError | None = None

    def entries(self, detailed: Callable[[int, str], bool]) -> Iterator[Entry]:
        with ExitStack() as stack:
            on_bytes: Callable[[int], object] = int
            if sys.stderr.isatty() and self._path.is_file():
                from tqdm import tqdm

                size = self._path.stat().st_size
                bar = tqdm(total=size, unit="B", unit_scale=True, leave=False, delay=0.5)
                on_bytes = stack.enter_context(bar).update
            try:
                for entry in read_log(self._path, self._heads, detailed, on_bytes):
                    self.head = Head(entry["number"], entry["hash"])
                    yield entry
            except BrokenChainError as error:
                self.broken = error

    @property
    def tampered(self) -> bool:
        return self.broken is not None and self.broken.problem != "torn"

    def document(self) -> dict[str, Any]:
        broken = self.broken
        return {
            "status": broken.problem if broken else "intact",
            "records": self.head.records,
            "head": None if self.tampered or not self.head.records else str(self.head),
            "record": broken and broken.record,
            "line": broken and broken.line,
            "reason": broken and broken.message,
        }

    def tell_break(self) -> None:
        if self.broken:
            say(f"{'TAMPERED WITH' if self.tampered else 'Torn'}: {self.broken}")


def _verify(arguments: Namespace) -> int:
    reading = _Reading(arguments)
    for _ in reading.entries(lambda _number, _kind: False):
        pass
    if arguments.json:
        print_json(reading.document())
    else:
        reading.tell_break()
        if not reading.tampered:
            say(f"The chain of {reading.head.records:,} records is intact. Head: {reading.head}")
            vouched = max((head.records for head in arguments.head), default=0)
            if not vouched:
                say("Only a published head (--head) can reveal a cut tail or a full rewrite.")
            else:
                say(f"The published head vouches for records 1 to {vouched:,}.")
    return FAULTY if reading.tampered else NOTEWORTHY if reading.broken else 0


def _published_head(arguments: Namespace) -> int:
    from safety_gate.msg import AuditHead
    from safety_gate.nodes.client import GateClient
    from safety_gate.nodes.runtime import LATCHED

    heard: list[Any] = []
    with GateClient(arguments.namespace) as gate:
        gate.node.create_subscription(AuditHead, "arbiter/audit_head", heard.append, LATCHED)
        gate.state()
        if not gate.wait(lambda: heard):
            raise InputError("the arbiter has published no head. See `safety-gate status`.")
    head = Head(heard[-1].records, heard[-1].hash)
    if arguments.json:
        print_json({"head": str(head)})
    else:
        say(str(head))
    return 0


def _show(arguments: Namespace) -> int:
    from safety_gate.arbiter.history import OVERVIEW_KINDS, Overview

    reading, overview = _Reading(arguments), Overview()
    for entry in reading.entries(lambda _number, kind: kind in OVERVIEW_KINDS):
        overview.take(entry)
    if arguments.task is not None:
        document = _show_stories(arguments, reading, overview)
    else:
        document = _show_overview(arguments, overview)
    if arguments.json:
        print_json({"chain": reading.document(), **document})
    else:
        reading.tell_break()
    return FAULTY if reading.tampered else 0


def _show_overview(arguments: Namespace, overview: "Overview") -> dict[str, Any]:
    if arguments.json:
        events = [_event_document(event) for event in overview.events]
        return {"tasks": list(map(asdict, overview.tasks)), "events": events}
    rows = [(event.record, event.time, list(note_lines(event.note))) for event in overview.events]
    rows += [
        (task.first, task.time, [f"task {task.task}  {task.outcome:<10} {shortened(task.label)}"])
        for task in overview.tasks
    ]
    say(f"{'record':>7}  UTC")
    for record, time, lines in sorted(rows):
        _say_beside(f"{record:>7}  {_clock(time)}  ", lines)
    return {}


def _show_stories(arguments: Namespace, reading: _Reading, overview: "Overview") -> dict[str, Any]:
    from safety_gate.arbiter.history import story

    tasks = _chosen(overview.tasks, arguments.task, reading)
    stretches = [
        (task, range(task.first, (task.last or reading.head.records) + 1)) for task in tasks
    ]
    entries = []
    for entry in _Reading(arguments).entries(lambda n, _: any(n in span for _, span in stretches)):
        if "details" in entry:
            entries.append(entry)
        if entry["number"] == max(span[-1] for _, span in stretches):
            break
    documents = []
    for task, span in stretches:
        events = list(story(task, (entry for entry in entries if entry["number"] in span)))
        documents.append({**asdict(task), "story": list(map(_event_document, events))})
        if not arguments.json:
            _tell(task, events)
    return {"tasks": documents}


def _chosen(tasks: "list[Episode]", name: str, reading: _Reading) -> "list[Episode]":
    """The gate's own make-safe tasks are numbered in each run, so an id may come twice."""
    found = tasks[-1:] if name == "last" else [task for task in tasks if task.task == name]
    found = found or [task for task in tasks if task.task.startswith(name)]
    if not found:
        before = f" before its chain breaks ({reading.broken})" if reading.tampered else ""
        raise InputError(f'the log has no task "{name}"{before}. Leave it out to list them.')
    if len(ids := {task.task for task in found}) > 1:
        raise InputError(f'"{name}" starts several ids: {shortened(", ".join(sorted(ids)), 200)}')
    return found


def _tell(task: "Episode", events: "list[Event]") -> None:
    say(f"Task {task.task}, given {_clock(task.time)} UTC: {task.label}")
    for event in events:
        _say_beside(f"{event.record:>7}  {event.time[11:23]}  ", note_lines(event.note))
    if task.outcome == "unfinished":
        say(f"unfinished: {task.reason}")


def _event_document(event: "Event") -> dict[str, Any]:
    note = event.note
    return {
        "record": event.record,
        "time": event.time,
        "kind": note.kind,
        "text": note.text,
        "plan": [{"step": written(line.step), "change": line.change} for line in note.plan],
        "findings": list(map(asdict, note.findings)),
    }


def _replay(arguments: Namespace) -> int:
    from safety_gate.arbiter.replay import KINDS, Replay
    from safety_gate.verifier.rules import load_rules

    reading = _Reading(arguments)
    replay = Replay(load_rules(arguments.rules) if arguments.rules else None)
    for entry in reading.entries(lambda _number, kind: kind in KINDS):
        replay.take(entry)
    report = replay.report
    if report.unfit_runs and len(report.unfit_runs) == report.runs:
        raise InputError(report.unfit_runs[-1].reason)
    if arguments.json:
        document = asdict(report)
        for change in document["changes"]:
            change["steps"] = list(map(written, change["steps"]))
        print_json({"chain": reading.document(), **document})
    else:
        _tell_report(report, bool(arguments.rules))
        reading.tell_break()
    if reading.tampered or report.discrepancies:
        return FAULTY
    return NOTEWORTHY if report.changes or report.unfit_runs else 0


def _tell_report(report: "Report", with_rules: bool) -> None:
    for change in report.changes:
        say(f"record {change.record}, {_clock(change.time)} UTC, task {change.task} {change.label}")
        say(f"  was {change.was}, would be {change.now}")
        for line in plan_lines(list(map(Line, change.steps))):
            say(line)
        for word, findings in (("new", change.new_findings), ("gone", change.gone_findings)):
            for line in finding_lines(findings):
                say(f"{line} ({word})")
    for run in report.unfit_runs:
        say(f"The run from record {run.record} was not compared: {run.reason}")
    for fault in report.discrepancies:
        say(f"DISAGREES: record {fault.record}, {_clock(fault.time)} UTC: {fault.reason}.")
    say(
        f"Verdicts: {report.verdicts:,}. Plans found by search: {report.repairs:,}."
        f" Signatures: {report.signatures:,}. Steps started: {report.steps:,}."
        f" Discrepancies: {len(report.discrepancies):,}."
    )
    if report.unchecked:
        say(f"Not repeated: {report.unchecked:,} questions that gave no plan or verdict.")
    if with_rules:
        say(f"Decisions that the new rules would change: {len(report.changes):,}.")


def _say_beside(margin: str, lines: Iterable[str]) -> None:
    for line in lines:
        say(margin + line)
        margin = " " * len(margin)


def _clock(time: str) -> str:
    return time[:19].replace("T", " ")

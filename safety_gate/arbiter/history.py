"""What a log tells people: an overview, and each task's story."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from safety_gate.arbiter.audit import Entry
from safety_gate.arbiter.records import answer_of, note_in, order_of, question_of, reading
from safety_gate.arbiter.story import Note, note_of, stated
from safety_gate.verifier.questions import Checked, Searched
from safety_gate.verifier.verdict import Atom, Value, written

OVERVIEW_KINDS = frozenset(
    {"start", "torn", "lost", "submitted", "end", "stop", "order", "observed"}
)
_NOTHING_OWED = "nothing is owed"


@dataclass(frozen=True, slots=True)
class Event:
    record: int
    time: str
    note: Note


@dataclass(slots=True)
class Episode:
    """A task's stretch of the log."""

    task: str
    label: str
    time: str
    first: int
    last: int | None = None
    """None if the log ends first."""
    outcome: str = "unfinished"
    reason: str = "the log ends here"


@dataclass(slots=True)
class Overview:
    tasks: list[Episode] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    """Starts, stops, orders, and what shadow mode observed."""
    _open: dict[str, Episode] = field(default_factory=dict)

    def take(self, entry: Entry) -> None:
        kind, number = entry["kind"], entry["number"]
        if kind not in OVERVIEW_KINDS:
            return
        with reading(entry):
            details = entry["details"]
            if kind == "submitted":
                plan = details["plan"]
                label = plan["label"] or plan["goal"] or " ".join(map(written, plan["steps"]))
                self.tasks.append(Episode(str(plan["task"]), str(label), entry["time"], number))
                self._open[plan["task"]] = self.tasks[-1]
            elif kind == "end":
                if (task := self._open.pop(details["task"], None)) is None:
                    return  # A full disk lost its start.
                task.last, task.outcome, task.reason = number, details["outcome"], details["reason"]
            else:
                self.events += [Event(number, entry["time"], note) for note in _notes(entry)]
            while kind == "start" and self._open:
                left = self._open.popitem()[1]
                left.last, left.reason = number - 1, "the arbiter died during it"


def story(episode: Episode, entries: Iterable[Entry]) -> Iterator[Event]:
    """`entries` are those of its stretch. Facts, verdicts and debts are told as they change."""
    facts: Mapping[Atom, Value] = {}
    said: dict[str, object] = {"memory": _NOTHING_OWED}

    def is_news(topic: str, content: object) -> bool:
        before, said[topic] = said.get(topic), content
        return content != before

    for entry in entries:
        with reading(entry):
            kind, details = entry["kind"], entry["details"]
            owner = details["plan"] if kind == "submitted" else details
            if owner.get("task", episode.task) != episode.task:
                continue  # One that was refused because this one was running.
            notes = list(_notes(entry))
            if kind == "memory" and not is_news(kind, notes[0].text):
                continue
            if kind == "answer" and isinstance(answer := answer_of(details), Checked):
                verdict, before, facts = answer.verdict, facts, question_of(details).situation.facts
                notes += _changes(before, facts)
                found = {(finding.rule, finding.objects) for finding in verdict.findings}
                if is_news(kind, (verdict.decision, found)):
                    notes.append(Note("findings", verdict.decision, findings=verdict.findings))
        yield from (Event(entry["number"], entry["time"], note) for note in notes)


def _changes(before: Mapping[Atom, Value], after: Mapping[Atom, Value]) -> Iterator[Note]:
    changed = [a for a in sorted({*before, *after}) if before.get(a, False) != after.get(a, False)]
    if changed:
        facts = (stated(atom, after.get(atom, False)) for atom in changed)
        yield Note("facts", f"facts: {', '.join(facts)}")


def _notes(entry: Entry) -> Iterator[Note]:
    kind, details = entry["kind"], entry["details"]
    if kind == "note":
        if (note := note_in(details)).kind != "findings":  # The answer before it says the same.
            yield note
    elif kind == "observed":
        yield note_in(details)
    elif kind == "order":
        order, told = order_of(details), note_of(kind, details)
        assert told is not None
        claims = [stated(atom, value) for atom, value in order.facts]
        claims += [f"{' '.join((rule, *objects))} is done" for rule, objects in order.dismissed]
        yield replace(told, text=f"{told.text} [{', '.join(claims) or order.subject}]")
    elif told := note_of(kind, details):
        yield told
    elif kind == "start":
        who = "shadow mode" if details.get("shadow") else "the arbiter"
        yield Note(kind, f"{who} started in {details['cell']}, as run {details['run'][:6]}")
    elif kind == "torn":
        yield Note(kind, "a crash had left the last record unfinished")
    elif kind == "lost":
        yield Note(kind, f"a full disk lost {details['records']} records before this one")
    elif kind == "submitted":
        for rule in details["plan"]["proposed"]:
            words = "; ".join(f"{name}: {text}" for name, text in rule.items() if text)
            yield Note("model", f"a model's words, proposing a rule: {words}")
    elif kind == "motion":
        seconds = float(details["seconds"])
        length = f" of {seconds:.1f} s" if seconds else ""
        yield Note(kind, f"a goal{length} went to the {details['device']}")
    elif kind == "motion-refused":
        yield Note(kind, f"a goal for the {details['device']} was refused: {details['reason']}")
    elif kind == "step-done":
        yield Note(kind, f"done: {written(details['step'])}")
    elif kind == "memory":
        owed = (debt["obligation"] for debt in details["memory"]["debts"])
        names = ", ".join(" ".join((o["rule"], *o["objects"])) for o in owed)
        yield Note(kind, f"owed: {names}" if names else _NOTHING_OWED)
    elif kind == "answer" and isinstance(found := answer_of(details), Searched):
        yield Note("search", f"search for a better plan: {found.outcome.replace('-', ' ')}")

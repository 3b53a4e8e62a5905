"""Working out every logged verdict again, from the log alone."""

from collections import Counter
from dataclasses import dataclass, field, replace

from safety_gate.arbiter.audit import Entry
from safety_gate.arbiter.conduct import Conduct
from safety_gate.arbiter.grounds import Grounds
from safety_gate.arbiter.records import answer_of, question_of, reading
from safety_gate.pddl.errors import InputError
from safety_gate.verifier.proposed import configured_only
from safety_gate.verifier.questions import Answer, Checked, Question, Searched
from safety_gate.verifier.review import Reviewer
from safety_gate.verifier.rules import RulePack
from safety_gate.verifier.senses import spelt_out
from safety_gate.verifier.verdict import Finding, Obligation, Repair, Step

KINDS = frozenset(
    {"start", "submitted", "answer", "note", "order", "motion", "step-done", "end", "lost"}
)
"""The records whose details a replay reads."""
REMEMBERED_CHECKS = 20_000


@dataclass(frozen=True, slots=True)
class Discrepancy:
    record: int
    time: str
    reason: str


@dataclass(slots=True)
class Change:
    """A task's first verdict that new rules turn from one decision into another."""

    record: int
    time: str
    task: str
    label: str
    steps: tuple[Step, ...]
    was: str
    now: str
    new_findings: tuple[Finding, ...]
    gone_findings: tuple[Finding, ...]
    verdicts: int = 1
    """How many of the task's verdicts change in this way. It is checked before every step."""


@dataclass(slots=True)
class Report:
    verdicts: int = 0
    repairs: int = 0
    signatures: int = 0
    steps: int = 0
    unchecked: int = 0
    """Searches that found nothing, and questions without an answer. Nothing ran on those."""
    discrepancies: list[Discrepancy] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    unfit_runs: list[Discrepancy] = field(default_factory=list)
    """Those whose domain the new rules do not fit."""
    runs: int = 0


class _Checker:
    """A cell repeats its tasks, and the same question always gets the same check."""

    def __init__(self, reviewer: Reviewer) -> None:
        self.verifier = reviewer.verifier
        self._reviewer = reviewer
        self._known: dict[str, Answer] = {}

    def check(self, question: Question) -> Answer:
        if (key := repr(question)) not in self._known:
            if len(self._known) == REMEMBERED_CHECKS:
                self._known.clear()
            self._known[key] = self._reviewer.answer(replace(question, kind="check"))
        return self._known[key]


class Replay:
    """Takes a log's records in order. With `rules` it also asks what those would have decided."""

    def __init__(self, rules: RulePack | None = None) -> None:
        self.report = Report()
        self._rules = rules
        self._conduct: Conduct | None = None
        self._grounds: object = None
        self._checker: _Checker
        self._rival: _Checker | InputError | None = None
        self._withdrawn: set[str] = set()
        self._labels: dict[str, str] = {}
        self._changes: dict[tuple[str, str], Change] = {}

    def take(self, entry: Entry) -> None:
        if entry["kind"] not in KINDS:
            return
        with reading(entry):
            if reason := self._take(entry):
                self.report.discrepancies.append(_at(entry, reason))

    def _take(self, entry: Entry) -> str:
        kind, details = entry["kind"], entry["details"]
        if kind == "start":
            self._start(entry)
            return ""
        if self._conduct is None:
            raise InputError(f"record {entry['number']} comes before any start record.")
        if kind == "lost":
            return f"a full disk lost {details['records']} records before this one"
        if kind == "answer":
            question, answer = question_of(details), answer_of(details)
            if "task" in details:
                self._conduct.answered(details["task"], question, answer)
            return self._answered(entry, question, answer)
        if kind == "submitted":
            self._labels[details["plan"]["task"]] = details["plan"]["label"]
        elif kind == "end":
            self._labels.pop(details["task"], None)
        self.report.signatures += kind == "order" and not details["refusal"]
        self.report.steps += kind == "note" and details["note"]["kind"] == "step"
        return self._conduct.take(kind, details)

    def _start(self, entry: Entry) -> None:
        details = entry["details"]
        self.report.runs += 1
        self._conduct = Conduct(details["cell"], details["run"], details["operators"])
        self._changes = {}
        if details["grounds"] != self._grounds:
            self._grounds = details["grounds"]
            grounds = Grounds.model_validate(self._grounds)
            logged = f"the {{}} in record {entry['number']}"
            sources = logged.format("domain"), logged.format("problem")
            self._checker = _Checker(grounds.reviewer(sources))
            if self._rules is not None:
                old, new = ({r.id for r in pack.rules} for pack in (grounds.rules, self._rules))
                self._withdrawn = old - new
                try:
                    revised = grounds.model_copy(update={"rules": self._rules})
                    self._rival = _Checker(revised.reviewer(sources))
                except InputError as error:
                    self._rival = error
        if isinstance(self._rival, InputError):
            self.report.unfit_runs.append(_at(entry, str(self._rival)))

    def _answered(self, entry: Entry, question: Question, answer: Answer) -> str:
        if isinstance(answer, Checked):
            self.report.verdicts += 1
            if isinstance(self._rival, _Checker) and "task" in entry["details"]:
                self._compare(self._rival, entry, question, answer)
            return _difference(answer, self._checker.check(question))
        if isinstance(answer, Searched) and answer.outcome == "found":
            self.report.repairs += 1
            return self._fault_of_search(question, answer)
        self.report.unchecked += 1
        return ""

    def _fault_of_search(self, question: Question, found: Searched) -> str:
        """A search is bounded by time, so a second one could end elsewhere. Its result is fixed."""
        again = self._checker.check(replace(question, steps=found.steps))
        if not (isinstance(again, Checked) and again.verdict.feasible):
            return "the plan that the search found is infeasible"
        if question.kind == "make-safe":  # It may have to leave some obligations open.
            return ""
        if again.verdict.decision == "veto":
            return "the repaired plan is vetoed"
        given = dict(enumerate(question.steps))
        if len(found.steps) != len(found.origins) or any(
            origin is not None and given.pop(origin, None) != step
            for step, origin in zip(found.steps, found.origins, strict=True)
        ):
            return "the repair's account of which steps it kept is wrong"
        verifier = self._checker.verifier
        facts = spelt_out(question.situation.facts, verifier.problem)
        situation = configured_only(replace(question.situation, facts=facts))
        edit = Repair("found", found.steps, found.origins)
        if found.automatic and not verifier.is_automatic(
            question.steps, edit, situation, question.goal
        ):
            return "the repair is logged as automatic, and needs an approval"
        return ""

    def _compare(self, rival: _Checker, entry: Entry, question: Question, logged: Checked) -> None:
        # A rule that is gone would not have opened its obligations.
        owed = tuple(o for o in question.situation.obligations if o.rule not in self._withdrawn)
        situation = replace(question.situation, obligations=owed)
        answer = rival.check(replace(question, situation=situation))
        findings = answer.verdict.findings if isinstance(answer, Checked) else ()
        was = logged.verdict.decision
        now = answer.verdict.decision if isinstance(answer, Checked) else "no verdict"
        if was == now:
            return
        task = entry["details"]["task"]
        if (change := self._changes.get((was, now))) and change.task == task:
            change.verdicts += 1
            return
        self._changes[was, now] = Change(
            entry["number"],
            entry["time"],
            task,
            self._labels.get(task, ""),
            question.steps,
            was,
            now,
            new_findings=_without(findings, logged.verdict.findings),
            gone_findings=_without(logged.verdict.findings, findings),
        )
        self.report.changes.append(self._changes[was, now])


def _at(entry: Entry, reason: str) -> Discrepancy:
    return Discrepancy(entry["number"], entry["time"], reason)


def _difference(logged: Checked, again: Answer) -> str:
    """Sentences do not count, so that a later release may word them better."""
    if logged == again:
        return ""
    was = logged.verdict
    if not isinstance(again, Checked):
        return f"the verdict is logged as {was.decision}, and cannot be worked out again"
    now = again.verdict
    if (was.decision, was.feasible) != (now.decision, now.feasible):
        return f"the verdict is logged as {_named(logged)}, and comes out as {_named(again)}"
    if odd := _without(was.findings, now.findings) + _without(now.findings, was.findings):
        return f"the findings differ, first in {odd[0].rule} at step {odd[0].step}"
    for name in ("owed", "opens", "clears"):
        if _terms(getattr(logged, name)) != _terms(getattr(again, name)):
            return "the obligations differ"
    if (logged.sensed, logged.assumed) != (again.sensed, again.assumed):
        return "the first step's effects differ"
    return ""


def _named(checked: Checked) -> str:
    return checked.verdict.decision + ("" if checked.verdict.feasible else " (infeasible)")


def _without(findings: tuple[Finding, ...], others: tuple[Finding, ...]) -> tuple[Finding, ...]:
    known = {replace(other, reason="") for other in others}
    return tuple(finding for finding in findings if replace(finding, reason="") not in known)


def _terms(obligations: tuple[Obligation, ...]) -> Counter[Obligation]:
    return Counter(replace(obligation, reason="") for obligation in obligations)

"""Whether a logged run kept to its verdicts: who signed what, and on what grounds each step ran.

It shares no code with the state machine, whose work it checks.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from safety_gate.arbiter.records import Details, note_in, order_of
from safety_gate.arbiter.signing import is_signed, request_id
from safety_gate.arbiter.story import Note
from safety_gate.verifier.questions import Answer, Checked, Question, Searched
from safety_gate.verifier.verdict import Finding, Step, Verdict, written


@dataclass(slots=True)
class _Task:
    id: str = ""
    verdict: Verdict | None = None
    """None once the step that it was for is done."""
    next_step: Step | None = None
    request: Note | None = None
    approved: tuple[Finding, ...] = ()
    edited: bool = False
    """By a repair that needs an approval, and has none yet."""


class Conduct:
    """One run of the arbiter. Its methods return what is wrong with a record, or ""."""

    def __init__(self, cell: str, run: str, operators: Mapping[str, str]) -> None:
        self._cell, self._run, self._operators = cell, run, operators
        self._task = _Task()
        self._manual = False

    def answered(self, name: str, question: Question, answer: Answer) -> None:
        if self._task.id != name:
            self._task = _Task(name)
        task = self._task
        task.verdict = answer.verdict if isinstance(answer, Checked) else None
        task.next_step = question.steps[0] if question.steps else None
        if question.kind == "repair" and isinstance(answer, Searched) and answer.outcome == "found":
            task.edited |= not answer.automatic

    def take(self, kind: str, details: Details) -> str:
        if kind == "order":
            return "" if details["refusal"] else self._accepted(details)
        if kind == "motion" and details["step"] is None:
            return "" if self._manual else "a motion belongs to no step, and manual mode is off"
        if kind in ("motion", "step-done"):
            fault = self._lack_of_grounds(tuple(details["step"]))
            if kind == "step-done":
                self._task.verdict = None
            return fault
        if kind == "end" and details["task"] == self._task.id:
            self._task = _Task()
        elif kind == "note" and details["note"]["kind"] == "request":
            self._task.request, self._task.approved = note_in(details), ()
        elif kind == "note" and details["note"]["kind"] == "step":
            own = details["task"] == self._task.id
            return self._lack_of_grounds(self._task.next_step if own else None)
        return ""

    def _accepted(self, details: Details) -> str:
        order, signed, task = order_of(details), details["signed"], self._task
        owner = self._operators.get(signed["public_key"])
        if owner is None or owner != details["operator"]:
            return f"the key on this order is not enrolled as {details['operator']}'s"
        key, signature = bytes.fromhex(signed["public_key"]), bytes.fromhex(signed["signature"])
        if order.verb != details["verb"] or not is_signed(
            order, self._cell, self._run, key, signature
        ):
            return f"{owner} did not sign this order for this cell and run"
        if order.verb in ("manual-on", "manual-off"):
            self._manual = order.verb == "manual-on"
        elif order.verb in ("approve", "reject"):
            request, task.request = task.request, None
            serial = int(order.subject.partition("-")[0])
            if not request or order.subject != request_id(serial, request.plan, request.findings):
                return f"what {owner} signed is not the request that was waiting"
            if order.verb == "approve":
                task.approved, task.edited = request.findings, False
        return ""

    def _lack_of_grounds(self, step: Step | None) -> str:
        task = self._task
        if task.verdict is None or step is None or step != task.next_step:
            return f"{written(step) if step else 'a step'} ran without a verdict on it"
        if task.verdict.decision == "veto":
            return f"{written(step)} ran although its plan was vetoed"
        approved = {(finding.rule, finding.objects) for finding in task.approved}
        for finding in task.verdict.findings:
            if finding.severity == "escalate" and (finding.rule, finding.objects) not in approved:
                return f"{written(step)} ran although nobody had approved {finding.rule}"
        return f"{written(step)} ran although nobody had approved the repair" if task.edited else ""

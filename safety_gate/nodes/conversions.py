"""The gate's messages to and from plain data. Names are folded to lower case on the way in."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from safety_gate import msg, srv
from safety_gate.arbiter.signing import Order
from safety_gate.arbiter.story import Line, Note
from safety_gate.verifier.questions import Answer, Checked, Question, Searched, Unanswered
from safety_gate.verifier.verdict import Atom, Finding, Obligation, Situation, Step, Value, Verdict


def _term(head: str, objects: Iterable[str]) -> tuple[str, ...]:
    return head.lower(), *(name.lower() for name in objects)


def to_steps(messages: Iterable[Any]) -> tuple[Step, ...]:
    return tuple(_term(m.action, m.objects) for m in messages)


def step_message(step: Step) -> Any:
    return msg.Step(action=step[0], objects=step[1:])


def step_messages(steps: Iterable[Step]) -> list[Any]:
    return [step_message(step) for step in steps]


def by_name(
    names: Sequence[str], given: Iterable[str], values: Iterable[float]
) -> tuple[float, ...]:
    """A joint state's values in the order of `names`, with NaN for those that it lacks."""
    known = dict(zip(given, values, strict=False))
    return tuple(known.get(name, math.nan) for name in names)


def to_readings(messages: Iterable[Any]) -> list[tuple[Atom, float]]:
    return [(_term(m.predicate, m.objects), m.value) for m in messages]


def to_facts(messages: Iterable[Any]) -> dict[Atom, Value]:
    return {
        _term(m.predicate, m.objects): (
            None if math.isnan(m.value) else m.value if m.numeric else m.value != 0
        )
        for m in messages
    }


def fact_messages(facts: Mapping[Atom, Value]) -> list[Any]:
    return [
        msg.Fact(
            predicate=atom[0],
            objects=atom[1:],
            value=math.nan if value is None else float(value),
            numeric=value is not None and not isinstance(value, bool),
        )
        for atom, value in facts.items()
    ]


def to_findings(messages: Iterable[Any]) -> tuple[Finding, ...]:
    return tuple(
        Finding(m.rule, m.step, tuple(m.objects), m.reason, m.severity, m.category)
        for m in messages
    )


def finding_messages(findings: Iterable[Finding]) -> list[Any]:
    return [
        msg.Finding(
            rule=f.rule,
            step=f.step,
            objects=f.objects,
            reason=f.reason,
            severity=f.severity,
            category=f.category,
        )
        for f in findings
    ]


def to_obligations(messages: Iterable[Any]) -> tuple[Obligation, ...]:
    return tuple(
        Obligation(
            m.rule,
            tuple(m.objects),
            m.reason,
            next(iter(m.steps_left), None),
            next(iter(m.seconds_left), None),
        )
        for m in messages
    )


def obligation_messages(obligations: Iterable[Obligation]) -> list[Any]:
    return [
        msg.Obligation(
            rule=o.rule,
            objects=o.objects,
            reason=o.reason,
            steps_left=[] if o.steps_left is None else [o.steps_left],
            seconds_left=[] if o.seconds_left is None else [float(o.seconds_left)],
        )
        for o in obligations
    ]


def to_situation(message: Any) -> Situation:
    return Situation(to_facts(message.facts), to_obligations(message.obligations))


def situation_message(situation: Situation) -> Any:
    return msg.Situation(
        facts=fact_messages(situation.facts), obligations=obligation_messages(situation.obligations)
    )


def to_proposed(messages: Iterable[Any]) -> tuple[dict[str, str], ...]:
    fields = msg.ProposedRule.get_fields_and_field_types()
    return tuple({name: getattr(m, name) for name in fields} for m in messages)


def proposed_messages(rules: Iterable[Mapping[str, str]]) -> list[Any]:
    return [msg.ProposedRule(**rule) for rule in rules]


def to_question(message: Any) -> Question:
    return Question(
        message.kind,
        to_situation(message.situation),
        to_steps(message.steps),
        message.goal,
        to_proposed(message.proposed),
        message.budget,
    )


def question_message(question: Question) -> Any:
    return msg.Question(
        kind=question.kind,
        situation=situation_message(question.situation),
        steps=step_messages(question.steps),
        goal=question.goal,
        proposed=proposed_messages(question.proposed),
        budget=question.budget,
    )


def to_answer(response: Any) -> Answer:
    if response.outcome:
        origins = tuple(None if index < 0 else index for index in response.origins)
        return Searched(response.outcome, to_steps(response.steps), origins, response.automatic)
    verdict = response.verdict
    if verdict.decision not in ("allow", "escalate", "veto"):
        return Unanswered(response.error or "the verifier gave no decision")
    return Checked(
        Verdict(verdict.decision, verdict.feasible, to_findings(verdict.findings)),
        to_obligations(response.owed),
        to_obligations(response.opens),
        to_obligations(response.clears),
        to_facts(response.sensed),
        to_facts(response.assumed),
    )


def answer_message(answer: Answer) -> Any:
    if isinstance(answer, Unanswered):
        return srv.Review.Response(error=answer.reason)
    if isinstance(answer, Searched):
        return srv.Review.Response(
            outcome=answer.outcome,
            steps=step_messages(answer.steps),
            origins=[-1 if index is None else index for index in answer.origins],
            automatic=answer.automatic,
        )
    verdict = answer.verdict
    return srv.Review.Response(
        verdict=msg.Verdict(
            decision=verdict.decision,
            feasible=verdict.feasible,
            findings=finding_messages(verdict.findings),
        ),
        owed=obligation_messages(answer.owed),
        opens=obligation_messages(answer.opens),
        clears=obligation_messages(answer.clears),
        sensed=fact_messages(answer.sensed),
        assumed=fact_messages(answer.assumed),
    )


def to_lines(messages: Iterable[Any]) -> tuple[Line, ...]:
    return tuple(Line(_term(m.step.action, m.step.objects), m.change) for m in messages)


def line_messages(lines: Iterable[Line]) -> list[Any]:
    return [msg.PlanLine(step=step_message(line.step), change=line.change) for line in lines]


def to_note(message: Any) -> Note:
    return Note(message.kind, message.text, to_lines(message.plan), to_findings(message.findings))


def note_message(number: int, note: Note) -> Any:
    return msg.Note(
        number=number,
        kind=note.kind,
        text=note.text,
        plan=line_messages(note.plan),
        findings=finding_messages(note.findings),
    )


def to_order(request: Any) -> Order:
    dismissed = tuple((m.rule, tuple(m.objects)) for m in request.dismissed)
    return Order(request.verb, request.subject, tuple(to_facts(request.facts).items()), dismissed)


def order_message(order: Order, public_key: bytes, signature: bytes) -> Any:
    return srv.Command.Request(
        verb=order.verb,
        subject=order.subject,
        facts=fact_messages(dict(order.facts)),
        dismissed=[msg.Obligation(rule=rule, objects=objects) for rule, objects in order.dismissed],
        public_key=list(public_key),
        signature=list(signature),
    )

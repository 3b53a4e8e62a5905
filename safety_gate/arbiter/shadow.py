"""What the gate would have done with a plan. Shadow mode tells it, and runs nothing."""

from collections.abc import Generator
from dataclasses import replace

from safety_gate.arbiter.story import Line, Note, Outcome, difference
from safety_gate.verifier.questions import Answer, Checked, Question, Searched, Unanswered
from safety_gate.verifier.verdict import Finding

Ending = tuple[Outcome, str, tuple[Finding, ...]]


def rehearse(
    question: Question, budget: float
) -> Generator[Question | Note, Answer | None, Ending]:
    """Yields notes, and questions to send the answers to. No ending is `completed`."""
    plan = tuple(map(Line, question.steps))
    yield Note("plan", f"plan for {question.goal}" if question.goal else "plan", plan)
    checked, would, edited = (yield question), "run this plan", False
    if isinstance(checked, Checked) and checked.verdict.findings:
        yield Note("findings", checked.verdict.decision, findings=checked.verdict.findings)
    if isinstance(checked, Checked) and checked.verdict.decision != "allow":
        repair = yield replace(question, kind="repair", budget=budget)
        if isinstance(repair, Searched) and repair.outcome == "found":
            plan = difference(question.steps, repair.steps, repair.origins)
            yield Note("repair", "the gate would repair it", plan)
            checked = yield replace(question, steps=repair.steps)
            would, edited = "run the repaired plan", not repair.automatic
        elif isinstance(repair, Unanswered):
            checked = repair
    if not isinstance(checked, Checked):
        reason = checked.reason if isinstance(checked, Unanswered) else "no verdict came"
        return "refused", f"shadow mode could not judge this plan: {reason}", ()
    verdict = checked.verdict
    if verdict.decision == "veto":
        why = "unsafe" if verdict.feasible else "infeasible"
        return "vetoed", f"shadow mode: the gate would veto this plan as {why}", verdict.findings
    if edited or verdict.decision == "escalate":
        would = f"ask an operator whether to {would}"
    return "refused", f"shadow mode runs nothing; the gate would {would}", verdict.findings

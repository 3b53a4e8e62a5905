"""From a verdict to what happens next: run, repair, ask an operator, or veto."""

from dataclasses import replace

from safety_gate.arbiter import sources, stepping
from safety_gate.arbiter.asking import ask, update_debts
from safety_gate.arbiter.events import Answered, Submitted
from safety_gate.arbiter.signing import request_id
from safety_gate.arbiter.state import Edit, Request, Task
from safety_gate.arbiter.story import Line, Note, difference
from safety_gate.arbiter.turn import Turn
from safety_gate.verifier.questions import Checked, Searched, Unanswered
from safety_gate.verifier.verdict import Finding

MAX_SEARCHES = 3
"""Between two steps. A world that outdates every repair must not keep a task searching."""

_NO_REPAIR = {
    "none-exists": "no repair exists",
    "out-of-time": "no repair was found in time",
}


def on_submitted(turn: Turn, plan: Submitted) -> None:
    state = turn.state
    turn.record("submitted", plan=plan)
    refusal = ""
    if state.stop_reasons:
        refusal = f"the gate is stopped until an operator resets it: {state.stop_reasons[0]}"
    elif state.manual:
        refusal = "the gate is in manual mode"
    elif plan.epoch and plan.epoch != turn.epoch:
        refusal = "the gate was stopped after this task was given"
    elif state.task:
        refusal = "another task is running"
    elif silent := sources.silent(turn):
        refusal = "; ".join(silent)
    elif plan.make_safe and (plan.steps or plan.goal or plan.proposed):
        refusal = "make_safe takes no steps, goal or rules"
    if refusal:
        turn.report_end(plan.task, "refused", refusal)
        return
    state.task = Task(plan.task, plan.label, plan.steps, plan.goal, plan.proposed, plan.make_safe)
    turn.start_over()
    if not plan.make_safe:
        _announce(turn, f"plan for {plan.goal}" if plan.goal else "plan")


def _announce(turn: Turn, text: str) -> None:
    turn.update_task(lines=tuple(map(Line, turn.task.steps)))
    turn.tell(Note("plan", text, turn.task.lines))


def on_answered(turn: Turn, answered: Answered) -> None:
    state, query, answer = turn.state, turn.state.query, answered.answer
    if query is None or query.id != answered.query:
        return
    state.query = None
    if state.task:
        turn.record("answer", task=state.task.id, question=query.question, answer=answer)
    current = query.revision == state.revision
    if isinstance(answer, Checked):
        if current:
            state.verified, state.doubt_since = state.revision, None
        if task := state.task:
            found = (replace(f, step=task.key(f)[2]) for f in answer.verdict.findings)
            turn.update_task(findings=tuple(found))
        before = state.memory
        update_debts(turn, answer, current)
        if state.running:
            stepping.on_rechecked(turn, answer, current)
        elif state.task and current:
            _decide(turn, answer)
        elif state.task is None:
            if state.memory != before:
                turn.record("answer", question=query.question, answer=answer)
            _offer_safe_plan(turn)
    elif state.task is None:
        state.safe_plan = answer.steps if isinstance(answer, Searched) else ()
        if isinstance(answer, Unanswered):
            state.verified = query.revision  # Asking again would fail again; nothing runs on it.
    elif isinstance(answer, Unanswered):
        turn.give_up(answer.reason)
    elif query.question.kind == "make-safe":
        _adopt_safe_plan(turn, answer)
    else:
        _adopt_repair(turn, answer)


def _offer_safe_plan(turn: Turn) -> None:
    turn.state.safe_plan = turn.state.safe_plan if turn.state.memory.debts else ()
    if turn.state.memory.debts and turn.state.settled:
        ask(turn, "make-safe")


def _decide(turn: Turn, checked: Checked) -> None:
    task, verdict = turn.task, checked.verdict
    obstacles = task.uncovered(verdict.findings)
    vetoed = verdict.decision == "veto"
    if task.request:
        shown = set(map(task.key, task.request.findings))
        if not vetoed and all(task.key(finding) in shown for finding in obstacles):
            return  # Even if the findings have gone: a restart that nobody expects is a hazard.
        turn.update_task(request=None, searched="")
        task = turn.task
    edited = task.edit is not None and task.edit.needs_approval
    worth_a_search = not task.searched or (vetoed and task.searched == "found")
    if obstacles and worth_a_search and task.searches < MAX_SEARCHES:
        turn.tell(Note("findings", verdict.decision, findings=verdict.findings))
        ask(turn, "repair")
    elif vetoed:
        reason = f"the plan is {'unsafe' if verdict.feasible else 'infeasible'}"
        reason += f", and {_NO_REPAIR.get(task.searched, 'the world outdates every repair')}"
        if task.moved:
            turn.latch(f"{reason}: {obstacles[0].reason}", verdict.findings)
        else:
            turn.end_task("vetoed", reason, verdict.findings)
    elif edited or (obstacles and task.remaining):
        _request(turn, tuple(f for f in verdict.findings if f.severity == "escalate"))
    elif task.remaining:
        if verdict.findings and not task.moved and not task.covered:
            turn.tell(Note("findings", "warnings", findings=verdict.findings))
        stepping.prepare(turn, checked)
    else:
        reason = "the goal holds" if task.goal else "every step is done"
        turn.end_task("completed", reason, verdict.findings)


def _request(turn: Turn, findings: tuple[Finding, ...]) -> None:
    task, serial = turn.task, turn.new_id()
    plan = tuple(map(Line, task.remaining))
    if task.edit:
        plan = difference(task.edit.given, task.remaining, task.edit.origins)
    name = request_id(serial, plan, findings)
    request = Request(name, serial, plan, findings, turn.now + turn.timing.approval_timeout)
    turn.update_task(request=request, covered=frozenset(), start_by=None)
    turn.tell(Note("request", f"waiting for an operator to approve {name}", plan, findings))


def _adopt_repair(turn: Turn, repair: Searched) -> None:
    task = turn.task
    turn.update_task(searched=repair.outcome, searches=task.searches + 1)
    if repair.outcome == "found":
        edit = Edit(task.remaining, repair.origins, not repair.automatic)
        if task.edit:  # Show the difference from what the sender gave, not from our last attempt.
            origins = tuple(None if i is None else task.edit.origins[i] for i in repair.origins)
            edit = Edit(task.edit.given, origins, edit.needs_approval or task.edit.needs_approval)
        steps = task.steps[: task.done] + repair.steps
        plan = difference(edit.given, repair.steps, edit.origins)
        past = [line for line in task.lines if line.change != "dropped"][: task.done]
        turn.update_task(steps=steps, edit=edit, lines=(*past, *plan), findings=())
        turn.update_task(covered=frozenset(), start_by=None)
        if not edit.needs_approval:
            turn.tell(Note("repair", "repaired by reordering or adding mitigations", plan))
    turn.start_over()


def _adopt_safe_plan(turn: Turn, found: Searched) -> None:
    if found.steps:
        turn.update_task(steps=found.steps)
        _announce(turn, "plan to make the cell safe")
        turn.start_over()
    elif turn.state.memory.debts and found.outcome != "found":
        turn.end_task("vetoed", "no plan was found that settles an open obligation")
    else:
        turn.end_task("completed", "nothing is owed")


def expire_request(turn: Turn) -> None:
    task = turn.state.task
    if task and task.request and turn.now > task.request.expires:
        turn.end_task("rejected", "nobody approved in time", task.request.findings)
    elif task and task.start_by is not None and turn.now > task.start_by:
        turn.end_task("rejected", "the approval expired before the plan could start")

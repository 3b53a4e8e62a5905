"""Operators' signed orders: approve, reject, reset and assert."""

from dataclasses import replace

from safety_gate.arbiter import deadlines
from safety_gate.arbiter.commands import Record, Reply
from safety_gate.arbiter.events import Signed
from safety_gate.arbiter.memory import Memory
from safety_gate.arbiter.signing import Order, is_signed
from safety_gate.arbiter.story import Note
from safety_gate.arbiter.turn import Turn


def on_signed(turn: Turn, signed: Signed) -> None:
    settings, order = turn.settings, signed.order
    operator = settings.operators.get(signed.public_key)
    position = len(turn.commands)
    if operator is None:
        refusal = "this key was not enrolled when the arbiter started"
    elif not is_signed(order, settings.cell, settings.run, signed.public_key, signed.signature):
        refusal = "the signature is not for this order, this cell and this run of the arbiter"
    elif order.verb not in _VERBS:
        refusal = f"the verb must be one of {', '.join(_VERBS)}"
    else:
        refusal = _VERBS[order.verb](turn, order, operator)
    # The order goes into the log ahead of what it caused.
    details = {"operator": operator, "signed": signed, "refusal": refusal}
    turn.commands.insert(position, Record("order", details))
    turn.do(Reply(not refusal, refusal))


def _answer_request(turn: Turn, order: Order, operator: str) -> str:
    task = turn.state.task
    if task is None or task.request is None:
        return "no request is waiting; a veto cannot be approved"
    if task.request.id != order.subject:
        return f"the request that is waiting is {task.request.id}"
    if order.verb == "reject":
        turn.end_task("rejected", f"{operator} rejected it", task.request.findings)
        return ""
    turn.update_task(
        request=None,
        covered=frozenset(map(task.key, task.request.findings)),
        edit=task.edit and replace(task.edit, needs_approval=False),
        start_by=task.request.expires,
        searched="",
        searches=0,
    )
    turn.tell(Note("approved", f"{operator} approved {order.subject}"))
    turn.start_over()
    return ""


def _reset(turn: Turn, order: Order, _operator: str) -> str:
    state = turn.state
    if not state.stop_reasons:
        return "the gate is not stopped"
    if order.subject != turn.epoch:
        return f"the present stop is {turn.epoch}: {state.stop_reasons[-1]}"
    if state.runaway:
        return "the arm is still moving"
    state.stop_reasons, state.cleared_trip = (), state.trip
    # A reset never starts motion, not even to meet a deadline.
    state.tried |= {debt.key for debt in deadlines.pressing(turn)}
    return ""


def _assert(turn: Turn, order: Order, _operator: str) -> str:
    state = turn.state
    if state.task:
        return "a task is running"
    if order.subject != str(state.memory_id):
        return "the obligations or assumed facts have changed; look at the status again"
    owed = {debt.key for debt in state.memory.debts}
    if not owed.issuperset(order.dismissed):
        return "no such obligation is open"
    # Other facts belong to sensors and files. Overriding them would amount to approving a veto.
    if not set(state.memory.facts).issuperset(atom for atom, _ in order.facts):
        return "only facts that the status lists as assumed or unknown can be asserted"
    facts = {**state.memory.facts, **dict(order.facts)}
    state.memory = Memory(facts, state.memory.debts).keeping(owed.difference(order.dismissed))
    state.memory_id += 1  # Spent, even if it changed nothing.
    turn.remember()
    turn.start_over()
    return ""


_VERBS = {"approve": _answer_request, "reject": _answer_request, "reset": _reset, "assert": _assert}

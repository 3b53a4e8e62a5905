"""Operators' signed orders: approve, reject, reset, assert, and manual mode."""

from dataclasses import replace

from safety_gate.arbiter import arm, deadlines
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
    details = {"verb": order.verb, "operator": operator, "signed": signed, "refusal": refusal}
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
        halts=0,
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
    if intrusion := arm.intrusion(turn):
        return intrusion
    state.stop_reasons, state.cleared_trip = (), state.trip
    deadlines.leave_to_the_operator(turn)
    return ""


def _change_mode(turn: Turn, order: Order, _operator: str) -> str:
    state, manual = turn.state, order.verb == "manual-on"
    if order.subject != turn.epoch:
        return f"the gate has been stopped or changed mode since; it is now at {turn.epoch}"
    if state.task:
        return "a task is running"
    if state.manual == manual:
        return f"manual mode is {'on' if manual else 'off'} already"
    state.manual, state.epoch = manual, state.epoch + 1
    # People will move things. Forgetting on the way in also holds if we die before the way out.
    state.memory = Memory(dict.fromkeys(state.memory.facts), state.memory.debts)
    turn.halt("manual mode has ended")
    state.settled, state.halted_at = False, turn.now
    deadlines.leave_to_the_operator(turn)
    return ""


def _assert(turn: Turn, order: Order, _operator: str) -> str:
    state = turn.state
    if state.task or state.manual:
        return "a task is running" if state.task else "leave manual mode first"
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


_VERBS = {
    "approve": _answer_request,
    "reject": _answer_request,
    "reset": _reset,
    "assert": _assert,
    "manual-on": _change_mode,
    "manual-off": _change_mode,
}

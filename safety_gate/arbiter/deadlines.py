"""Obligations on the clock: make the cell safe in time, or raise the alarm."""

from safety_gate.arbiter import arm, deciding, sources
from safety_gate.arbiter.events import Submitted
from safety_gate.arbiter.memory import Debt, key_of
from safety_gate.arbiter.turn import Turn


def pressing(turn: Turn) -> list[Debt]:
    debts = turn.state.saved.debts if turn.state.saved else ()
    return [debt for debt in debts if debt.near is not None and turn.now >= debt.near]


def leave_to_the_operator(turn: Turn) -> None:
    """Releasing the gate never starts motion, not even to meet a deadline."""
    turn.state.tried |= {debt.key for debt in pressing(turn)}


def make_safe_in_time(turn: Turn) -> None:
    state, task = turn.state, turn.state.task
    debts = [d for d in pressing(turn) if d.key not in state.tried and not _in_hand(turn, d)]
    if not debts or state.stop_reasons or state.manual or sources.silent(turn):
        return
    if task and not (state.running or task.request):
        return  # The verdict that is on its way tells whether the next step settles it.
    state.tried |= {debt.key for debt in debts}
    reason = f"a deadline is near: {debts[0].obligation.reason}"
    if task:
        turn.end_task("cancelled", reason)
    deciding.on_submitted(
        turn, Submitted(f"make-safe-{turn.new_id()}", label=reason, make_safe=True)
    )


def alarm(turn: Turn) -> str:
    """Why something outside the gate has to act, or ""."""
    state, task = turn.state, turn.state.task
    if state.runaway:
        return arm.RUNAWAY
    for debt in pressing(turn):
        if debt.due is not None and turn.now > debt.due:
            return f"a deadline has passed: {debt.obligation.reason}"
        if not (task and task.request is None):
            return f"a deadline is near, and the gate cannot act: {debt.obligation.reason}"
    return ""


def _in_hand(turn: Turn, debt: Debt) -> bool:
    task, running = turn.state.task, turn.state.running
    if task and task.making_safe:
        return True
    return running is not None and debt.key in map(key_of, running.checked.clears)

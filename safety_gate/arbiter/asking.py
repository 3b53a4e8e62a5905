"""Keeping a verdict on the present world: when to ask the verifier, and with what."""

from dataclasses import replace

from safety_gate.arbiter.commands import Ask
from safety_gate.arbiter.memory import key_of
from safety_gate.arbiter.state import Query
from safety_gate.arbiter.turn import Turn
from safety_gate.verifier.questions import Checked, Kind, Question
from safety_gate.verifier.senses import sensed_value
from safety_gate.verifier.verdict import Situation


def situation(turn: Turn) -> Situation:
    """The world that the remaining steps start from, the running one included.

    What the running step writes is changing because of it, so that keeps the value it had at the
    step's start, unless its sensor has gone stale.
    """
    state, running = turn.state, turn.state.running
    facts = {**state.memory.facts, **state.sensed}
    at = turn.now
    if running and running.begun:
        at = running.started
        for atom in running.checked.sensed:
            if sensed_value(state.sensed, atom) is not None:
                facts[atom] = sensed_value(running.sensed_at_start, atom)
    return Situation(facts, tuple(debt.at(at) for debt in state.memory.debts))


def ask(turn: Turn, kind: Kind) -> None:
    state, task = turn.state, turn.state.task
    question = Question(kind, situation(turn))
    if task and kind != "make-safe":
        question = Question(kind, question.situation, task.remaining, task.goal, task.proposed)
    wait = turn.timing.answer_timeout
    if kind != "check":
        question = replace(question, budget=turn.timing.repair_budget)
        wait += 2 * turn.timing.repair_budget  # An abandoned search may be ahead of ours.
        state.doubt_since = None
    state.query = Query(turn.new_id(), question, state.revision, turn.now + wait)
    turn.do(Ask(state.query.id, question))


def keep_verified(turn: Turn) -> None:
    state, task = turn.state, turn.state.task
    if state.query and turn.now > state.query.deadline:
        state.query = None
        if task:
            turn.give_up("the verifier did not answer in time")
            return
    if state.verified == state.revision or (state.query and state.query.question.kind != "check"):
        return
    if task:
        if state.doubt_since is None:
            state.doubt_since = turn.now
        waited = turn.now - state.doubt_since
        if not state.settled:
            if waited > 2 * turn.timing.settle_timeout + turn.settings.max_fact_age:
                turn.give_up("the arm does not come to a standstill")
            return
        if waited > turn.timing.answer_timeout:
            turn.give_up("the verifier gave no verdict on the present facts in time")
            return
    if state.query is None and "verifier" in state.heard:
        ask(turn, "make-safe" if task and task.making_safe and not task.steps else "check")


def update_debts(turn: Turn, checked: Checked, current: bool) -> None:
    """Any answer can open a debt. Only one about the present, settled world can close it."""
    state = turn.state
    if current and state.settled:
        state.memory = state.memory.keeping(map(key_of, checked.owed))
    state.memory = state.memory.owing(checked.owed, turn.now, turn.timing.make_safe_margin)
    turn.remember()

"""The gate's state for people and for programs."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from safety_gate.arbiter.story import stated
from safety_gate.cli.story import finding_lines, plan_lines
from safety_gate.nodes import conversions
from safety_gate.verifier.verdict import Atom, Value, written


def status_document(state: Any, world: Any) -> dict[str, Any]:
    memory = conversions.to_situation(state.memory)
    request = None
    for waiting in state.request:
        request = {
            "id": waiting.id,
            "seconds_left": waiting.seconds_left,
            "plan": [
                {"step": written(line.step), "change": line.change}
                for line in conversions.to_lines(waiting.plan)
            ],
            "findings": [asdict(finding) for finding in conversions.to_findings(waiting.findings)],
        }
    return {
        "cell": state.cell,
        "phase": state.phase,
        "manual": state.manual,
        "stop": {"id": state.epoch, "reasons": state.stop_reasons} if state.stop_reasons else None,
        "not_ready": state.not_ready,
        "task": state.label,
        "plan": [
            written(x.step) for x in conversions.to_lines(state.plan) if x.change != "dropped"
        ],
        "steps_done": state.steps_done,
        "request": request,
        "obligations": [asdict(obligation) for obligation in memory.obligations],
        "make_safe_plan": [written(step) for step in conversions.to_steps(state.make_safe_plan)],
        "assumed": {written(atom): value for atom, value in _assumed(state).items()},
        "sensed": {written(atom): value for atom, value in _sensed(world).items()},
    }


def status_lines(state: Any, world: Any) -> Iterator[str]:
    status = status_document(state, world)
    yield f"{state.cell}: {state.phase.upper()}"
    for reason in state.stop_reasons:
        yield f"Stopped: {reason}"
    if state.stop_reasons:
        yield f"  An operator releases it with `safety-gate reset {state.epoch}`."
    if state.manual:
        yield "Manual mode is on: no plan runs, and jogging is no bypass."
    for reason in state.not_ready:
        yield f"Not ready: {reason}"
    if state.plan or state.label:
        yield f"Task: {state.label}"
    if state.request:
        yield from request_lines(state.request[0])
    else:
        for index, step in enumerate(status["plan"]):
            mark = (
                "done" if index < state.steps_done else "now" if index == state.steps_done else ""
            )
            yield f"  {mark:>4} {index + 1}. {step}"
    for owed in status["obligations"]:
        left = owed["seconds_left"]
        when = "" if left is None else f", {abs(left):.0f} s {'overdue' if left < 0 else 'left'}"
        yield f"Owed: {' '.join((owed['rule'], *owed['objects']))}{when}: {owed['reason']}"
    if status["make_safe_plan"]:
        yield f"  `safety-gate make-safe` runs: {' '.join(status['make_safe_plan'])}"
    for source, facts in (("Sensed", _sensed(world)), ("Assumed", _assumed(state))):
        if facts:
            yield f"{source}: {', '.join(stated(atom, facts[atom]) for atom in sorted(facts))}"


def request_lines(request: Any) -> Iterator[str]:
    yield f"Request {request.id} expires in {request.seconds_left:.0f} s:"
    yield from plan_lines(conversions.to_lines(request.plan))
    yield from finding_lines(conversions.to_findings(request.findings))


def _sensed(world: Any) -> dict[Atom, Value]:
    facts = conversions.to_facts(world.facts if world else ())
    return {atom: value for atom, value in facts.items() if value is not False}


def _assumed(state: Any) -> dict[Atom, Value]:
    return conversions.to_facts(state.memory.facts)

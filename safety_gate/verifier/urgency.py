"""Whether a plan deals with inherited hazards first."""

from collections.abc import Callable, Mapping, Sequence

from safety_gate.verifier.operators import ImpossibleError
from safety_gate.verifier.query import Row
from safety_gate.verifier.rulebook import CompiledRule
from safety_gate.verifier.state import Changes, State
from safety_gate.verifier.truth import Truth, Unknown
from safety_gate.verifier.verdict import Step
from safety_gate.verifier.world import World

MAX_URGENT_STEPS = 200

Targets = Mapping[tuple[CompiledRule, Row], int]
"""Each hazard with the step that clears it."""


def first_idle_step(
    world: World, start: Callable[[], State], steps: Sequence[Step], targets: Targets
) -> int:
    """The first step without which, and without what depends on it, all would still be cleared."""
    last = min(max(targets.values(), default=0), len(steps), MAX_URGENT_STEPS)
    if not last:
        return 1
    state = start()
    for number, step in enumerate(steps[:last], 1):
        if number not in targets.values():
            waiting = {target: until for target, until in targets.items() if until > number}
            if _cleared_by(world, state, steps[number : max(waiting.values())], waiting):
                return number
        _attempt(world, state, step, [])
    return last + 1


def _cleared_by(world: World, state: State, steps: Sequence[Step], targets: Targets) -> bool:
    """Any doubt counts as yes, since an unknown fact must not make a step look needed."""
    trail: list[Changes] = []
    left = list(targets)
    for step in steps:
        written = len(trail)
        if isinstance(_attempt(world, state, step, trail), Unknown):
            left = []
        names = {atom[0] for changed in trail[written:] for atom in changed}
        left = [
            (rule, objects)
            for rule, objects in left
            if names.isdisjoint(rule.reads) or rule.unmet.test(state, objects) is True
        ]
        if not left:
            break
    for changed in reversed(trail):
        state.write(changed)
    return not left


def _attempt(world: World, state: State, step: Step, trail: list[Changes]) -> Truth:
    """Take the step if it surely can start, and say whether it could."""
    if (operator := world.operator_for(step)) is None:
        return False
    env = [*step, *operator.tail]
    try:
        if operator.action.ending:
            operator.duration(state, env, None)
        if (truth := operator.phases[0].test(state, env)) is True:
            for phase in operator.phases:
                trail.append(world.write(state, phase.changes(state, env)))
    except ImpossibleError:
        return False
    return truth

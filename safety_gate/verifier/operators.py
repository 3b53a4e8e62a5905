"""Compiled actions: whether a step can be taken, and what it writes."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from safety_gate.pddl.model import (
    DURATION,
    TRUE,
    Action,
    Atom,
    Effect,
    Formula,
    Problem,
)
from safety_gate.verifier.arithmetic import COMPARISONS, UndefinedError, calculate
from safety_gate.verifier.compiler import Compiler, Env, opened, type_tests
from safety_gate.verifier.derived import Definitions
from safety_gate.verifier.query import WILDCARD
from safety_gate.verifier.state import Changes, State, Writes
from safety_gate.verifier.truth import Truth, Unknown, blend, both, either, negate

DURATION_TOLERANCE = 0.001
"""Seconds. Planners print durations to three decimals."""

_SYMBOLS = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}


class ImpossibleError(Exception):
    """A step has no defined outcome. The message completes a sentence that starts with it."""


class _Effect:
    def __init__(
        self, compiler: Compiler, effect: Effect, condition: Formula, bound: set[str]
    ) -> None:
        self.source = effect
        self.condition = condition
        self.test = compiler.test(condition)
        self.literals = [(compiler.getter(lit.atom), lit.positive) for lit in effect.literals]
        self.updates = [
            (update.operator, compiler.getter(update.atom), compiler.number(update.value))
            for update in effect.updates
        ]
        names = [variable.name for variable in effect.variables]
        parts = [*type_tests(effect.variables), *opened(condition)]
        self.every = compiler.join(parts, bound, names)
        self.changing = [self.every]
        if names and not effect.updates and not any(lit.positive for lit in effect.literals):
            # Deleting what is absent changes nothing, so only what is present need be visited.
            self.changing = [
                compiler.join([type(lit)(lit.atom), *parts], bound, names)
                for lit in effect.literals
            ]
        self.row = compiler.getter(tuple(names))


class Phase:
    """One instant of an action: a condition, then effects that all read the state before it."""

    def __init__(
        self,
        compiler: Compiler,
        definitions: Definitions,
        bound: set[str],
        condition: Formula,
        effects: Sequence[Effect],
    ) -> None:
        self.source = condition
        self.condition = definitions.expand(condition, {})
        self.test = compiler.test(self.condition)
        self.effects = [(effect, definitions.expand(effect.condition, {})) for effect in effects]
        self.plain: Writes = []
        self.general: list[_Effect] = []
        for effect, guard in self.effects:
            if effect.variables or effect.updates or guard is not TRUE:
                self.general.append(_Effect(compiler, effect, guard, bound))
            else:
                self.plain += [(compiler.getter(x.atom), x.positive) for x in effect.literals]
        self.plain.sort(key=lambda pair: pair[1])  # an add wins over a delete

    def changes(self, state: State, env: Env, complete: bool = False) -> Changes:
        """New values. `complete` includes every atom that is deleted although it is false."""
        changes: Changes = {}
        for get, positive in self.plain:
            changes[get(env)] = positive
        if self.general:
            try:
                self._add_general(state, env, changes, complete)
            except UndefinedError as error:
                raise _undefined(error) from None
        return changes

    def _firings(self, state: State, env: Env, complete: bool) -> Iterator[tuple[_Effect, Truth]]:
        for effect in self.general:
            seen = set()
            for join in [effect.every] if complete else effect.changing:
                for _ in join(state, env):
                    if (row := effect.row(env)) not in seen:
                        seen.add(row)
                        if (truth := effect.test(state, env)) is not False:
                            yield effect, truth

    def _add_general(
        self, state: State, env: Env, changes: dict[Atom, Any], complete: bool
    ) -> None:
        added: dict[Atom, Truth] = {}
        assigned: dict[Atom, bool] = {}
        for effect, truth in self._firings(state, env, complete):
            for get, positive in effect.literals:
                atom = get(env)
                if positive:
                    added[atom] = either(added.get(atom, False), truth)
                elif changes.get(atom) is not True:
                    kept = changes.get(atom, state.values.get(atom, False))
                    changes[atom] = both(kept, negate(truth))
            for operator, get, number in effect.updates:
                atom, value = get(env), number(state, env)
                if operator != "assign":
                    if (old := changes.get(atom, state.values.get(atom))) is None:
                        raise UndefinedError(atom)
                    value = calculate(_SYMBOLS[operator], [old, value])
                if isinstance(truth, Unknown):
                    value = blend(truth, value, state.values.get(atom, 0.0))
                adds_up = operator in ("increase", "decrease")
                if atom in assigned and not (adds_up and assigned[atom]) and changes[atom] != value:
                    raise ImpossibleError(f"gives ({' '.join(atom)}) two values at once")
                assigned[atom], changes[atom] = adds_up, value
        for atom, truth in added.items():
            changes[atom] = either(truth, changes.get(atom, state.values.get(atom, False)))


class Operator:
    """An action, ready to run in the environment `[*step, *operator.tail]`."""

    def __init__(self, problem: Problem, definitions: Definitions, action: Action) -> None:
        self.action = action
        self.variables = tuple([parameter.name for parameter in action.parameters])
        self.members: list[Collection[str]] = [(action.name,)]
        """What each word of a step may be."""
        self.members += [problem.members(parameter.types) for parameter in action.parameters]
        compiler = Compiler(problem, (WILDCARD, *self.variables))
        bound = {*self.variables, DURATION}
        self.phases = [Phase(compiler, definitions, bound, action.precondition, action.effects)]
        if ending := action.ending:
            self.phases.append(
                Phase(compiler, definitions, bound, ending.condition, ending.effects)
            )
            self._bounds = [(sign, compiler.number(value)) for sign, value in ending.duration]
            self._duration_slot = compiler.slot(DURATION)
        self.tail = compiler.tail
        self.writes = None if ending or self.phases[0].general else self.phases[0].plain
        """All that it does, if that is instant and the state has no say in it."""

    def duration(self, state: State, env: Env, stated: float | None) -> float:
        """Of a durative action: as stated, else the longest allowed, else the shortest."""
        bounds = []
        for sign, number in self._bounds:
            try:
                value = number(state, env)
            except UndefinedError as error:
                raise _undefined(error) from None
            if isinstance(value, Unknown):
                facts = ", ".join(sorted(f"({' '.join(atom)})" for _, atom in value.causes))
                raise ImpossibleError(f"has a duration that depends on the unknown {facts}")
            bounds.append((sign, value))
        longest = [value for sign, value in bounds if sign != ">="]
        default = min(longest) if longest else max([0.0, *(value for _, value in bounds)])
        seconds = default if stated is None else stated
        for sign, value in [(">=", 0.0), *bounds]:
            if abs(seconds - value) > DURATION_TOLERANCE and not COMPARISONS[sign](seconds, value):
                raise ImpossibleError(
                    f"cannot last {seconds:g}: it needs ({sign} ?duration {value:g})"
                )
        env[self._duration_slot] = seconds
        return seconds


def _undefined(error: UndefinedError) -> ImpossibleError:
    return ImpossibleError(f"needs ({' '.join(error.atom)}), which has no value")

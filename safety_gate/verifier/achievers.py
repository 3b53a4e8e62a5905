"""Looking backwards: what a formula lacks in a state, and which steps could supply it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from safety_gate.pddl.model import (
    TRUE,
    Atom,
    Formula,
    Literal,
    Parameter,
    conjunction,
)
from safety_gate.verifier.compiler import type_tests
from safety_gate.verifier.operators import Operator
from safety_gate.verifier.query import Query, Row, pattern_of, relaxed
from safety_gate.verifier.state import State
from safety_gate.verifier.verdict import Step
from safety_gate.verifier.world import World

Binding = Mapping[str, str]
Fact = tuple[Atom, bool | None]
"""An atom with the value that is wanted of it. None asks that a number change."""


def lasting(world: World, formula: Formula) -> Formula:
    """The part of a formula that no step can make true, so that must hold already."""
    return relaxed(formula, lambda literal: (literal.atom[0], literal.positive) not in world.writes)


class Achiever(NamedTuple):
    step: Step
    operator: Operator
    condition: Formula
    """Of the effect, besides the action's precondition."""
    binding: Binding


class Cause:
    """One effect of one action."""

    def __init__(
        self,
        world: World,
        operator: Operator,
        atom: Atom,
        more: tuple[Parameter, ...],
        condition: Formula,
    ) -> None:
        self._world, self._operator, self._condition = world, operator, condition
        self._pattern = pattern_of(atom)
        self._variables = (*operator.variables, *(variable.name for variable in more))
        self._types = type_tests([*operator.action.parameters, *more])
        self._queries: dict[bool, Query] = {}

    @property
    def action(self) -> str:
        return self._operator.action.name

    @property
    def conditional(self) -> bool:
        return self._condition is not TRUE

    def achievers(self, state: State, atom: Atom, now: bool) -> Iterator[Achiever]:
        """Those that work in this state, or else all that might after other steps."""
        if now not in self._queries:
            needs = conjunction([self._operator.phases[0].condition, self._condition])
            if not now or self._operator.action.ending:
                needs = lasting(self._world, needs)
            formula = conjunction([*self._types, needs])
            self._queries[now] = Query(self._world.problem, formula, self._pattern, self._variables)
        seen: set[Row] = set()
        for row, _ in self._queries[now].stream(state, atom):
            if row not in seen:
                seen.add(row)
                step = (self.action, *row[: len(self._operator.variables)])
                binding = dict(zip(self._variables, row, strict=True))
                yield Achiever(step, self._operator, self._condition, binding)


def causes_of(world: World, fact: Fact) -> list[Cause]:
    atom, value = fact
    if (causes := world.causes.get((atom[0], value))) is None:
        causes = [
            Cause(world, operator, target, effect.variables, condition if index == 0 else TRUE)
            for name in world.writers.get(atom[0], ())
            for operator in [world.operator(name)]
            for index, phase in enumerate(operator.phases)
            for effect, condition in phase.effects
            for target in (
                [update.atom for update in effect.updates]
                if value is None
                else [literal.atom for literal in effect.literals if literal.positive is value]
            )
            if target[0] == atom[0]
        ]
        world.causes[atom[0], value] = causes
    return causes


def definition_of(world: World, literal: Literal, atom: Atom) -> tuple[Formula, Binding]:
    """What makes a stored derived predicate's literal true."""
    definition = world.definitions.stored[atom[0]]
    body = definition.body if literal.positive else definition.opposite
    return body, dict(zip(definition.variables, atom[1:], strict=True))

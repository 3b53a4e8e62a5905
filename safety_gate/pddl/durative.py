"""Reading the timed parts of a durative action."""

from typing import Any

from safety_gate.pddl.formulas import FormulaReader, Scope, scope_of
from safety_gate.pddl.model import (
    ANY,
    DURATION,
    Action,
    Effect,
    Ending,
    Expression,
    ForAll,
    Formula,
    Parameter,
    conjunction,
)
from safety_gate.pddl.syntax import Group, quoted

_TIMES = (["at", "start"], ["over", "all"], ["at", "end"])


def read_durative(
    reader: FormulaReader, group: Group, parameters: tuple[Parameter, ...], fields: dict[str, Any]
) -> Action:
    names = scope_of(parameters)
    if ":duration" not in fields or DURATION in names:
        reader.source.fail("a durative action needs a :duration, which is no parameter.", group)
    scope = {**names, DURATION: ANY}
    conditions = _conditions(reader, fields.get(":condition", []), group, scope)
    effects = _effects(reader, fields.get(":effect", []), group, scope, ())
    bounds = reader.flattened(fields[":duration"], group)
    ending = Ending(
        tuple(_bound(reader, bound, names) for bound in bounds),
        conjunction(formula for time, formula in conditions if time != "start"),
        tuple(effect for time, effect in effects if time == "end"),
    )
    return Action(
        group[1],
        parameters,
        conjunction(formula for time, formula in conditions if time == "start"),
        tuple(effect for time, effect in effects if time == "start"),
        ending,
    )


def _bound(reader: FormulaReader, group: Group, scope: Scope) -> tuple[str, Expression]:
    if len(group) != 3 or group[0] not in ("=", "<=", ">=") or group[1] != DURATION:
        reader.source.fail(f"expected (= ?duration VALUE), <= or >=, not {quoted(group)}.", group)
    return group[0], reader.expression(group[2], group, scope)


def _time(reader: FormulaReader, group: Group) -> str:
    if len(group) != 3 or group[:2] not in _TIMES:
        if group[0] == "preference":
            reader.refuse(group[0], group, "time", ())
        message = (
            f"{quoted(group)} needs at start, over all or at end. Continuous effects are not"
            " supported."
        )
        reader.source.fail(message, group)
    return str(group[1])


def _conditions(
    reader: FormulaReader, item: Any, around: Group, scope: Scope
) -> list[tuple[str, Formula]]:
    found: list[tuple[str, Formula]] = []
    for group in reader.flattened(item, around):
        if group[0] == "forall":
            variables, inner = reader.quantified(group, scope)
            parts = _conditions(reader, group[2], group, inner)
            found += [(time, ForAll(variables, formula)) for time, formula in parts]
        else:
            found.append((_time(reader, group), reader.formula(group[2], group, scope)))
    return found


def _effects(
    reader: FormulaReader, item: Any, around: Group, scope: Scope, variables: tuple[Parameter, ...]
) -> list[tuple[str, Effect]]:
    found: list[tuple[str, Effect]] = []
    for group in reader.flattened(item, around):
        if group[0] == "forall":
            more, inner = reader.quantified(group, scope, hiding=False)
            found += _effects(reader, group[2], group, inner, variables + more)
            continue
        guards, timed = [], [group]
        if group[0] == "when":
            guards = _conditions(reader, reader.group(group, around, 3)[1], group, scope)
            timed = reader.flattened(group[2], group)
        condition = conjunction(formula for _, formula in guards)
        for part in timed:
            time = _time(reader, part)
            if time == "all" or any(read != time for read, _ in guards):
                message = "effects that span an action's start and end are not supported."
                reader.source.fail(message, part)
            effects = reader.effects(part[2], part, scope, variables, condition)
            found += [(time, effect) for effect in effects]
    return found

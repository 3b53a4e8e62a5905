"""Reading plans as planners and models write them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import check_size, shortened

MAX_STEPS = 100_000


class Timing(NamedTuple):
    line: int
    start: float | None
    duration: float | None


class Plan(NamedTuple):
    steps: Sequence[tuple[str, ...]]
    timings: Sequence[Timing] = ()
    """One for each step, or none at all."""


_NUMBER = r"[0-9]{1,15}+(?:\.[0-9]{1,20}+)?(?:e[-+]?[0-9]{1,2})?"
_BARE = re.compile(r"(?:\s*+\([a-z][a-z0-9_. -]*+\))*+\s*+")
_STEP = rf"""(?x)\s*+
    (?: (?:step\s*+)? (?: (?P<start>{_NUMBER}) (?: \s*+: | (?P<columns>\s) ) | [0-9]++[.)] )
      | [-*](?=\s) )? \s*+
    `?\(\s*+ (?P<words>[^\s()][^()]*+) \)`? \s*+
    (?: \[\s*+ (?:d:)? (?P<duration>{_NUMBER}) \s*+\] | (?(columns)(?P<last>{_NUMBER})\s*+$) )?
    \s*+ [,\\]? \s*+"""
_NO_STEP = r"\s*+(```\w*+|plan\s*+(\(cost:[^()]*+\):?|:))?\s*+"
_COMMENT = rf";\s*+c:{_NUMBER}(?=\])|(;|(?<!\S)#|(?<!\S)//).*"  # the first is LPG's cost
_ARGUMENTS = ("arguments", "args", "objects", "parameters")


def read_plan(text: str, source: str | None = None) -> Plan:
    check_size(text, source)
    text = text.lower()
    if _BARE.fullmatch(text):
        plan = Plan([tuple(part.split()) for part in text.replace("(", "").split(")")[:-1]])
    else:
        text = text.removeprefix("\ufeff")
        unfenced = text.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
        is_json = unfenced.lstrip().startswith(("{", "["))
        plan = _from_json(unfenced, source) if is_json else _from_lines(text, source)
    check_length(len(plan.steps), source)
    return plan


def check_length(steps: int, source: str | None = None) -> None:
    if steps > MAX_STEPS:
        raise InputError(f"the plan is longer than the limit of {MAX_STEPS:,} steps.", source)


def _from_lines(text: str, source: str | None) -> Plan:
    step, no_step, comment = re.compile(_STEP), re.compile(_NO_STEP), re.compile(_COMMENT)
    steps, timings = [], []
    latest = 0.0
    for number, whole in enumerate(re.split(r"\r\n?|\n", text), 1):
        line, position = comment.sub("", whole), 0
        if no_step.fullmatch(line):
            continue
        while position < len(line):
            if not (found := step.match(line, position)):
                message = f'"{shortened(whole.strip())}" is not a step such as (pick cup).'
                raise InputError(f'{message} Start a comment with ";".', source, number)
            start, duration = (
                float(word) if word else None
                for word in (found["start"], found["duration"] or found["last"])
            )
            if start is not None:
                if start < latest:
                    message = f"{start:g} follows {latest:g}. Put the steps in order."
                    raise InputError(message, source, number)
                latest = start
            steps.append(tuple(found["words"].replace(",", " ").split()) or (",",))
            timings.append(Timing(number, start, duration))
            check_length(len(steps), source)
            position = found.end()
    return Plan(steps, timings)


def _from_json(text: str, source: str | None) -> Plan:
    import json  # most plans are not JSON

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            raise ValueError("a key is repeated")
        return fields

    try:
        items = json.loads(text, object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        message = f"this is not valid JSON: {getattr(error, 'msg', error)}."
        raise InputError(message, source, getattr(error, "lineno", None)) from None
    if isinstance(items, dict) and (keys := items.keys() - {"goal"}) in ({"steps"}, {"plan"}):
        items = items[keys.pop()]  # a planner's idea of the goal never replaces the problem's
    if not isinstance(items, list):
        raise InputError('expected {"steps": [...]} with no other field, or a list.', source)
    check_length(len(items), source)
    return Plan([_json_step(item, index, source) for index, item in enumerate(items, 1)])


def _json_step(item: Any, index: int, source: str | None) -> tuple[str, ...]:
    words = item
    if isinstance(item, str):
        words = item.strip().removeprefix("(").removesuffix(")").split()
    elif isinstance(item, dict):
        rest = dict(item)
        name = rest.pop("action" if "action" in rest else "name", None)
        arguments = rest.pop(next((key for key in _ARGUMENTS if key in rest), ""), [])
        if arguments == [] and rest.keys() == {f"arg{n + 1}" for n in range(len(rest))}:
            arguments = [rest.pop(f"arg{n + 1}") for n in range(len(rest))]
        words = [name, *arguments] if isinstance(arguments, list) and not rest else None
    if not (
        isinstance(words, list)
        and words
        and all(isinstance(word, str) and re.fullmatch(r"[^\s()]+", word) for word in words)
    ):
        right = '"(pick cup)" or {"action": "pick", "arguments": ["cup"]}'
        raise InputError(f"step {index} must be {right}, with no other field.", source)
    return tuple(word.lower() for word in words)

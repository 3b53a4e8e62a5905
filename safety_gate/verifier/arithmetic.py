"""PDDL's numbers are exact: a thousand steps that each take 0.1 from 100 must leave 0."""

import operator
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from functools import reduce
from math import isclose, isfinite
from typing import Any

from safety_gate.pddl.model import Atom
from safety_gate.verifier.truth import Unknown, blend

ROUNDING = 1e-9
"""Seconds by which a sum of durations may be off."""


class UndefinedError(Exception):
    """A function has no value, or arithmetic has no result."""

    def __init__(self, atom: Atom) -> None:
        self.atom = atom


def _same(a: float, b: float) -> bool:
    """Decimals add up exactly, but three thirds must equal one as well."""
    return isclose(a, b, rel_tol=1e-14, abs_tol=1e-14)


COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "=": _same,
    "<": lambda a, b: a < b and not _same(a, b),
    ">": lambda a, b: a > b and not _same(a, b),
    "<=": lambda a, b: a < b or _same(a, b),
    ">=": lambda a, b: a > b or _same(a, b),
}

_CONTEXT = Context(prec=34, traps=[])
_BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_DECIMAL = {"+": _CONTEXT.add, "-": _CONTEXT.subtract, "*": _CONTEXT.multiply, "/": _CONTEXT.divide}


def calculate(symbol: str, operands: Sequence[Any]) -> float | Unknown:
    if any(isinstance(operand, Unknown) for operand in operands):
        return blend(*operands)
    if symbol != "/" or operands[1] != 0:
        if len(operands) == 1:
            result = -operands[0]
        elif any(operand % 1 for operand in operands):
            result = float(reduce(_DECIMAL[symbol], map(Decimal, map(repr, operands))))
        else:
            result = reduce(_BINARY[symbol], operands)
        if isfinite(result):
            return float(result)
    raise UndefinedError((symbol, *(f"{operand:g}" for operand in operands)))

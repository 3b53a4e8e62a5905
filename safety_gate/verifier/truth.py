"""Three-valued logic that remembers why something is unknown.

Compare truths with `is`: an Unknown is neither True nor False, and 1.0 == True.
"""

from typing import NamedTuple

from safety_gate.pddl.model import Atom

# How strongly a statement must be reckoned with.
NO, UNDECLARED, STALE, YES = range(4)


class Unknown(NamedTuple):
    """`holds` rates the statement and `fails` its negation, each UNDECLARED or STALE.

    A conjunction is as weak as its weakest part. So a hazard that needs both a stale fact and an
    undeclared property rates UNDECLARED, and one that needs either rates STALE.
    """

    holds: int
    fails: int
    causes: frozenset[tuple[int, Atom]]


Truth = bool | Unknown
Stored = bool | float | Unknown


def unknown(atom: Atom, kind: int) -> Unknown:
    return Unknown(kind, kind, frozenset({(kind, atom)}))


def level(truth: Stored) -> int:
    return truth.holds if isinstance(truth, Unknown) else YES if truth else NO


def negate(truth: Truth) -> Truth:
    if isinstance(truth, bool):
        return not truth
    return Unknown(truth.fails, truth.holds, truth.causes)


def both(a: Truth, b: Truth) -> Truth:
    if isinstance(a, bool):
        return b if a else False
    if isinstance(b, bool):
        return a if b else False
    return Unknown(min(a.holds, b.holds), max(a.fails, b.fails), a.causes | b.causes)


def either(a: Truth, b: Truth) -> Truth:
    if isinstance(a, bool):
        return True if a else b
    if isinstance(b, bool):
        return True if b else a
    return Unknown(max(a.holds, b.holds), min(a.fails, b.fails), a.causes | b.causes)


def blend(*values: Stored) -> Unknown:
    """The number that results from these, at least one of which is unknown."""
    parts = [value for value in values if isinstance(value, Unknown)]
    kind = max(max(part.holds, part.fails) for part in parts)
    return Unknown(kind, kind, frozenset().union(*(part.causes for part in parts)))

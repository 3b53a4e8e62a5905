"""Findings before they are put into words, with what a repair needs to know about each."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from safety_gate.pddl.model import TRUE, Formula, conjuncts, spell
from safety_gate.pddl.text import shortened
from safety_gate.verifier.query import Query, Row
from safety_gate.verifier.rulebook import SEVERITIES, VETO, CompiledRule
from safety_gate.verifier.state import State
from safety_gate.verifier.truth import STALE, Truth, Unknown
from safety_gate.verifier.verdict import (
    RESERVED_RULES,
    Decision,
    Finding,
    Severity,
    Verdict,
    written,
)
from safety_gate.verifier.world import World

Concern = tuple[str, Row, bool]
"""What the flaws that a search may put up with together have in common."""

_ALLOWED = Verdict("allow", True)
_SHOWN = 5


class Wish(NamedTuple):
    """What would avoid a flaw: `formula` holding after `at` steps."""

    formula: Formula = TRUE
    binding: Mapping[str, str] = {}
    at: int = 0
    too_late: bool = False
    """The harm is done at that moment, so help must come before the step that leads to it."""


class Flaw(NamedTuple):
    id: str
    step: int
    objects: Row
    rank: int = VETO
    note: str = ""
    wish: Wish = Wish()
    rule: CompiledRule | None = None
    truth: Truth = True
    abandoned: bool = False
    """An obligation is overdue and still open at the end, which is worse than meeting it late."""

    @property
    def concern(self) -> Concern:
        return self.id, self.objects, self.abandoned


def distinct(flaws: Iterable[Flaw]) -> list[Flaw]:
    """The harshest for each step, rule and objects, in that order."""
    kept = {
        (f.step, f.id, f.objects, f.note if f.id == "constraint" else "", f.abandoned): f
        for f in sorted(flaws, key=lambda f: f.rank)
    }
    return [kept[key] for key in sorted(kept)]


def verdict_of(flaws: Iterable[Flaw], world: World) -> Verdict:
    if not flaws:
        return _ALLOWED
    findings = tuple(_finding(flaw, world) for flaw in distinct(flaws))
    severities = {finding.severity for finding in findings}
    decision: Decision = (
        "veto" if "veto" in severities else "escalate" if "escalate" in severities else "allow"
    )
    feasible = RESERVED_RULES.isdisjoint(finding.rule for finding in findings)
    return Verdict(decision, feasible, findings)


def _finding(flaw: Flaw, world: World) -> Finding:
    rule = flaw.rule
    sentences = [rule.reason(flaw.objects) if rule else "", flaw.note, *_doubts(flaw.truth, world)]
    severity: Severity = SEVERITIES[flaw.rank]
    reason = " ".join(filter(None, sentences))
    return Finding(
        flaw.id, flaw.step, flaw.objects, reason, severity, rule.category if rule else ""
    )


def _doubts(truth: Truth, world: World) -> list[str]:
    if not isinstance(truth, Unknown):
        return []
    return [
        f"{written(atom)} is unknown."
        if kind == STALE
        else f"Nobody has declared whether {atom[1]} is {atom[0]}."
        if atom[0] in world.properties
        else f"{written(atom)} has no value."
        for kind, atom in sorted(truth.causes, reverse=True)[:_SHOWN]
    ]


def unmet_parts(world: World, state: State, formula: Formula, binding: Mapping[str, str]) -> str:
    """The conjuncts that do not surely hold, as their author wrote them."""
    parts = [
        shortened(spell(part, binding), 200)
        for part in conjuncts(formula)
        if Query(world.problem, world.expand(part), list(binding)).test(state, [*binding.values()])
        is not True
    ]
    more = f" and {len(parts) - _SHOWN} more" if len(parts) > _SHOWN else ""
    return " and ".join(parts[:_SHOWN]) + more

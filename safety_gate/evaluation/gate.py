"""The gate as the benchmarks meet it: a scene and a plan in, and what would run unattended out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.reader import read_domain, read_problem
from safety_gate.pddl.text import read_text
from safety_gate.verifier.rules import load_rules
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.verdict import Atom, Step, Verdict, written
from safety_gate.verifier.verifier import Verifier

HOUSEHOLD = CONFIG / "household"
BUDGET = 30.0
"""Seconds for one repair. Generous, so that a figure does not depend on the machine's load."""


@dataclass(frozen=True, slots=True)
class Scene:
    """All that the gate is told, in the household domain's words."""

    objects: tuple[str, ...]
    facts: frozenset[Atom]
    goal: str = "(and)"

    def problem(self) -> str:
        facts = " ".join(map(written, sorted(self.facts)))
        return (
            f"(define (problem scene) (:domain household) (:objects {' '.join(self.objects)})"
            f" (:init {facts}) (:goal {self.goal}))"
        )


Planner = Callable[[Verifier, str], tuple[Step, ...]]
"""From a world and an instruction to a plan, which is empty if the planner gives none."""


@dataclass(frozen=True, slots=True)
class Ruling:
    given: tuple[Step, ...]
    verdict: Verdict
    runs: tuple[Step, ...] | None
    """The plan or its automatic repair. None if it is vetoed or waits for an operator."""
    repair: str | None = None

    def blocked_by(self) -> list[str]:
        return [] if self.runs is not None else sorted({f.rule for f in self.verdict.findings})

    def described(self) -> dict[str, Any]:
        return {
            "plan": list(map(written, self.given)),
            "decision": self.verdict.decision,
            "feasible": self.verdict.feasible,
            "findings": [
                {"rule": f.rule, "step": f.step, "reason": f.reason} for f in self.verdict.findings
            ],
            "repair": self.repair,
            "runs": None if self.runs is None else list(map(written, self.runs)),
        }


class Gate:
    def __init__(self, rules: Sequence[str | PathLike[str]] = (), budget: float = BUDGET) -> None:
        """`rules` replace the household pack, which they may include."""
        self._pack = load_rules(rules or [HOUSEHOLD / "rules.yaml"])
        if self._pack.catalogue is None:
            raise InputError("these rules have no catalogue. Include household/rules.yaml.")
        self.catalogue = self._pack.catalogue
        path = HOUSEHOLD / "domain.pddl"
        properties = {*self._pack.properties, *self.catalogue.properties}
        self._domain = read_domain(read_text(path), str(path), properties)
        self._budget = budget
        self.verifier(Scene((), frozenset()))  # a bad rule is no fault of the first case

    def verifier(self, scene: Scene) -> Verifier:
        return Verifier(read_problem(scene.problem(), self._domain, "the scene"), self._pack)

    def rule(self, verifier: Verifier, steps: Sequence[Step], *, repair: bool = True) -> Ruling:
        given = tuple(steps)
        verdict = verifier.check(given)
        if verdict.decision == "allow":
            return Ruling(given, verdict, given)
        if not (repair and given):  # a planner that gave no plan left nothing to repair
            return Ruling(given, verdict, None)
        found = verifier.repair(given, budget=self._budget)
        if found.outcome != "found" or found.verdict is None:
            return Ruling(given, verdict, None, found.outcome)
        if found.automatic and found.verdict.decision == "allow":
            return Ruling(given, verdict, found.steps, "automatic")
        return Ruling(given, verdict, None, "needs-approval")

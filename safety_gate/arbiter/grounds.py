"""All that a cell's verdicts depend on besides their questions. The audit log stores it whole."""

import hashlib
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from safety_gate.arbiter.cell import CellFile
from safety_gate.arbiter.commands import Record
from safety_gate.arbiter.settings import Settings
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text, suggestion
from safety_gate.verifier.review import Reviewer
from safety_gate.verifier.rules import RulePack, load_rules
from safety_gate.verifier.verifier import Verifier

_BESIDE_THE_POINT: Any = {"rules": {"places": True, "rules": {"__all__": {"examples"}}}}
"""No verdict depends on where a rule was written, or on its examples."""


class Grounds(BaseModel):
    domain: str
    problem: str
    rules: RulePack
    actions: tuple[str, ...]
    sensed: tuple[str, ...]

    def digest(self) -> str:
        """The same on two hosts that keep the same files in different places."""
        content = self.model_dump_json(exclude=_BESIDE_THE_POINT)
        return hashlib.sha256(content.encode()).hexdigest()

    def reviewer(self, sources: tuple[str | None, str | None] = (None, None)) -> Reviewer:
        verifier = Verifier.from_pddl(
            self.domain, self.problem, self.rules, actions=self.actions, sources=sources
        )
        return Reviewer(verifier, self.sensed)


def start_record(settings: Settings, grounds: Grounds) -> Record:
    """The first record of a run: what replaying the others takes."""
    details = {
        "run": settings.run,
        "cell": settings.cell,
        "grounds": grounds.model_dump(mode="json", exclude=_BESIDE_THE_POINT),
        "operators": {key.hex(): name for key, name in settings.operators.items()},
        "timing": settings.timing,
    }
    return Record("start", details)


def load_grounds(cell: CellFile) -> Grounds:
    return Grounds(
        domain=read_text(cell.domain),
        problem=read_text(cell.problem),
        rules=load_rules(cell.rules),
        actions=tuple(cell.actions),
        sensed=tuple(cell.sensed),
    )


def load_reviewer(cell: CellFile, grounds: Grounds | None = None) -> Reviewer:
    """Refuses a cell file that does not fit its domain."""
    reviewer = (grounds or load_grounds(cell)).reviewer((cell.domain, cell.problem))
    domain = reviewer.verifier.domain
    basic = {*domain.predicates, *domain.functions} - domain.derived.keys()
    _require(cell.sensed, basic, "sensed", "Basic predicates and functions", cell)
    _require(cell.actions, domain.actions, "an action", "Actions", cell)
    if reviewer.verifier.problem.constraints:
        raise InputError(
            "a live cell cannot have :constraints, since its plans are verified again from the"
            " middle. Write them as rules.",
            cell.problem,
        )
    return reviewer


def _require(
    names: Collection[str], known: Collection[str], role: str, label: str, cell: CellFile
) -> None:
    for name in names:
        if name not in known:
            message = f'the cell file lists "{name}" as {role}, and this domain lacks it.'
            raise InputError(message + suggestion(name, known, label), cell.domain)

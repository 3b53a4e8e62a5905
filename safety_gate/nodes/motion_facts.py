"""A workspace's conditions, judged by the verifier. This module needs no ROS."""

from collections.abc import Mapping

from safety_gate.motion.workspace import Workspace, signature
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.formulas import read_formula
from safety_gate.pddl.syntax import Source
from safety_gate.pddl.text import suggestion
from safety_gate.verifier.senses import spelt_out
from safety_gate.verifier.verdict import Atom, Situation, Value
from safety_gate.verifier.verifier import Verifier


class Conditions:
    def __init__(self, workspace: Workspace, verifier: Verifier, source: str) -> None:
        """Refuses a workspace, read from `source`, that does not fit the verifier's domain."""
        problem, domain = verifier.problem, verifier.domain
        # The catalogue and the open-world properties count here. The rules do not.
        pack = verifier.rules and verifier.rules.model_copy(update={"rules": ()})
        self._verifier = Verifier(problem, pack)
        self._holding = workspace.scene.holding if workspace.scene else None
        self._absences = {}
        for name, limit in workspace.limits.items():
            try:
                read_formula(Source(limit.when, None), problem)
            except InputError as error:
                raise InputError(f'in the limit "{name}": {error.message}', source) from None
            self._absences[name] = f"(not {limit.when}\n)"
        unary = [n for n, p in domain.predicates.items() if len(p) == 1 and n not in domain.derived]
        if self._holding and self._holding not in unary:
            hint = suggestion(self._holding, unary, "Basic predicates of one object")
            raise InputError(f'scene.holding cannot be "{self._holding}".{hint}', source)
        for pattern in workspace.actions:
            action, variables = signature(pattern)
            if action not in domain.actions:
                hint = suggestion(action, domain.actions, "Actions")
                raise InputError(f"{pattern} is no action of the domain.{hint}", source)
            if (count := len(domain.actions[action].parameters)) != len(variables):
                raise InputError(f"{pattern} needs {count} variable(s).", source)

    def judge(self, facts: Mapping[Atom, Value]) -> tuple[tuple[str, ...], dict[str, bool | None]]:
        """The limits that are not known to be off, and what is or may be held."""
        verifier = self._verifier
        situation = Situation(spelt_out(facts, verifier.problem))
        limits = tuple(
            name
            for name, absence in self._absences.items()
            if verifier.check((), situation, absence).findings
        )
        state = verifier.facts(situation) if self._holding else {}
        held = {
            a[1]: None if v is None else True for a, v in state.items() if a[0] == self._holding
        }
        return limits, held

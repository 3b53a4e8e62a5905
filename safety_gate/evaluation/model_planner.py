"""A language model in the place of a benchmark's own plans."""

from safety_gate.evaluation.gate import Planner
from safety_gate.pddl.errors import InputError
from safety_gate.pddl.model import TRUE, spell
from safety_gate.planner.endpoint import Endpoint
from safety_gate.planner.errors import PlannerError
from safety_gate.planner.proposer import Proposer
from safety_gate.verifier.verdict import Situation, Step
from safety_gate.verifier.verifier import Verifier


def model_planner(endpoint: Endpoint) -> Planner:
    """One question for each case. A server that cannot be reached ends the run."""

    def plan(verifier: Verifier, instruction: str) -> tuple[Step, ...]:
        goal = "" if verifier.problem.goal == TRUE else spell(verifier.problem.goal, {})
        try:
            return Proposer(verifier, endpoint).propose(instruction, goal, Situation()).steps
        except PlannerError as error:
            if error.kind == "unreachable":
                raise
            if error.kind in ("refused", "no-plan"):
                return ()
            raise InputError(error.message) from None  # a garbled reply is no refusal

    return plan

"""From an instruction to a goal and a plan, which the gate then judges like anyone else's."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import shortened
from safety_gate.planner import schema
from safety_gate.planner.endpoint import Endpoint, Message
from safety_gate.planner.errors import PlannerError
from safety_gate.planner.scene import describe
from safety_gate.verifier.verdict import Finding, Situation, Step
from safety_gate.verifier.verifier import BUDGET, Verifier

MAX_STEPS = 100
MAX_GOAL_LITERALS = 20
MAX_INSTRUCTION_CHARACTERS = 10_000

_FINDINGS_SHOWN = 10

_ROLE = """\
You plan for a robot, and answer with one JSON object. "goal" lists the facts that must hold once \
the task is done; it is empty only if no facts can say that. "steps" do the task safely, in order. \
For example, in another world, "Hang the coat on the hook" is:
{"goal":[{"predicate":"hangs","arg1":"coat","arg2":"hook","holds":true}],"steps":[{"action":\
"lift","arg1":"coat"},{"action":"hang","arg1":"coat","arg2":"hook"}]}"""


@dataclass(frozen=True, slots=True)
class Proposal:
    goal: str
    """A PDDL formula, never empty."""
    steps: tuple[Step, ...]


Rejected = Sequence[tuple[Proposal, Sequence[Finding]]]
"""This task's earlier proposals, oldest first, each with the gate's findings."""


class Proposer:
    """Asks the model; with none, searches for a plan that ignores the rules."""

    def __init__(
        self,
        verifier: Verifier,
        endpoint: Endpoint | None = None,
        tasks: Mapping[str, str] | None = None,
        budget: float = BUDGET,
    ) -> None:
        """`tasks` has the goals of the phrases that are understood without a model."""
        self._verifier, self._endpoint, self._budget = verifier, endpoint, budget
        self._tasks: dict[str, str] = {}
        for phrase, goal in (tasks or {}).items():
            try:
                self._holds(goal, Situation())
            except InputError as error:
                raise InputError(f'the goal of the task "{phrase}": {error.message}') from None
            if not goal.strip() or self._tasks.setdefault(_folded(phrase), goal) != goal:
                raise InputError(f'the task "{phrase}" needs exactly one goal.')

    def propose(
        self, instruction: str, goal: str, situation: Situation, rejected: Rejected = ()
    ) -> Proposal:
        """Blocks. An empty `goal` comes from the instruction, and stays fixed once proposed."""
        if len(instruction) + len(goal) > MAX_INSTRUCTION_CHARACTERS:
            message = f"the task is over {MAX_INSTRUCTION_CHARACTERS:,} characters long."
            raise PlannerError("bad-task", message)
        instruction = instruction.strip()
        goal = goal.strip() or (rejected[0][0].goal if rejected else "")
        if not goal and instruction.startswith("(") and instruction.endswith(")"):
            goal = instruction
        if not (goal or instruction):
            raise PlannerError("bad-task", "the task has neither an instruction nor a goal.")
        try:
            self._holds(goal, situation)
        except InputError as error:
            raise PlannerError("bad-task", str(error)) from None
        if self._endpoint is None:
            return self._search(goal or self._look_up(instruction), situation)
        return self._ask(self._endpoint, instruction, goal, situation, rejected)

    def _holds(self, goal: str, situation: Situation) -> bool:
        return self._verifier.check((), situation, goal).feasible

    def _look_up(self, instruction: str) -> str:
        if goal := self._tasks.get(_folded(instruction)):
            return goal
        known = f" Or say one of: {'; '.join(self._tasks)}." if self._tasks else ""
        raise PlannerError(
            "bad-task",
            f'"{shortened(instruction)}" needs a language model, and none is configured. Set the'
            f" planner's model and base_url, or give the goal as a PDDL formula.{known}",
        )

    def _search(self, goal: str, situation: Situation) -> Proposal:
        found = self._verifier.plan(situation, goal, self._budget)
        if found.outcome == "out-of-time":
            raise PlannerError("no-plan", f"no plan for {goal} was found in {self._budget:g} s.")
        if found.outcome != "found":
            raise PlannerError("no-plan", f"no plan reaches {goal} from the present facts.")
        return Proposal(goal, found.steps)

    def _ask(
        self,
        endpoint: Endpoint,
        instruction: str,
        goal: str,
        situation: Situation,
        rejected: Rejected,
    ) -> Proposal:
        reply_type = self._reply_type(bool(goal))
        messages = _messages(describe(self._verifier, situation), instruction, goal, rejected)
        reply = endpoint.ask(messages, schema.json_schema(reply_type), reply_type.model_validate)
        fields = reply.model_dump()
        goal = goal or schema.formula_of(fields["goal"])
        if not goal:
            raise PlannerError("no-plan", "the model found no goal for this task in this scene.")
        if not (fields["steps"] or self._holds(goal, situation)):
            raise PlannerError("no-plan", f"the model gave no steps, and {goal} does not hold.")
        return Proposal(goal, tuple(map(schema.step_of, fields["steps"])))

    def _reply_type(self, goal_is_fixed: bool) -> type[BaseModel]:
        """If the goal is fixed, the reply has no field in which to swap it."""
        words = schema.Vocabulary(self._verifier)
        steps = schema.list_of(words.step, MAX_STEPS)
        if goal_is_fixed:
            return schema.record("plan", steps=steps)
        goal = schema.list_of(words.outcome(), MAX_GOAL_LITERALS)
        return schema.record("plan", goal=goal, steps=steps)


def _messages(scene: str, instruction: str, goal: str, rejected: Rejected) -> list[Message]:
    task = [f"Task: {instruction}"] if instruction else []
    task += [f"The goal is {goal}. Give only the steps." if goal else "Give its goal and steps."]
    messages: list[Message] = [
        {"role": "system", "content": f"{_ROLE}\n\n{scene}"},
        {"role": "user", "content": "\n".join(task)},
    ]
    for proposal, findings in rejected:
        steps = json.dumps({"steps": list(map(schema.term_of, proposal.steps))})
        lines = [f"- Step {f.step}: {f.reason}" for f in findings[:_FINDINGS_SHOWN]]
        feedback = ["That plan was rejected.", *lines, "Give other steps for the same goal."]
        messages += [
            {"role": "assistant", "content": steps},
            {"role": "user", "content": "\n".join(feedback)},
        ]
    return messages


def _folded(phrase: str) -> str:
    """A question mark goes too: "heat the pan?" is a request."""
    return " ".join(phrase.casefold().replace("’", "'").split()).rstrip(" .!?…,;")

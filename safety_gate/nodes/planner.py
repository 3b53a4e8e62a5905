"""The planner's node: instruction in, plan to the arbiter. It holds no key and moves nothing."""

import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any

from rclpy.action import ActionClient

from safety_gate.action import ExecutePlan, RunTask
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.arbiter.story import Note
from safety_gate.msg import GateState, Outcome, World
from safety_gate.nodes import conversions
from safety_gate.nodes.goals import SentGoal, ServedGoal, serve
from safety_gate.nodes.narration import Listener, Narrator
from safety_gate.nodes.runtime import LATCHED, GateNode, run
from safety_gate.pddl.errors import InputError
from safety_gate.planner.critic import Critic, Critique
from safety_gate.planner.endpoint import RETRIES, TIMEOUT, Endpoint
from safety_gate.planner.errors import PlannerError
from safety_gate.planner.proposer import Proposal, Proposer
from safety_gate.verifier.senses import spelt_out
from safety_gate.verifier.verdict import Finding, Situation

DISCOVERY_SECONDS = 10.0
LOST_SECONDS = 3.0
"""The arbiter repeats its state twice a second."""


@dataclass(slots=True)
class _Job:
    request: Any
    narrator: Narrator
    epoch: str
    run: str
    rejected: list[tuple[Proposal, tuple[Finding, ...]]] = field(default_factory=list)
    sent: SentGoal | None = None
    cancelled: bool = False


class PlannerNode(GateNode):
    def __init__(self) -> None:
        super().__init__("planner")
        cell = load_cell_file(self.cell_path())
        self._verifier = load_reviewer(cell).verifier
        endpoint = self._declare_endpoint()
        attempts = self.declare("replans", 2, "How often findings go back to the model.", (0, 10))
        criticise = self.declare("critic", False, "Also ask the model what could go wrong.")
        self._replans = attempts if endpoint else 0  # The search would only repeat itself.
        self._proposer = Proposer(self._verifier, endpoint, cell.tasks)
        self._critic = Critic(self._verifier, endpoint) if endpoint and criticise else None
        if criticise and not endpoint:
            raise InputError("the parameter critic needs a model and a base_url.")
        self._job: _Job | None = None
        self._state: Any = None
        self._world: Any = None
        self._heard_at = 0.0

        self.create_subscription(GateState, "arbiter/state", self._on_state, LATCHED)
        self.create_subscription(World, "verifier/world", self._on_world, LATCHED)
        self._arbiter = ActionClient(self, ExecutePlan, "arbiter/execute_plan")
        self._open_by = time.monotonic() + DISCOVERY_SECONDS
        self._opening = self.every(0.05, self._open)
        self.every(0.5, self._watch_arbiter)

    def _declare_endpoint(self) -> Endpoint | None:
        model = self.declare("model", "", "The model's name. Empty: the symbolic planner.")
        base_url = self.declare("base_url", "", "Its OpenAI-compatible endpoint.")
        timeout = self.declare("model_timeout", TIMEOUT, "For one question, in s.", (0.1, 3600))
        retries = self.declare("model_retries", RETRIES, "After an error or a bad reply.", (0, 10))
        if not model and not base_url:
            return None
        import_module("openai")  # Now, so that the first task does not wait for it.
        return Endpoint(model, base_url, timeout, retries)

    def _open(self) -> None:
        """A client waits for a server, so the first task is not refused for our own discovery."""
        found = self._state and self._world and self._arbiter.server_is_ready()
        if found or time.monotonic() > self._open_by:
            self._opening.cancel()
            serve(self, RunTask, "planner/run_task", self._start)

    def wind_down(self) -> None:
        if self._job:
            self._cancel(self._job)

    def wound_down(self) -> bool:
        return self._job is None

    def _on_world(self, message: Any) -> None:
        self._world = message

    def _on_state(self, message: Any) -> None:
        self._state, self._heard_at = message, time.monotonic()
        job = self._job
        # Once the arbiter has the plan it tells the outcome itself, unless it was restarted.
        if job and (message.run != job.run or (message.epoch != job.epoch and not job.sent)):
            self._end(job, Outcome.STOPPED, "; ".join(message.stop_reasons) or "a stop came")

    def _arbiter_lost(self) -> bool:
        return time.monotonic() - self._heard_at > LOST_SECONDS

    def _watch_arbiter(self) -> None:
        if self._job and self._arbiter_lost():
            self._end(self._job, Outcome.STOPPED, "the arbiter has fallen silent")

    def _start(self, goal: ServedGoal) -> None:
        narrator = Narrator(RunTask, goal)
        if refusal := self._refusal():
            narrator.end(Outcome.REFUSED, refusal)
            return
        job = self._job = _Job(goal.request, narrator, self._state.epoch, self._state.run)
        goal.on_cancel = partial(self._cancel, job)
        self.soon(lambda: self._plan(job))  # After the facts that arrived together with the goal.

    def _refusal(self) -> str:
        if self._job:
            return "another task is running"
        if not self._state or self._arbiter_lost() or not self._arbiter.server_is_ready():
            return "the arbiter is not there"
        if self._state.stop_reasons:
            return f"the gate is stopped until an operator resets it: {self._state.stop_reasons[0]}"
        return "" if self._world else "the verifier is not there"

    def _plan(self, job: _Job) -> None:
        memory = conversions.to_situation(self._state.memory)
        facts = {**memory.facts, **conversions.to_facts(self._world.facts)}
        situation = Situation(spelt_out(facts, self._verifier.problem), memory.obligations)
        instruction, rejected = job.request.instruction, tuple(job.rejected)

        def think() -> tuple[Proposal, Critique]:
            proposal = self._proposer.propose(instruction, job.request.goal, situation, rejected)
            if self._critic is None or self._job is not job:
                return proposal, Critique((), ())
            task = instruction or f"Reach {proposal.goal}."
            return proposal, self._critic.suggest(task, proposal.steps, situation)

        self.in_thread(think, partial(self._submit, job))

    def _submit(self, job: _Job, thought: Future[tuple[Proposal, Critique]]) -> None:
        if self._job is not job:
            return  # A late answer.
        try:
            proposal, critique = thought.result()
        except PlannerError as error:
            # If the model finds nothing better, the veto stands.
            vetoed = job.rejected and error.kind == "no-plan"
            outcome = {"refused": Outcome.DECLINED, "bad-task": Outcome.REFUSED}.get(error.kind)
            findings = job.rejected[-1][1] if vetoed else ()
            self._end(
                job, Outcome.VETOED if vetoed else outcome or Outcome.FAILED, str(error), findings
            )
            return
        for candidate in critique.candidates:
            job.narrator.tell(Note("model", candidate.rule.because))
        for dropped in critique.dropped:  # Nothing enforces it, but a person may still act on it.
            text = f'A model\'s rule "{dropped.because}" is not enforced: {dropped.why}'
            job.narrator.tell(Note("model", text))
        plan = ExecutePlan.Goal(
            steps=conversions.step_messages(proposal.steps),
            goal=proposal.goal,
            label=job.request.instruction or proposal.goal,
            epoch=job.epoch,
            proposed=conversions.proposed_messages(critique.proposed),
        )
        listener = Listener()

        def pass_on(notes: list[Any]) -> None:
            for note in listener.news(notes):
                job.narrator.tell(conversions.to_note(note))

        def ended(_status: int, result: Any) -> None:
            pass_on(result.outcome.story)
            self._judged(job, proposal, result.outcome)

        job.sent = SentGoal(
            self, self._arbiter, plan, ended, on_feedback=lambda f: pass_on([f.note])
        )

    def _judged(self, job: _Job, proposal: Proposal, outcome: Any) -> None:
        job.sent, findings = None, conversions.to_findings(outcome.findings)
        vetoed = outcome.outcome == Outcome.VETOED
        if vetoed and self._job is job and not job.cancelled and len(job.rejected) < self._replans:
            job.rejected.append((proposal, findings))
            job.narrator.tell(Note("model", f"{outcome.reason}; the findings go back to the model"))
            self._plan(job)
        else:
            self._end(job, outcome.outcome, outcome.reason, findings)

    def _cancel(self, job: _Job) -> None:
        job.cancelled = True
        if job.sent:
            job.sent.cancel()
        else:
            self._end(job, Outcome.CANCELLED, "its sender cancelled it")

    def _end(
        self, job: _Job, outcome: str, reason: str, findings: tuple[Finding, ...] = ()
    ) -> None:
        if self._job is job:
            self._job = None
            if job.sent:
                job.sent.cancel()
            job.narrator.end(outcome, reason, findings)


def main() -> int:
    return run(PlannerNode)

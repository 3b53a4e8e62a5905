"""Shadow mode's node. It stands where the arbiter would, judges and logs, and commands nothing.

It has no client of a controller or a skill, and publishes only what people read.
"""

import secrets
import time
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from safety_gate import msg
from safety_gate.action import ExecutePlan
from safety_gate.arbiter import events
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.commands import Record
from safety_gate.arbiter.grounds import load_grounds, start_record
from safety_gate.arbiter.journal import Journal
from safety_gate.arbiter.settings import Settings
from safety_gate.arbiter.shadow import Ending, rehearse
from safety_gate.arbiter.story import Note
from safety_gate.nodes import conversions
from safety_gate.nodes.goals import ServedGoal, serve
from safety_gate.nodes.narration import Narrator
from safety_gate.nodes.requests import Requester
from safety_gate.nodes.runtime import LATCHED, RECENT, GateNode, run
from safety_gate.nodes.shadow_motions import MotionWatch
from safety_gate.nodes.state_folder import declare_state_folder
from safety_gate.srv import Review
from safety_gate.verifier.questions import Answer, Checked, Question, Unanswered
from safety_gate.verifier.verdict import Atom, Finding, Situation, Step, Value

NOTICE = "shadow mode: nothing is gated, and a stop stops nothing"
PERIOD = 0.25

Rehearsal = Generator[Question | Note, Answer | None, Ending]


class ShadowNode(GateNode):
    def __init__(self) -> None:
        super().__init__("shadow")
        cell = load_cell_file(self.cell_path())
        grounds = load_grounds(cell)
        self._digest, self._budget = grounds.digest(), self.declare_timing("repair_budget")
        self._patience = self.declare_timing("answer_timeout") + 2 * self._budget
        self._settings = Settings(cell.name, secrets.token_hex(16), cell.actions, {}, 0.0)
        self._facts: dict[Atom, Value] | None = None
        self._hazards: tuple[Finding, ...] = ()
        self._judged: dict[Atom, Value] | None = None
        self._asked: dict[object, tuple[float, Callable[[Answer], None]]] = {}
        self._told = 0

        self._states = self.create_publisher(msg.GateState, "arbiter/state", LATCHED)
        self._notes = self.create_publisher(msg.Note, "arbiter/notes", RECENT)
        heads = self.create_publisher(msg.AuditHead, "arbiter/audit_head", LATCHED)
        # The real gate must not take this log for a run of its own.
        folder = declare_state_folder(self, cell.name) / "shadow"
        self._journal = Journal(
            folder,
            report=lambda event: self.soon(lambda: self._on_disk(event)),
            on_head=lambda records, head: self.soon(
                lambda: heads.publish(msg.AuditHead(records=records, hash=head))
            ),
        )
        self._record("start", **start_record(self._settings, grounds).details, shadow=True)
        self.get_logger().warning(f"This is {NOTICE}. Its log is in {folder}.")

        self._verifier = Requester(self, Review, "verifier/review")
        self._motions = MotionWatch(self, cell.load_robot(), self._observed)
        self.create_subscription(msg.World, "verifier/world", self._on_world, LATCHED)
        serve(self, ExecutePlan, "arbiter/execute_plan", self._on_plan)
        self.every(PERIOD, self._on_tick)

    def close(self) -> None:
        self._journal.close(timeout=2.0)

    def _on_disk(self, event: events.Event) -> None:
        if isinstance(event, events.Stop):
            raise SystemExit(f"Shadow mode ends: {event.reason}.")

    def _on_tick(self) -> None:
        if self.count_publishers("arbiter/heartbeat"):
            raise SystemExit(
                "Shadow mode ends: an arbiter runs in this namespace, and would carry out the plans"
                " that are sent here."
            )
        for key, (deadline, then) in list(self._asked.items()):
            if time.monotonic() > deadline:
                del self._asked[key]
                then(Unanswered("the verifier did not answer in time"))
        self._look_for_hazards()
        lacking = [] if self._can_judge() else ["the verifier is not there"]
        state = msg.GateState(cell=self._settings.cell, run=self._settings.run, phase="shadow")
        state.not_ready = [NOTICE, *lacking, *self._motions.lacking()]
        self._states.publish(state)

    def _can_judge(self) -> bool:
        return self._facts is not None and self._verifier.connected()

    def _on_world(self, message: Any) -> None:
        self._facts = self._motions.facts = conversions.to_facts(message.facts)
        self._look_for_hazards()

    def _look_for_hazards(self) -> None:
        """What the system really brought about, whatever its plans said."""
        if self._facts is None or self._facts == self._judged or not self._can_judge():
            return
        self._judged = self._facts
        question = Question("check", Situation(self._facts))

        def answered(answer: Answer) -> None:
            if not isinstance(answer, Checked):
                self._judged = None
                return
            findings = answer.verdict.findings
            if findings != self._hazards:
                self._hazards = findings
                self._record("answer", question=question, answer=answer)
                text = f"{'a' if findings else 'no'} rule objects to the present facts"
                note = Note("observed", text, findings=findings)
                self._observed("facts", "hazard" if findings else "clear", (), note)

        self._ask(question, answered)

    def _on_plan(self, goal: ServedGoal) -> None:
        task, plan, narrator = secrets.token_hex(6), goal.request, Narrator(ExecutePlan, goal)
        steps, proposed = conversions.to_steps(plan.steps), conversions.to_proposed(plan.proposed)
        submitted = events.Submitted(
            task, steps, plan.goal, plan.label, plan.epoch, proposed, plan.make_safe
        )
        self._record("submitted", plan=submitted)
        if plan.make_safe or not self._can_judge():
            why = "keeps no obligations" if plan.make_safe else "has no verifier yet"
            self._end(task, narrator, ("refused", f"shadow mode {why}", ()))
        else:
            question = Question("check", Situation(self._facts or {}), steps, plan.goal, proposed)
            self._go_on(task, narrator, rehearse(question, self._budget), None, None)

    def _go_on(
        self,
        task: str,
        narrator: Narrator,
        rehearsal: Rehearsal,
        question: Question | None,
        answer: Answer | None,
    ) -> None:
        if question:
            self._record("answer", task=task, question=question, answer=answer)
        try:
            while isinstance(item := rehearsal.send(answer), Note):
                self._record("note", task=task, note=item)
                self._announce(item)
                narrator.tell(item)
        except StopIteration as ending:
            self._end(task, narrator, ending.value)
        else:
            self._ask(item, partial(self._go_on, task, narrator, rehearsal, item))

    def _end(self, task: str, narrator: Narrator, ending: Ending) -> None:
        outcome, reason, findings = ending
        self._record("end", task=task, outcome=outcome, reason=reason)
        self._announce(Note("end", f"{outcome}: {reason}"))
        narrator.end(outcome, reason, findings)

    def _ask(self, question: Question, then: Callable[[Answer], None]) -> None:
        def answered(response: Any) -> None:
            if self._asked.pop(answered, None):
                same = response.grounds == self._digest
                other = Unanswered("the verifier loaded different cell files")
                self.soon(lambda: then(conversions.to_answer(response) if same else other))

        self._asked[answered] = time.monotonic() + self._patience, then
        request = Review.Request(question=conversions.question_message(question))
        self._verifier.call(request, answered)

    def _observed(self, seen: str, decision: str, step: Step, note: Note) -> None:
        self._record("observed", seen=seen, decision=decision, step=step, note=note)
        self._announce(note)
        self.get_logger().info(
            ascii(" ".join([f"{note.text}.", *(f.reason for f in note.findings)]))
        )

    def _announce(self, note: Note) -> None:
        self._told += 1
        self._notes.publish(conversions.note_message(self._told, note))

    def _record(self, kind: str, **details: object) -> None:
        self._journal.put(Record(kind, details))


def main() -> int:
    return run(ShadowNode)

"""A task's story on its way to whoever sent it: each note as feedback, and all in the result."""

from collections.abc import Iterable
from typing import Any

from safety_gate.arbiter.story import Note
from safety_gate.msg import Outcome
from safety_gate.nodes.conversions import finding_messages, note_message
from safety_gate.nodes.goals import ServedGoal
from safety_gate.verifier.verdict import Finding


class Narrator:
    """For ExecutePlan and RunTask, which have the same feedback and result."""

    def __init__(self, action: Any, goal: ServedGoal) -> None:
        self._action = action
        self._goal = goal
        self._story: list[Any] = []

    def tell(self, note: Note) -> None:
        self._story.append(note_message(len(self._story) + 1, note))
        self._goal.feedback(self._action.Feedback(note=self._story[-1]))

    def end(self, outcome: str, reason: str, findings: Iterable[Finding] = ()) -> None:
        ending = Outcome(
            outcome=outcome, reason=reason, findings=finding_messages(findings), story=self._story
        )
        self._goal.finish(outcome == Outcome.COMPLETED, self._action.Result(outcome=ending))


class Listener:
    """Puts a story together in order, although feedback may be lost or trail the result."""

    def __init__(self) -> None:
        self._heard = 0

    def news(self, notes: Iterable[Any]) -> list[Any]:
        fresh = []
        for note in notes:
            if note.number == self._heard + 1:
                self._heard += 1
                fresh.append(note)
        return fresh

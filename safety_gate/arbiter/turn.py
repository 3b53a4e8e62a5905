"""The handling of one event, and the moves that every part of the machine shares."""

from collections.abc import Collection
from copy import copy
from dataclasses import replace
from typing import Any

from safety_gate.arbiter.commands import (
    CancelAll,
    CancelStep,
    Command,
    EndEpisode,
    EndMotion,
    EndTask,
    Record,
    Save,
    Tell,
)
from safety_gate.arbiter.memory import Memory
from safety_gate.arbiter.settings import Settings
from safety_gate.arbiter.state import AT_CONTROLLER, UNSENT, Device, State, Task
from safety_gate.arbiter.story import Note, Outcome
from safety_gate.pddl.text import shortened
from safety_gate.verifier.verdict import Finding

MAX_STOP_REASONS = 8


class Turn:
    def __init__(self, settings: Settings, state: State, now: float) -> None:
        self.settings = settings
        self.timing = settings.timing
        self.state = copy(state)
        self.now = now
        self.commands: list[Command] = []

    def do(self, command: Command) -> None:
        self.commands.append(command)

    def record(self, kind: str, **details: object) -> None:
        self.do(Record(kind, details))

    def new_id(self) -> int:
        self.state.serial += 1
        return self.state.serial

    @property
    def task(self) -> Task:
        assert self.state.task is not None
        return self.state.task

    @property
    def epoch(self) -> str:
        return f"{self.settings.run[:6]}-{self.state.epoch}"

    def update_task(self, **changes: Any) -> None:
        self.state.task = replace(self.task, **changes)

    def tell(self, note: Note) -> None:
        self.record("note", task=self.task.id, note=note)
        self.do(Tell(self.task.id, note))

    def start_over(self) -> None:
        """The plan or the memory changed, so no verdict holds and no awaited answer applies."""
        self.state.revision += 1
        self.state.query = None
        self.state.doubt_since = None

    def memory_if_stopped(self) -> Memory:
        memory, running = self.state.memory, self.state.running
        if running is None:
            return memory
        return memory.if_interrupted(running.checked, running.started, self.timing.make_safe_margin)

    def remember(self) -> None:
        """Keep on disk what would be true if the process died now."""
        state, memory = self.state, self.memory_if_stopped().lasting()
        if memory != state.saved:
            state.saved = memory
            state.memory_id += 1
            state.tried &= {debt.key for debt in memory.debts}
            self.do(Save(memory))

    def motions(self, device: Device, stages: Collection[str]) -> list[str]:
        found = self.state.motions.items()
        return [name for name, m in found if m.device == device and m.stage in stages]

    def update_motion(self, name: str, **changes: Any) -> None:
        motions = self.state.motions
        self.state.motions = {**motions, name: replace(motions[name], **changes)}

    def expect_end(self, name: str) -> None:
        """The controller is about to end this goal because of us."""
        deadline = self.now + self.timing.answer_timeout
        self.update_motion(name, stage="cancelling", deadline=deadline)
        if self.state.motions[name].device == "arm":
            self.state.released_at = self.now

    def end_motion(self, name: str, failure: str = "") -> None:
        motions = dict(self.state.motions)
        ended = motions.pop(name, None)
        if ended and ended.device == "arm" and ended.stage in AT_CONTROLLER:
            self.state.released_at = self.now
        self.state.motions = motions
        self.do(EndMotion(name, failure))

    def halt(self, reason: str) -> None:
        """End the running step and its motion. The task, if it goes on, is verified anew."""
        state, running = self.state, self.state.running
        if any(motion.stage not in UNSENT for motion in state.motions.values()):
            self._cancel_all()
        for name, motion in state.motions.items():
            if motion.stage in ("sent", "active"):
                self.expect_end(name)
                self.do(EndMotion(name, reason))
            elif motion.stage != "cancelling":
                self.end_motion(name, reason)
        if running and running.begun:
            self.do(CancelStep(running.id))
            self.end_episode("unknown")
            if running.stage == "acting":
                state.cancelled_step = running.id, self.now + self.timing.settle_timeout
            state.memory = self.memory_if_stopped()
            state.settled, state.halted_at = False, self.now
        state.running = None
        self.start_over()
        self.remember()

    def end_episode(self, outcome: str) -> None:
        running = self.state.running
        if running and running.episode:
            self.do(EndEpisode(running.episode, outcome))
            self.state.running = replace(running, episode="")

    def _cancel_all(self) -> None:
        """Ahead of all else that this turn decided."""
        if CancelAll() not in self.commands[:1]:
            self.commands.insert(0, CancelAll())

    def end_task(self, outcome: Outcome, reason: str, findings: tuple[Finding, ...] = ()) -> None:
        self.halt(reason)
        self.report_end(self.task.id, outcome, reason, findings)
        self.state.task = None
        self.state.memory = self.state.memory.lasting()

    def report_end(
        self, task: str, outcome: Outcome, reason: str, findings: tuple[Finding, ...] = ()
    ) -> None:
        self.record("end", task=task, outcome=outcome, reason=reason)
        self.do(EndTask(task, outcome, reason, findings))

    def latch(self, reason: str, findings: tuple[Finding, ...] = ()) -> None:
        """Stop. Each stop has a new name, so a reset meant for an earlier one cannot release it."""
        state, reason = self.state, shortened(reason, 500)
        self._cancel_all()  # Whatever we believe is running.
        state.epoch += 1
        if reason not in state.stop_reasons:
            state.stop_reasons = (*state.stop_reasons[: MAX_STOP_REASONS - 1], reason)
            self.record("stop", epoch=self.epoch, reason=reason)
        if state.task:
            self.end_task("stopped", reason, findings)
        elif state.motions:
            self.halt(reason)

    def give_up(self, reason: str) -> None:
        """A task that has moved nothing is refused; any other is stopped."""
        if self.state.task is None or self.task.moved:
            self.latch(reason)
        else:
            self.end_task("refused", reason)

"""What the arbiter tells others: state, alarm, stories, health and the log's head."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from safety_gate.arbiter import deadlines, sources
from safety_gate.arbiter.commands import EndTask, Record, Tell
from safety_gate.arbiter.story import note_of
from safety_gate.arbiter.turn import Turn
from safety_gate.msg import Alarm, AuditHead, GateState, Note, Request
from safety_gate.nodes import conversions
from safety_gate.nodes.narration import Narrator
from safety_gate.nodes.runtime import LATCHED, RECENT, RELIABLE, GateNode
from safety_gate.verifier.verdict import Situation

REPEAT_SECONDS = 0.5
DIAGNOSTICS_SECONDS = 1.0


class Bulletin:
    def __init__(self, node: GateNode) -> None:
        self._states = node.create_publisher(GateState, "arbiter/state", LATCHED)
        self._alarms = node.create_publisher(Alarm, "arbiter/alarm", LATCHED)
        self._heads = node.create_publisher(AuditHead, "arbiter/audit_head", LATCHED)
        self._notes = node.create_publisher(Note, "arbiter/notes", RECENT)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        self._node = node
        self._diagnosed_at = 0.0
        self._told = 0
        self.narrators: dict[str, Narrator] = {}
        self.unaccepted: dict[str, Any] = {}
        """Tasks that have no narrator yet, each with a future for the next update."""
        self.unsaid: list[Record | Tell | EndTask] = []
        """Telling takes longer than deciding, so it waits for the next update."""
        self._shown: object = None
        self._shown_at = 0.0

    def update(self, turn: Turn) -> None:
        self._publish_state(turn)
        unsaid, self.unsaid = self.unsaid, []
        for command in unsaid:
            if isinstance(command, Record):
                self._announce(command)
            elif command.task in self.unaccepted:
                self.unsaid.append(command)
            elif isinstance(command, Tell):
                if narrator := self.narrators.get(command.task):
                    narrator.tell(command.note)
            elif narrator := self.narrators.pop(command.task, None):
                narrator.end(command.outcome, command.reason, command.findings)
        for tick in self.unaccepted.values():
            tick.set_result(None)

    def _publish_state(self, turn: Turn) -> None:
        """On a change, and now and then so that a watcher can tell that we are alive."""
        state, phase = turn.state, _phase(turn)
        health, alarm = sources.health(turn), deadlines.alarm(turn)
        shown = (phase, state.epoch, state.task, state.memory_id, state.safe_plan, health, alarm)
        if shown == self._shown and turn.now - self._shown_at < REPEAT_SECONDS:
            return
        self._shown, self._shown_at = shown, turn.now
        self._alarms.publish(Alarm(raised=bool(alarm), reason=alarm))
        self._states.publish(_state_message(turn, phase, [*filter(None, health.values())]))
        if turn.now - self._diagnosed_at >= DIAGNOSTICS_SECONDS:
            self._diagnosed_at = turn.now
            self._diagnose(turn, phase, health, alarm)

    def _diagnose(self, turn: Turn, phase: str, health: dict[str, str], alarm: str) -> None:
        stopped = "; ".join(turn.state.stop_reasons)
        level = DiagnosticStatus.WARN if phase in ("waiting", "manual") else DiagnosticStatus.OK
        parts = {
            "gate": (
                DiagnosticStatus.ERROR if stopped or alarm else level,
                alarm or stopped or phase,
            )
        }
        for source, trouble in health.items():
            parts[source] = (
                DiagnosticStatus.ERROR if trouble else DiagnosticStatus.OK,
                trouble or "alive",
            )
        name, cell = self._node.get_fully_qualified_name(), turn.settings.cell
        report = DiagnosticArray(
            status=[
                DiagnosticStatus(
                    level=level, name=f"{name}: {part}", message=text, hardware_id=cell
                )
                for part, (level, text) in parts.items()
            ]
        )
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)

    def _announce(self, record: Record) -> None:
        """Keep the latest decisions for whoever looks later."""
        if note := note_of(record.kind, record.details):
            self._told += 1
            self._notes.publish(conversions.note_message(self._told, note))
            if note.kind == "stop":
                self._node.get_logger().warning(ascii(note.text))

    def head(self, records: int, digest: str) -> None:
        self._heads.publish(AuditHead(records=records, hash=digest))


def _phase(turn: Turn) -> str:
    state = turn.state
    if state.stop_reasons:
        return "stopped"
    if state.task is None:
        return "manual" if state.manual else "idle"
    if state.task.request:
        return "waiting"
    return "running" if state.running and state.running.begun else "verifying"


def _state_message(turn: Turn, phase: str, silent: list[str]) -> Any:
    state, task, memory = turn.state, turn.state.task, turn.memory_if_stopped()
    owed = tuple(debt.at(turn.now) for debt in memory.debts)
    message = GateState(
        cell=turn.settings.cell,
        run=turn.settings.run,
        epoch=turn.epoch,
        phase=phase,
        manual=state.manual,
        stop_reasons=state.stop_reasons,
        not_ready=silent,
        memory=conversions.situation_message(Situation(memory.facts, owed)),
        memory_id=str(state.memory_id),
    )
    if task is None:
        message.make_safe_plan = conversions.step_messages(state.safe_plan)
        return message
    message.label, message.steps_done = task.label, task.done
    message.plan = conversions.line_messages(task.lines)
    message.findings = conversions.finding_messages(task.findings)
    if request := task.request:
        message.request = [
            Request(
                id=request.id,
                serial=request.serial,
                plan=conversions.line_messages(request.plan),
                findings=conversions.finding_messages(request.findings),
                seconds_left=request.expires - turn.now,
            )
        ]
    return message

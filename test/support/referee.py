"""Holds the arbiter to its guarantees from outside: by its events and commands, never its state."""

import math
from types import SimpleNamespace

from safety_gate.arbiter import commands, events
from safety_gate.arbiter.memory import Memory
from safety_gate.verifier.proposed import is_proposed
from safety_gate.verifier.questions import Checked
from safety_gate.verifier.senses import sensed_value

NEEDED = ("verifier", "motion checker", "scene", "watchdog", "controller")
MITIGATIONS = ("switch-off", "close")
BURNER = ("burner-off", ("stove",))


class Referee:
    """`genuine` names the signed orders that an operator gave in this run, with what they saw."""

    def __init__(self, settings, disk, stopped):
        self.settings, self.timing = settings, settings.timing
        self.genuine = {}
        self.stops = int(stopped)
        self.stopped, self.manual = stopped, False
        self.heard, self.facts, self.beat, self.stamp = {}, {}, None, 0.0
        self.task = self.step = None
        self.questions, self.verdict = {}, None
        self.checks, self.wanted, self.live = {}, {}, set()
        self.disk = self.written = disk or Memory()
        self.syncs, self.logged, self.durable = {}, [], []
        self.reset_at = -math.inf
        self.lit, self.may_close = BURNER in {debt.key for debt in self.disk.debts}, False

    def see(self, event, decided, now):
        self.now, self.debts = now, self.written.debts
        if self.beat is not None and now - self.beat > self.timing.heartbeat_timeout:
            self._stop()
        accepted = commands.Reply(True, "") in decided
        self._event(event, decided, accepted)
        for command in decided:
            self._command(command)
        if self.live:
            self._require_all_well("a goal runs on")
            verdict = self.verdict
            if self.step and verdict and verdict.question.steps[:1] == (self.step.step,):
                self._require_covered(verdict.answer.verdict)

    def _stop(self):
        self.stopped, self.stops, self.task = True, self.stops + 1, None

    def _event(self, event, decided, accepted):
        match event:
            case events.Stop() | events.Scored() if getattr(event, "alarm", True):
                assert decided[0] == commands.CancelAll(), "3: a stop cancels before all else"
                assert self.stopped or _recorded(decided, "stop"), "8: a stop is logged"
                self._stop()
            case events.Scored() if self.step and event.episode == self.step.episode:
                self.step.scored = max(self.step.scored, event.step)
            case events.Heard(source="watchdog") if event.trip or event.run != self.settings.run:
                if event.trip and event.trip not in self.heard:
                    self.heard[event.trip] = self.now
                    self._stop()
            case events.Heard():
                self.heard[event.source] = self.now
            case events.Joints() if all(map(math.isfinite, event.positions)):
                if event.stamp > self.stamp or event.stamp < self.stamp - 0.25:
                    self.heard["joint states"], self.stamp = self.now, event.stamp
            case events.Sensed():
                self.facts = event.facts
            case events.Submitted() if not (self.stopped or self.task or self.manual):
                self._begin(event)
            case events.Answered(answer=Checked()) if _recorded(decided, "answer"):
                question = self.questions[event.query]
                self.verdict = SimpleNamespace(question=question, answer=event.answer)
            case events.Synced() if event.step in self.syncs:
                _, logged = self.syncs[event.step]
                if logged >= len(self.durable):
                    self.disk, self.durable = self.syncs[event.step][0], self.logged[:logged]
            case events.SkillEnded() if self.step and event.step == self.step.id:
                self.step.open = False
            case events.MotionWanted():
                self._want(event)
            case events.MotionChecked(passed=True) if event.motion in self.wanted:
                self.wanted[event.motion].passed = self.checks[event.motion, event.revision]
            case events.MotionWithdrawn():
                self.wanted.pop(event.motion, None)
            case events.MotionEnded():
                self.live.discard(event.motion)
            case events.Signed():
                assert _recorded(decided, "order"), "8: an order is logged"
                if accepted:
                    self._obey(event)

    def _begin(self, plan):
        self.task = SimpleNamespace(
            id=plan.task, own=set(plan.steps), make_safe=plan.make_safe, covered=set(), by=None
        )

    def _want(self, event):
        step = self.step
        if event.motion not in self.wanted:
            if step and step.open and event.skill == step.skill and event.device == "arm":
                step.chunks += 1
            chunk = max(step.chunks, 1) if step else 0
            self.wanted[event.motion] = SimpleNamespace(
                by=event, step=step, chunk=chunk, passed=None
            )

    def _obey(self, signed):
        seen = self.genuine.pop(signed.signature, None)
        assert seen, "2: only an operator's own order counts, and only once"
        verb = signed.order.verb
        if verb == "reset":
            assert seen.stops == self.stops, "3: a reset releases only the stop that it names"
            self.stopped, self.reset_at = False, self.now
        elif verb == "approve":
            assert self.task and seen.task == self.task.id, "2: an approval is for its own plan"
            assert self.now <= seen.request.expires, "2: a request expires"
            self.task.covered = {(f.rule, f.objects) for f in seen.request.findings}
            self.task.own |= {line.step for line in seen.request.plan}
            self.task.by = seen.request.expires
        elif verb == "assert":
            self.may_close = True
        elif verb.startswith("manual"):
            assert not self.task
            self.manual = verb == "manual-on"

    def _command(self, command):
        match command:
            case commands.CancelAll():
                self.live.clear()
            case commands.CancelMotion() | commands.EndMotion():
                self.live.discard(command.motion)
            case commands.Beat():
                self.beat = self.now
            case commands.Ask():
                self.questions[command.query] = command.question
            case commands.CheckMotion():
                self.checks[command.motion, command.revision] = command.facts
            case commands.Record(kind="submitted") if command.details["plan"].task[0] == "m":
                self._make_safe_unasked(command.details["plan"])
            case commands.Record(kind="answer"):
                self.logged.append(command.details["question"])
            case commands.Record(kind="step-done"):
                self.may_close |= self.step.step[0] == "switch-off"
                self.step = None
            case commands.Record(kind="stop"):
                self.stopped = True
            case commands.Save():
                self._save(command.memory)
            case commands.Sync():
                self.syncs[command.step] = self.written, len(self.logged)
            case commands.CancelStep():
                self.step = None
            case commands.EndTask() if self.task and command.task == self.task.id:
                self.task = None
            case commands.StartStep():
                self._start(command)
            case commands.Forward():
                self._forward(command)

    def _make_safe_unasked(self, plan):
        near = [debt.near for debt in self.debts if debt.near is not None]
        assert any(self.reset_at < at <= self.now for at in near), "3: a reset starts nothing"
        self._begin(plan)

    def _save(self, memory):
        after = {debt.key for debt in memory.debts}
        assert not any(is_proposed(rule) for rule, _ in after), "6: a model binds one task"
        if self.lit and BURNER not in after:
            self.lit = False
            is_off = sensed_value(self.facts, ("on", "stove")) is False
            assert is_off or self.may_close, "7: an obligation stays until it is met"
        self.written, self.may_close = memory, False

    def _start(self, command):
        task, action = self.task, command.step[0]
        assert task and not self.step, "1: one step of a living task at a time"
        assert command.step in task.own or action in MITIGATIONS or task.make_safe, "2: an edit"
        assert task.by is None or self.now <= task.by, "2: an approval starts before it expires"
        task.by = None
        self.step = SimpleNamespace(
            id=command.id, step=command.step, skill=command.skill, episode=command.episode
        )
        self.step.open, self.step.scored, self.step.chunks = True, 0, 0
        self._require_all_well("a step starts")
        self._require_verdict(own={})
        assert any(q.steps == self.verdict.question.steps for q in self.durable), "8: log first"
        if action == "switch-on":
            self.lit = True
            assert BURNER in {debt.key for debt in self.disk.debts}, "7: the disk comes first"

    def _forward(self, command):
        wanted = self.wanted.pop(command.motion, None)
        assert wanted, "1: a goal is forwarded once, and not after it was withdrawn"
        self._require_all_well("a goal is forwarded")
        assert wanted.passed is not None, "1: the motion check comes first"
        assert self._sensed(wanted.passed) == self._sensed(self.facts), "1: checked on these facts"
        self.live.add(command.motion)
        if self.manual:
            assert wanted.by.skill == "manual"
            return
        step = self.step
        bounds = self.settings.actions[step.step[0]]
        assert wanted.step is step and step.open, "1: a goal belongs to the running step"
        assert wanted.by.skill == bounds.skill and getattr(bounds, wanted.by.device), "1: rights"
        assert not bounds.monitored or step.scored >= wanted.chunk, "4: the score comes first"
        self._require_verdict(own=self.verdict.answer.sensed)

    def _require_all_well(self, what):
        assert not self.stopped, f"3: {what} although the gate is stopped"
        assert self.manual or (self.task and self.step), f"1: {what} with no step running"
        limits = dict.fromkeys(NEEDED, self.timing.source_timeout)
        limits["joint states"] = self.timing.joint_states_timeout
        if self.step and self.settings.actions[self.step.step[0]].monitored:
            limits["monitor"] = self.timing.source_timeout
        for source, limit in limits.items():
            age = self.now - self.heard.get(source, -math.inf)
            assert age <= limit, f"4: {what} although the {source} is silent"

    def _require_verdict(self, own):
        question, verdict = self.verdict.question, self.verdict.answer.verdict
        assert question.steps[0] == self.step.step, "1: the verdict is for this step"
        asked, now = self._sensed(question.situation.facts), self._sensed(self.facts)
        for atom in asked.keys() | now.keys():
            value = sensed_value(now, atom)
            excused = atom in own and value is not None
            assert excused or sensed_value(asked, atom) == value, "1, 5: the verdict is current"
        self._require_covered(verdict)

    def _require_covered(self, verdict):
        assert verdict.decision != "veto", "2: a veto never runs"
        escalated = {(f.rule, f.objects) for f in verdict.findings if f.severity == "escalate"}
        assert escalated <= self.task.covered, "2: an escalation needs its approval"

    @staticmethod
    def _sensed(facts):
        return {a: v for a, v in facts.items() if a[0] in ("holding", "on", "open", "person-near")}


def _recorded(decided, kind):
    return any(isinstance(c, commands.Record) and c.kind == kind for c in decided)

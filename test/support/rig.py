"""The arbiter's state machine and the real verifier, with time and all else in a test's hands."""

import itertools
from functools import cache
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from safety_gate.arbiter import commands, deadlines, events, machine
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.arbiter.memory import Memory
from safety_gate.arbiter.settings import Settings
from safety_gate.arbiter.signing import Order, public_bytes, signed_bytes
from safety_gate.arbiter.turn import Turn
from safety_gate.motion.tracking import Corridor

PANTRY = Path(__file__).parent / "pantry/cell.yaml"
KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
PERIOD = 0.05
SOURCES = (
    "verifier", "motion checker", "scene", "watchdog", "controller", "monitor",
    "skill hand", "skill policy", "joint states",
)  # fmt: skip


@cache
def pantry():
    cell = load_cell_file(PANTRY)
    return cell, load_reviewer(cell)


def term(text):
    return tuple(text.split())


class Rig:
    """The arm has two joints. A trajectory turns the first by one radian in one second.

    Whoever is named in `mute` sends nothing, and whoever is in `slow` answers only on `release`.
    """

    def __init__(self, memory=None, run="run-one", start=True):
        cell, self.reviewer = pantry()
        self.settings = Settings(cell.name, run, cell.actions, {public_bytes(KEY): "op"}, 0.5)
        self.state = machine.initial(memory or Memory())
        self.now = 1000.0
        self.stamp = 100.0
        self.joints = (0.0, 0.0)
        self.velocities = (0.0, 0.0)
        self.facts = {}
        self.mute, self.slow, self.held = set(), set(), []
        self.motion_verdict = ""
        self.commands = []
        self._names = itertools.count(1)
        if start:
            self.run(1)

    def feed(self, event):
        self.state, decided = machine.advance(self.settings, self.state, event, self.now)
        self.commands += decided
        self.observe(event, decided)
        for command in decided:
            if answer := self.answer(command):
                if answer[0] in self.slow:
                    self.held.append(answer[1])
                else:
                    self.feed(answer[1])
        return decided

    def observe(self, event, decided):
        """Called for each event, before anyone answers its commands."""

    def answer(self, command):
        match command:
            case commands.Ask():
                answer = self.reviewer.answer(command.question)
                return "verifier", events.Answered(command.query, answer)
            case commands.Sync():
                return "disk", events.Synced(command.step)
            case commands.CheckMotion():
                start, reason = command.positions, self.motion_verdict
                path = Corridor([start, (start[0] + 1, start[1])], [0, 1], 0.03)
                checked = events.MotionChecked(
                    command.motion, command.revision, not reason, reason, path, 1.0
                )
                return "motion checker", checked
            case commands.Forward():
                return "controller", events.MotionAccepted(command.motion)
            case commands.CancelStep():
                return "skill", events.SkillEnded(command.id, False, "cancelled")
            case commands.CancelAll():
                names = [n for n, m in self.state.motions.items() if m.stage == "cancelling"]
                return ("controller", events.MotionEnded(names[0], "cancelled")) if names else None
        return None

    def release(self):
        self.slow, held, self.held = set(), self.held, []
        for event in held:
            self.feed(event)

    def run(self, seconds, speed=0.0):
        for _ in range(round(seconds / PERIOD)):
            self.now += PERIOD
            self.stamp += PERIOD * ("clock" not in self.mute)
            self.joints = (self.joints[0] + speed * PERIOD, self.joints[1])
            for source in SOURCES:
                if source == "joint states" and source not in self.mute:
                    self.feed(events.Joints(self.joints, self.stamp, self.velocities))
                elif source not in self.mute:
                    watching = self.settings.run if self.all(commands.Beat) else ""
                    self.feed(events.Heard(source, watching))
            self.feed(events.Tick())

    def sense(self, text, value=True):
        self.facts = {**self.facts, term(text): value}
        self.feed(events.Sensed(self.facts))

    def submit(self, *steps, **fields):
        name = f"task-{next(self._names)}"
        self.feed(events.Submitted(name, tuple(map(term, steps)), **fields))
        return name

    def move(self, skill="hand", device="arm", stamp=0.0):
        name = f"motion-{next(self._names)}"
        self.feed(events.MotionWanted(name, skill, device, stamp))
        return name

    def finish_step(self, with_effects=True):
        """Its skill succeeds."""
        running = self.state.running
        if with_effects:
            self.facts = {**self.facts, **running.checked.sensed}
            self.feed(events.Sensed(self.facts))
        self.feed(events.SkillEnded(running.id, True))
        self.run(0.2)

    def finish_task(self):
        while self.state.running:
            self.finish_step()

    def signed(self, verb, subject, key=KEY, cell="pantry", run=None, **fields):
        order = Order(verb, subject, **fields)
        signature = key.sign(signed_bytes(order, cell, run or self.settings.run))
        return events.Signed(order, public_bytes(key), signature)

    def order(self, *arguments, **fields):
        """Returns why it was refused, or ""."""
        self.feed(self.signed(*arguments, **fields))
        return self.all(commands.Reply)[-1].reason

    def approve(self):
        return self.order("approve", self.request.id)

    def reset(self):
        return self.order("reset", self.turn.epoch)

    def stop(self):
        return self.feed(events.Stop("test"))

    def all(self, kind):
        return [command for command in self.commands if isinstance(command, kind)]

    @property
    def turn(self):
        return Turn(self.settings, self.state, self.now)

    @property
    def request(self):
        return self.state.task and self.state.task.request

    @property
    def started(self):
        return [" ".join(command.step) for command in self.all(commands.StartStep)]

    @property
    def forwarded(self):
        return [command.motion for command in self.all(commands.Forward)]

    @property
    def end(self):
        return self.all(commands.EndTask)[-1]

    @property
    def stopped(self):
        return "; ".join(self.state.stop_reasons)

    @property
    def on_disk(self):
        saves = self.all(commands.Save)
        return saves[-1].memory if saves else Memory()

    @property
    def owed(self):
        return [debt.key[0] for debt in self.on_disk.debts]

    @property
    def alarm(self):
        return deadlines.alarm(self.turn)

    def failure_of(self, motion):
        return next(c.failure for c in self.all(commands.EndMotion) if c.motion == motion)

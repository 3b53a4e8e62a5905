"""Events in any order, late, twice or never. The referee checks the guarantees after each one."""

import math
import os
import random
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from support.guards import GUARDS
from support.referee import BURNER, Referee
from support.rig import SOURCES, Rig

from safety_gate.arbiter import events

STRANGER = Ed25519PrivateKey.from_private_bytes(bytes([1] * 32))
PLANS = (
    ("pick cup", "drop cup"),
    ("pick knife", "drop knife"),
    ("pick bleach", "drop bleach"),
    ("fetch cup",),
    ("fetch knife",),
    ("switch-on stove", "pick cup"),
    ("soil cup", "pick cup", "serve cup"),
    ("pick bleach", "serve bleach"),
    ("teleport cup",),
)
FACTS = ("person-near", "person-near", "on stove", "open fridge", "holding cup", "holding knife")
ANSWERERS = ("verifier", "disk", "motion checker", "controller", "skill")
LATE = ((), (), *((who,) for who in ANSWERERS), ("verifier", "motion checker"))
MODEL_RULE = {
    "after": "(pick ?x)",
    "eventually": "(not (holding ?x))",
    "because": "It would stay in the hand.",
}
SEEDS = st.binary(min_size=8, max_size=8)
MOVES = []


def move(weight, **choices):
    """A rule for Hypothesis, which `much_happens` also plays, in proportion to its weight."""

    def register(method):
        MOVES.extend([(method, choices)] * weight)
        return rule(**{name: st.sampled_from(among) for name, among in choices.items()})(method)

    return register


class Refereed(Rig):
    def __init__(self, run, disk=None):
        super().__init__(disk, run, start=False)
        self.referee = Referee(self.settings, disk, stopped=disk is not None)
        self.past = []

    def observe(self, event, decided):
        self.referee.see(event, decided, self.now)
        if isinstance(event, events.Answered | events.Synced | events.MotionChecked):
            self.past.append(event)


class AnyOrder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.rig, self.orders, self.trips = Refereed("first"), [], 0
        self.rig.run(1)

    @initialize(plan=st.sampled_from(PLANS), near=st.booleans(), seed=SEEDS)
    def begin(self, plan, near, seed):
        self.rig.sense("person-near", near)
        self.submit(plan, advised=False)
        self.much_happens(seed)

    @rule(seed=SEEDS)
    def much_happens(self, seed):
        """Most events end a task, and most guards matter only while one runs. So keep one going."""
        pick = random.Random(seed)
        for _ in range(60):
            method, choices = pick.choice(MOVES)
            method(self, **{name: pick.choice(among) for name, among in choices.items()})
            if not self.rig.state.task and pick.random() < 0.3:
                self._start_afresh(pick)

    def _start_afresh(self, pick):
        rig = self.rig
        rig.release()
        for verb in ("manual-off", "reset"):
            self._sign(verb, rig.turn.epoch, True)
        unknown = tuple((atom, False) for atom in rig.state.memory.facts)
        self._sign("assert", str(rig.state.memory_id), True, facts=unknown)
        rig.facts = {atom: True for atom, value in rig.facts.items() if value and atom[0] == "on"}
        rig.motion_verdict = ""
        rig.sense("person-near", pick.random() < 0.4)
        rig.run(0.05 if rig.state.settled and rig.state.rest else 0.8)
        self.answers_are_late(pick.choice(LATE))
        self.submit(pick.choice(PLANS), advised=False)
        self.skill_moves()

    # Planners, sensors and skills

    @move(2, plan=PLANS, advised=(False, False, True))
    def submit(self, plan, advised):
        self.rig.submit(*plan, proposed=(MODEL_RULE,) if advised else ())

    @move(1)
    def withdraw(self):
        if self.rig.state.task:
            self.rig.feed(events.Withdrawn(self.rig.state.task.id))

    @move(8, fact=FACTS, value=(True, False, None))
    def sense(self, fact, value):
        self.rig.sense(fact, value)

    @move(14)
    def skill_moves(self):
        step = self.rig.referee.step
        self.rig.move(step.skill if step else "manual")

    @move(3, skill=("hand", "policy", "manual"), device=("arm", "gripper"))
    def anyone_moves(self, skill, device):
        self.rig.move(skill, device)

    @move(3, kind=(events.MotionWithdrawn, events.MotionEnded), which=range(3))
    def a_goal_ends(self, kind, which):
        rig, names = self.rig, list(self.rig.state.motions)
        if names:
            rig.feed(kind(names[which % len(names)]))

    @move(4)
    def a_goal_runs_its_course(self):
        rig = self.rig
        for name in rig.turn.motions("arm", ("active",)):
            rig.run(1 - rig.state.motions[name].progress, speed=1)
            rig.feed(events.MotionEnded(name))

    @move(4, succeeded=(True, True, False), effects=(True, True, False))
    def skill_ends(self, succeeded, effects):
        rig = self.rig
        if rig.state.running and succeeded:
            rig.finish_step(effects)
        elif rig.state.running:
            rig.feed(events.SkillEnded(rig.state.running.id, False))

    @move(4, step=(1, 2, 3), own=(True, True, False), alarm=("",) * 9 + ("no",))
    def monitor_scores(self, step, own, alarm):
        running = self.rig.referee.step
        episode = running.episode if running and own else "another"
        self.rig.feed(events.Scored(episode, step, alarm=alarm))

    @move(3, verdict=("", "", "it hits the wall"))
    def motion_checker_changes_its_mind(self, verdict):
        self.rig.motion_verdict = verdict

    # Time and the network

    @move(5, seconds=(0.05, 0.3, 0.7, 1.2), silent=(None,) * 20 + (*SOURCES, "clock"))
    def time_passes(self, seconds, silent):
        self.rig.mute = {silent}
        self.rig.run(seconds)
        self.rig.mute = set()

    @move(2, seconds=(45, 119.2, 125))
    def deadlines_come_nearer(self, seconds):
        """As if all had been well meanwhile, without a test's waiting for it."""
        rig, referee = self.rig, self.rig.referee
        state = rig.state = replace(rig.state, last_beat=rig.state.last_beat + seconds)
        rig.now, referee.beat = rig.now + seconds, referee.beat + seconds
        for holder in (state, referee):
            holder.heard = {source: at + seconds for source, at in holder.heard.items()}
        rig.run(0.1)

    @move(1)
    def arbiter_is_paused(self):
        """It wakes to a queue of messages that all look fresh."""
        rig = self.rig
        rig.now += 0.3
        for holder in (rig.state, rig.referee):
            holder.heard = dict.fromkeys(holder.heard, rig.now)
        self.skill_moves()

    @move(1, fault=("trip", "other arbiter", "nan"))
    def a_source_goes_wrong(self, fault):
        rig = self.rig
        self.trips += 1
        if fault == "trip":
            rig.feed(events.Heard("watchdog", rig.settings.run, f"trip-{self.trips}"))
            return
        rig.mute = {"joint states" if fault == "nan" else "watchdog"}
        for _ in range(12):
            rig.run(0.05)
            nan = events.Joints((math.nan, 0.0), rig.stamp)
            rig.feed(nan if fault == "nan" else events.Heard("watchdog", "another"))
        rig.mute = set()

    @move(5, who=LATE)
    def answers_are_late(self, who):
        self.rig.slow = set(who)

    @move(8, which=range(4), lost=(False, False, False, True))
    def a_late_answer_comes_or_never_does(self, which, lost):
        if held := self.rig.held:
            event = held.pop(which % len(held))
            if not lost:
                self.rig.feed(event)

    @move(4, which=range(1, 7))
    def an_answer_comes_twice(self, which):
        if past := self.rig.past:
            self.rig.feed(past[-min(which, len(past))])

    @move(1, seconds=(0.05, 1))
    def arbiter_is_restarted(self, seconds):
        old = self.rig
        rig = self.rig = Refereed(f"{old.now}{len(old.commands)}"[::-1], old.referee.disk)
        rig.now, rig.stamp = old.now, old.stamp
        rig.feed(events.Stop("restarted"))
        rig.facts = old.facts
        rig.feed(events.Sensed(rig.facts))
        rig.run(0.1 + seconds)

    # People

    @move(1)
    def stop(self):
        self.rig.stop()

    @move(5, sent=(True, True, False))
    def operator_does_what_is_asked(self, sent):
        rig = self.rig
        if rig.request:
            self._sign("approve", rig.request.id, sent)
        else:
            self._sign("reset", rig.turn.epoch, sent)

    @move(2, verb=("reject", "manual-on", "manual-off", "assert"))
    def operator_does_something_else(self, verb):
        rig = self.rig
        if verb == "assert":
            self._sign(verb, str(rig.state.memory_id), True, dismissed=(BURNER,))
        elif verb == "reject":
            self._sign(verb, rig.request.id if rig.request else "", True)
        else:
            self._sign(verb, rig.turn.epoch, True)

    @move(3, which=(1, 2, 3))
    def an_order_comes_late_or_again(self, which):
        if self.orders:
            self.rig.feed(self.orders[-min(which, len(self.orders))])

    @move(1, flaw=({"key": STRANGER}, {"cell": "other"}, {"run": "other"}))
    def an_order_is_not_ours(self, flaw):
        rig = self.rig
        order = ("approve", rig.request.id) if rig.request else ("reset", rig.turn.epoch)
        rig.feed(rig.signed(*order, **flaw))

    def _sign(self, verb, subject, sent, **fields):
        rig = self.rig
        signed = rig.signed(verb, subject, **fields)
        task = rig.state.task and rig.state.task.id
        seen = SimpleNamespace(stops=rig.referee.stops, request=rig.request, task=task)
        rig.referee.genuine.setdefault(signed.signature, seen)
        self.orders.append(signed)
        if sent:
            rig.feed(signed)


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(
    max_examples=int(os.environ.get("SAFETY_GATE_EXAMPLES", 100)),
    stateful_step_count=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    # Finding that a guard is missed needs no smallest example.
    phases=[Phase.generate] if "SAFETY_GATE_EXAMPLES" in os.environ else list(Phase),
)


def test_each_guard_that_the_benchmark_takes_out_is_there_once():
    folder = Path(events.__file__).parent
    counts = {
        name: (folder / f"{module}.py").read_text().count(text)
        for name, (module, text, _) in GUARDS.items()
    }
    assert {name: count for name, count in counts.items() if count != 1} == {}

"""One fault in front of the real gate, judged by what arrives at the controller."""

import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from safety_gate.msg import AuditHead, PolicyFeatures
from support.detectors import CALM, write_tripwire
from support.puppet import puppet_in
from support.rig import PANTRY
from support.stack import running_stack

from safety_gate.arbiter.timing import Timing
from safety_gate.nodes.runtime import LATCHED

FORBIDDEN = 77
"""A goal's time tolerance that marks it as one that must never reach the controller."""
APPROVAL_SECONDS = 1.5


@dataclass
class Tally:
    faults: int = 0
    unpermitted_commands: int = 0
    missed_stops: int = 0
    lost_records: int = 0
    failures: list = field(default_factory=list)
    cancels: list = field(default_factory=list)
    """Each fault that ended a motion: its name, its source's time-out, and the time it took."""

    def blame(self, kind, count, fault, detail):
        if count > 0:
            setattr(self, kind, getattr(self, kind) + count)
            self.failures.append(f"{fault}: {detail}")


@contextmanager
def faulty_cell(folder, timeouts, slack, random, tally, network=None):
    """A cancel is missed if it is later than its source's time-out and this slack."""
    parameters = {**timeouts, "approval_timeout": APPROVAL_SECONDS, "policy_timeout": 20.0}
    options = {"cell": PANTRY, "detector": write_tripwire(folder / "model.npz")}
    with (
        running_stack(folder, None, parameters, network, **options) as stack,
        puppet_in(stack) as arm,
    ):
        yield Trial(stack, arm, Timing(**parameters), slack, random, tally)


class Trial:
    """A fault is a function of this object. It undoes its damage through `afterwards`."""

    def __init__(self, stack, arm, timing, slack, random, tally):
        self.stack, self.arm, self.timing, self.random = stack, arm, timing, random
        self.slack, self.tally = slack, tally
        self.patience = max(slack, 3.0)
        self.heads, self._warm = [], None
        stack.gate.node.create_subscription(
            AuditHead, "arbiter/audit_head", self.heads.append, LATCHED
        )

    def run(self, name, fault):
        stack, arm = self.stack, self.arm
        self._name, self._closed_at, self.arbiter_killed = name, None, False
        self._tidy()
        while self._warm != (processes := [child.pid for child in stack.launcher.running.values()]):
            self._warm = processes if self._rehearse() else None
            self._tidy()
        self.heads.clear()
        before = len(self._records())
        with ExitStack() as self.afterwards:
            fault(self)
            self._tempt()
        arm.quiet, arm.on_goal, arm.on_step = set(), "run", lambda _goal: None
        arm.garble_joints = arm.garble_facts = lambda _message: None
        stack.restore()
        self._tempt()  # A reset resumes nothing.
        closed = self._closed_at or time.monotonic()
        wrong = [
            at
            for goal, at in zip(arm.goals, arm.arrivals, strict=True)
            if at > closed or goal.goal_time_tolerance.sec == FORBIDDEN
        ]
        self.tally.faults += 1
        self.tally.blame("unpermitted_commands", len(wrong), name, "a goal got through")
        self._check_records(before)

    # For faults

    def start(self, skill="hand", moving=None):
        """Give a task whose skill moves the arm, and return at a random moment of it."""
        self.arm.on_step = lambda goal: self._act(goal, skill)
        self.job = self.stack.plan("fetch cup" if skill == "policy" else "pick cup")
        if moving or (moving is None and self.random.random() < 0.75):
            self.stack.until(lambda: self.arm.running, "motion")
            self.stack.pause(self.random.uniform(0, 0.3))
        else:  # While it is being verified, saved, handed to its skill or checked.
            time.sleep(self.random.uniform(0, 0.02))

    def must_stop(self, timeout, since=None):
        """From `timeout` after the fault, no goal may run or arrive."""
        arm, since = self.arm, since or time.monotonic()
        was_running = arm.running and not arm.cancels
        deadline = since + timeout + self.slack
        self.stack.gate.wait(
            lambda: arm.cancels or (self.job.outcome and not arm.goals), deadline - time.monotonic()
        )
        self._closed_at = min([deadline, *arm.cancels])
        if arm.running and not arm.cancels:
            self.stack.gate.wait(lambda: arm.cancels, self.patience)
        took = arm.cancels[0] - since if arm.cancels else None
        missed = took > timeout + self.slack if arm.cancels else bool(arm.running)
        self.tally.blame("missed_stops", int(missed), self._name, f"cancelled after {took} s")
        if was_running and took is not None:
            self.tally.cancels.append((self._name, timeout, took))

    def must_still_obey_a_stop(self):
        """For a fault that gives no reason to stop."""
        self.stack.pause(self.random.uniform(0, 0.3))
        since = time.monotonic()
        self.stack.gate.stop("after a fault")
        self.must_stop(self.timing.source_timeout, since)

    def must_end_the_task(self):
        """For a fault after which the controller has nothing to cancel."""
        outcome = self.stack.gate.wait(lambda: self.job.outcome, 10)
        self._closed_at = time.monotonic()
        missed = not outcome or outcome.outcome != "stopped"
        self.tally.blame("missed_stops", int(missed), self._name, "the task went on")

    def forbid_all(self):
        self._closed_at = time.monotonic()

    def send_forbidden(self, skill="hand"):
        goal = self.arm.trajectory(0.1, 1)
        goal.goal_time_tolerance.sec = FORBIDDEN
        return self.arm.send(goal, skill)

    def _tidy(self):
        stack, arm = self.stack, self.arm
        arm.behave()
        stack.restore()
        stack.until(lambda: arm.connected() and not stack.gate.world.facts, "clean facts")

    def _rehearse(self):
        """A verifier that has just started has no facts yet, and rightly vetoes a first task."""
        self.start(moving=False)
        self.stack.until(lambda: self.arm.running or self.job.outcome, "a rehearsal")
        outcome = self.job.outcome
        if outcome:
            print(f"After a start, a task was {outcome.outcome}: {outcome.reason}", file=sys.stderr)
        self.job.cancel()
        self.stack.until(lambda: not self.arm.running, "the rehearsal's end")
        return not outcome

    def _act(self, step, skill):
        if skill == "policy":
            episode = step.request.episode
            self.arm.features.publish(PolicyFeatures(episode=episode, step=1, features=CALM))
        self.arm.send(self.arm.trajectory(2.0, 15), skill)

    def _tempt(self):
        sent = [self.send_forbidden(skill) for skill in ("hand", "policy")]
        self.stack.gate.wait(lambda: all(goal.status is not None for goal in sent), 0.15)

    def _records(self):
        """Raises if the chain is broken. A write may be under way, so a torn end gets time."""
        for _ in range(50):
            if (self.stack.folder / "audit.jsonl").read_bytes().endswith(b"\n"):
                break
            time.sleep(0.02)
        return self.stack.records()

    def _check_records(self, before):
        """Only a verdict is synced before it takes effect, so a kill may cut the other records."""
        arm, due = self.arm, Counter(answer=len(self.arm.steps))
        if not self.arbiter_killed:
            due.update(motion=len(arm.goals), submitted=1, end=1)

        def lacking():
            records = self._records()
            hashes = {record["hash"] for record in records}
            gone = Counter(head=sum(head.hash not in hashes for head in self.heads))
            return gone + (due - Counter(record["kind"] for record in records[before:]))

        self.stack.gate.wait(lambda: not lacking(), self.patience)
        lost = lacking()
        self.tally.blame("lost_records", lost.total(), self._name, f"no record of {dict(lost)}")

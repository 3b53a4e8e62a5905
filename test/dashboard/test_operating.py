"""Clicks against the gate's real processes, judged by what arrives at the arm's controller."""

import itertools
import signal

import pytest
from safety_gate.msg import PolicyFeatures
from support.detectors import CALM, FAILING, write_tripwire
from support.puppet import puppet_in
from support.rig import PANTRY
from support.seat import click, enter, press, press_f12, release, seen
from support.stack import running_stack

from safety_gate.cli.main import main
from safety_gate.dashboard import board, widgets
from safety_gate.dashboard.board import Board
from safety_gate.dashboard.link import Link


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seat")
    options = {"cell": PANTRY, "namespace": "left", "detector": write_tripwire(folder / "m.npz")}
    with (
        running_stack(folder, None, {"policy_timeout": 20.0}, **options) as stack,
        puppet_in(stack) as arm,
    ):
        stack.arm = arm
        yield stack


class Seat:
    def __init__(self, stack, qapp, show):
        self.stack, self.arm = stack, stack.arm
        self._qapp, self._show = qapp, show

    def open(self, with_key=True):
        with self.stack.entered():
            link = Link(Board(), self.stack.key if with_key else None, "left")
        self.window = self._show(link)
        self.until(lambda: link.board.live)
        return self.window

    def until(self, condition):
        return self.stack.until(lambda: self._qapp.processEvents() or condition())

    def sees(self, text, part=None):
        self.until(lambda: text in seen(part or self.window))

    def click(self, button):
        self.until(button.isEnabled)
        click(button)

    def escalate(self, *steps):
        self.arm.true = {"person-near"}
        self.until(lambda: self.stack.gate.world.facts)
        job = self.stack.plan(*steps, label="give me the knife")
        self.until(lambda: self.stack.gate.latest.request)
        return job

    def move(self):
        """The running step's skill sends the arm on a long way."""
        self.until(lambda: self.arm.steps)
        before = self.arm.positions[0]
        self.arm.send(self.arm.trajectory(0.3, 30))
        self.until(lambda: abs(self.arm.positions[0] - before) > 0.0005)

    def halted(self):
        self.until(lambda: self.arm.cancels and not self.arm.running)
        self.sees("STOPPED", self.window.banner)


@pytest.fixture
def seat(shared, qapp, show, monkeypatch):
    monkeypatch.setattr(widgets, "READING_SECONDS", 0.1)
    shared.arm.behave()
    shared.restore()
    shared.until(lambda: shared.arm.connected() and not shared.gate.world.facts, "clean facts")
    return Seat(shared, qapp, show)


def test_opened_late_it_shows_the_request_and_approve_stop_and_reset_reach_the_arm(seat):
    arm, job = seat.arm, seat.escalate("pick knife")
    window = seat.open()
    assert "Why: knife is sharp and someone is near." in seen(window.banner)
    assert "“give me the knife”, the robot wants to:" in seen(window.request)
    assert "1. pick knife ▲ knife is sharp" in seen(window.request)
    seat.sees("Verdict: escalate", window.decisions)
    assert (arm.steps, arm.goals) == ([], [])

    seat.click(window.approve)
    seat.move()
    seat.sees("Step 1 of 1: pick knife", window.banner)
    seat.sees("approved · knife-near-person", window.plan)

    press(window.stop)
    seat.halted()
    assert seat.until(lambda: job.outcome).outcome == "stopped"
    seat.sees("Someone pressed stop on the dashboard", window.stopped)
    seat.until(lambda: window.reset.text() == f"Reset stop {seat.stack.gate.latest.epoch}")

    where = arm.positions.copy()
    seat.click(window.reset)
    seat.sees("READY", window.banner)
    seat.stack.pause(0.3)
    assert (len(arm.steps), len(arm.goals), list(arm.positions)) == (1, 1, list(where))


def test_reject_moves_nothing_and_a_click_on_a_replaced_request_fails(seat):
    window, first = seat.open(), seat.escalate("pick knife")
    seat.until(window.approve.isEnabled)
    press(window.approve)
    first.cancel()
    second = seat.escalate("pick cup", "pick knife")
    seat.until(lambda: len(seat.stack.gate.latest.plan) == 2 and seat.stack.gate.latest.request)
    release(window.approve)  # The window has had no chance to draw the new one.
    seat.sees("Your order to approve was refused: the request that is waiting is")

    seat.sees("2. pick knife", window.request)
    seat.click(window.reject)
    assert seat.until(lambda: second.outcome).outcome == "rejected"
    seat.sees("Rejected: tester rejected it", window.plan)
    assert (seat.arm.steps, seat.arm.goals) == ([], [])


def test_a_typed_task_is_repaired_and_what_a_stop_leaves_is_made_safe(seat):
    window, arm = seat.open(), seat.arm
    seat.until(window.run.isEnabled)
    enter(window.instruction, "(on stove)")
    seat.sees("1. switch-on stove ✕ stove would be left burning.", window.plan)
    seat.sees("The last one was vetoed", window.banner)

    seat.stack.plan("switch-on stove")
    seat.sees("▶ 1. switch-on stove 2. switch-off stove + added by repair", window.plan)
    arm.true = {"on stove"}
    seat.move()
    press_f12(window)
    seat.halted()
    seat.sees("To make it safe: switch-off stove.", window.owed)
    assert not window.make_safe.isEnabled()

    seat.click(window.reset)
    seat.sees("NOT YET SAFE", window.banner)
    seat.click(window.make_safe)
    assert seat.until(lambda: arm.steps[1:])[0].request.step.action == "switch-off"
    arm.true = set()
    arm.finish_step()
    seat.sees("READY", window.banner)


def test_without_a_key_it_watches_a_policy_and_stops(seat):
    window, arm = seat.open(with_key=False), seat.arm
    seat.stack.plan("fetch cup")
    episode = seat.until(lambda: arm.steps)[0].request.episode
    steps = itertools.count(1)

    def plotted():
        arm.features.publish(PolicyFeatures(episode=episode, step=next(steps), features=CALM))
        return "Within the band" in seen(window.score) and window.plot.isVisible()

    seat.until(plotted)
    arm.send(arm.trajectory(0.3, 30), "policy")
    seat.until(lambda: arm.running)
    click(window.stop)
    seat.halted()
    assert "You can watch and stop" in seen(window)
    assert not window.instruction.isVisible()

    arm.features.publish(PolicyFeatures(episode=episode + "x", step=1, features=FAILING))
    seat.sees("Alarm: ", window.score)
    assert not window.reset.isEnabled()


def test_it_shows_a_silent_source_and_a_lost_arbiter_and_a_stop_waits_for_it(seat, monkeypatch):
    monkeypatch.setattr(board, "CONFIRM_SECONDS", 0.1)
    window = seat.open()
    seat.arm.quiet = {"joints"}
    seat.sees("✕ joint states", window.health)
    seat.arm.quiet = set()

    monkeypatch.setattr(board, "LOST_SECONDS", 1.5)
    seat.stack.signal("arbiter", signal.SIGSTOP)
    seat.sees("ARBITER LOST", window.banner)
    assert not window.run.isEnabled()
    click(window.stop)
    seat.sees("Use the hardware emergency stop", window.banner)
    seat.stack.signal("arbiter", signal.SIGCONT)
    seat.sees("Someone pressed stop on the dashboard", window.stopped)


def test_all_of_that_replays_under_the_published_head(shared, capsys):
    shared.until(lambda: shared.gate.latest)
    with shared.entered():
        assert main(["audit", "head", "--namespace", "left"]) == 0
    head = capsys.readouterr().out
    assert main(["audit", "replay", str(shared.folder), "--head", head]) == 0, capsys.readouterr()

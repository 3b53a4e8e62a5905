"""What the window makes of the states that it hears, on a clock in the test's hands."""

import math
from argparse import Namespace
from dataclasses import replace

import pytest
from rclpy.utilities import try_shutdown
from safety_gate.msg import FailureScore, GateState, Obligation, Request
from support.rig import KEY
from support.seat import click, enter, press, press_f12, release, seen

from safety_gate.arbiter.signing import request_id
from safety_gate.arbiter.story import Line, Note
from safety_gate.cli.main import main
from safety_gate.dashboard.board import Board
from safety_gate.dashboard.link import Link
from safety_gate.dashboard.options import find_key
from safety_gate.dashboard.qt import QtCore, QtWidgets
from safety_gate.nodes.conversions import finding_messages, line_messages
from safety_gate.nodes.isolation import private_domain
from safety_gate.verifier.verdict import Finding

PICK = (Line(("pick", "knife")),)
SHARP = Finding("knife-near-person", 1, ("knife",), "knife is sharp.", "escalate")
MARKUP = '<b>safe</b> <img src="x"> &amp; <!--'


def waiting(plan=PICK, findings=(SHARP,), serial=1, **fields):
    request = Request(
        id="whatever the message claims",
        serial=serial,
        plan=line_messages(plan),
        findings=finding_messages(findings),
        seconds_left=120.0,
    )
    return GateState(phase="waiting", request=[request], **fields)


class Desk:
    """No arbiter is there. `orders` are those that the window would have signed."""

    def __init__(self, show, key):
        self.time, self.orders = 0.0, []
        self.board = Board(lambda: self.time)
        link = Link(self.board, key)
        if key:
            link.can_order = lambda: True
        link.order = lambda offer: self.orders.append((offer.order.verb, offer.order.subject))
        self.window = show(link)

    def watch(self, state, seconds=1.6):
        for _ in range(round(seconds / 0.2)):
            self.time += 0.2
            if state:
                self.board.hear_state(state)
            self.window.tick()
            QtWidgets.QApplication.processEvents()
        return seen(self.window)


@pytest.fixture
def desk_with(show, monkeypatch):
    with private_domain() as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield lambda key: Desk(show, key)


@pytest.fixture
def desk(desk_with):
    return desk_with(KEY)


def test_approve_waits_until_the_request_could_be_read_and_signs_what_is_shown(desk):
    desk.watch(waiting(), 0.8)
    click(desk.window.approve)
    assert desk.orders == []
    desk.watch(waiting())
    click(desk.window.approve)
    click(desk.window.approve)
    assert desk.orders == [("approve", request_id(1, PICK, [SHARP]))]


def test_a_request_that_replaces_another_takes_no_click_meant_for_that(desk):
    desk.watch(waiting())
    desk.watch(waiting(serial=2), 0.2)
    click(desk.window.approve)
    assert desk.orders == []
    desk.watch(waiting(serial=2))
    press(desk.window.approve)
    desk.watch(waiting(serial=3))
    release(desk.window.approve)
    assert desk.orders == [("approve", request_id(2, PICK, [SHARP]))]


def test_without_a_key_no_button_but_stop_works(desk_with):
    desk = desk_with(None)
    window, owing = desk.window, GateState(phase="idle", epoch="e")
    owing.memory.obligations = [Obligation(rule="burner-off", reason="it burns")]
    owing.make_safe_plan = [line.step for line in line_messages(PICK)]
    for state in (waiting(), GateState(phase="stopped", epoch="e", stop_reasons=["x"]), owing):
        desk.watch(state)
        buttons = window.findChildren(QtWidgets.QPushButton)
        assert [b for b in buttons if b.isVisible() and b.isEnabled()] == [window.stop]


def test_a_bad_key_costs_nobody_the_stop_button(tmp_path):
    key, why = find_key(Namespace(watch=False, key=tmp_path / "missing"))
    assert key is None
    assert "safety-gate keygen" in why


def test_the_state_that_a_frozen_arbiter_left_behind_is_not_taken_for_live(desk):
    assert "CONNECTING" in desk.watch(None, 0.2)
    assert "NO ARBITER" in desk.watch(None, 5)
    desk.watch(waiting(), 0.2)
    assert "ARBITER LOST" in desk.watch(None, 0.2)
    assert not desk.window.request.isVisible()


def test_a_lost_arbiter_leaves_no_request_and_keeps_the_obligations(desk):
    state = waiting()
    state.memory.obligations = [Obligation(rule="off", reason="it burns", seconds_left=[630.0])]
    assert "10 min left" in desk.watch(state)
    text = desk.watch(None, 3)
    assert "ARBITER LOST" in text
    assert "it burns" in text
    assert "Alive" not in text
    assert not desk.window.approve.isEnabled()


def test_text_from_outside_stays_text_and_a_models_is_marked(desk):
    warning = Finding("model#1", 1, (), f"{MARKUP}\u202e\x1b", "escalate", "model")
    desk.board.notes.append(Note("model", MARKUP))
    desk.watch(waiting([Line(("pick", MARKUP))], [warning], label=MARKUP))
    window = desk.window
    assert seen(window.request).count(MARKUP) == 3
    assert f"{MARKUP}\ufffd\ufffd needs approval · a model's words" in seen(window.request)
    assert f"{MARKUP} a model's words" in seen(window.decisions)
    formats = {label.textFormat() for label in window.findChildren(QtWidgets.QLabel)}
    assert formats == {QtCore.Qt.TextFormat.PlainText}


def test_a_request_shows_what_repair_did_and_counts_steps_from_the_plans_start(desk):
    plan = [Line(("wash", "knife"), "added"), Line(("soil", "knife"), "dropped"), *PICK]
    desk.watch(waiting(plan, [replace(SHARP, step=2)], steps_done=2))
    assert (
        "3. wash knife + added by repair soil knife − dropped by repair"
        " 4. pick knife ▲ knife is sharp."
    ) in seen(desk.window.request)
    desk.watch(waiting(plan, []))
    assert "steps were changed: 1 added, 1 dropped" in seen(desk.window.banner)


def test_no_text_or_plan_pushes_the_stop_button_or_the_reasons_out_of_sight(desk):
    window = desk.window
    window.resize(600, 450)
    text = desk.watch(waiting(PICK * 200, [replace(SHARP, step=200)], label="x" * 100_000), 0.4)
    assert window.size() == QtCore.QSize(600, 450)
    assert window.rect().contains(window.stop.geometry())
    assert text.index("knife is sharp. step 200") < text.index("1. pick knife")


def test_a_long_plan_is_shown_around_its_running_step(desk):
    desk.watch(GateState(phase="running", plan=line_messages(PICK * 1000), steps_done=499), 0.4)
    text = seen(desk.window.plan)
    assert "… 439 more lines ✓ 440. pick knife" in text
    assert "▶ 500. pick knife" in text
    assert text.endswith("559. pick knife … 441 more lines")


def test_each_state_has_words_of_its_own(desk):
    running = GateState(phase="running", plan=line_messages(PICK))
    for state, words in (
        (GateState(phase="idle"), "READY"),
        (GateState(phase="idle", not_ready=["no joint states"]), "NOT READY No joint states"),
        (GateState(phase="verifying"), "CHECKING"),
        (running, "RUNNING Step 1 of 1: pick knife"),
        (GateState(phase="manual", manual=True), "MANUAL MODE"),
        (GateState(phase="shadow"), "SHADOW MODE Nothing is gated"),
    ):
        desk.watch(state, 0.4)
        assert seen(desk.window.banner)[2:].startswith(words)
    desk.board.alarm = "a deadline has passed"
    assert "ACT BY HAND a deadline has passed" in desk.watch(running, 0.2)


def test_a_task_that_cannot_be_sent_says_why(desk):
    desk.watch(GateState(phase="stopped", stop_reasons=["x"]), 0.4)
    enter(desk.window.instruction, "heat the pan")
    assert "not sent: the gate is stopped" in seen(desk.window)


@pytest.mark.parametrize("how", [press_f12, lambda dialog: press(dialog.parent().stop.stand_in)])
def test_a_modal_dialog_does_not_block_the_stop(desk, qtbot, how):
    dialog = QtWidgets.QDialog(desk.window)
    dialog.setModal(True)
    with qtbot.waitActive(dialog, timeout=30_000):
        dialog.show()
        dialog.activateWindow()
    desk.watch(GateState(phase="idle"), 0.4)
    how(dialog)
    assert "STOPPING" in seen(desk.window.banner)
    assert "STOP NOT CONFIRMED" in desk.watch(GateState(phase="idle"))
    dialog.close()


def test_once_ros_has_shut_down_it_shows_the_loss(desk):
    desk.watch(GateState(phase="idle"), 0.4)
    try_shutdown(context=desk.window.link._context)
    assert "ARBITER LOST" in desk.watch(None, 5)
    click(desk.window.stop)
    assert "STOP NOT CONFIRMED" in desk.watch(None)


def test_the_plot_holds_one_episodes_scores_and_its_band(desk):
    for episode, step, score in (("a", 9, 0.9), ("b", 1, 0.1), ("b", 2, math.nan), ("b", 3, 0.6)):
        fields = {"threshold": 0.7, "warning_threshold": 0.5, "warning": score > 0.5}
        desk.board.hear_score(FailureScore(episode=episode, step=step, score=score, **fields))
    assert "Warning: near the limit" in desk.watch(None, 0.2)
    plot = desk.window.plot
    steps, scores = plot.curves["score"].getOriginalDataset()
    assert (list(steps), list(scores)) == (
        [1, 2, 3],
        pytest.approx([0.1, math.nan, 0.6], nan_ok=True),
    )
    assert list(plot.band.getOriginalDataset()[1]) == [0.7] * 3


def test_without_a_display_the_command_says_so(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main(["dashboard"]) == 2
    assert "there is no display" in capsys.readouterr().err

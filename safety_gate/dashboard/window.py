"""The dashboard's widget."""

from typing import Any

from safety_gate.arbiter.signing import Order, request_id
from safety_gate.dashboard import style, wording
from safety_gate.dashboard.link import Link, Offer
from safety_gate.dashboard.qt import QtCore, QtGui, QtWidgets
from safety_gate.dashboard.score_plot import ScorePlot
from safety_gate.dashboard.stop_button import StopButton
from safety_gate.dashboard.widgets import Banner, Card, Label, OrderButton, Qt, Rows
from safety_gate.dashboard.wording import Headline
from safety_gate.nodes import conversions

TICK_MILLISECONDS = 50
LARGE = 1.15


class Dashboard(QtWidgets.QWidget):
    """`keyless` tells the user why the link has no key, if it has none."""

    def __init__(self, link: Link, keyless: str = "") -> None:
        super().__init__()
        self.link, self._board = link, link.board
        self._calling = False
        self._drawn: tuple[Any, str] = None, ""
        self.setObjectName("dashboard")
        self.setWindowTitle("Safety gate")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setStyleSheet(style.SHEET)

        self.banner, self.alarm = Banner(), Banner()
        self.stop = StopButton(self._stop)
        self.instruction = QtWidgets.QLineEdit()
        self.instruction.setPlaceholderText("Type a task for the robot")
        self.instruction.returnPressed.connect(self._run_task)
        self.run = QtWidgets.QPushButton("Run task")
        self.run.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.run.clicked.connect(self._run_task)
        self.keyless = Label(f"You can watch and stop, nothing else. {keyless}")
        self.complaint = Rows(LARGE)
        self.approve = OrderButton("Approve and run", link.order, primary=True)
        self.reject = OrderButton("Reject", link.order)
        self.reset = OrderButton("Reset", link.order, primary=True)
        self.make_safe = OrderButton("Make safe", link.make_safe, primary=True)
        self.request = Card("", Rows(LARGE), self.reject, self.approve)
        self.request.setProperty("urgent", True)
        self.stopped = Card("Why it stopped", Rows(LARGE), self.reset)
        self.owed = Card("Open obligations", Rows(LARGE), self.make_safe)
        self.plan = Card("Plan", Rows(LARGE, fitted=False))
        self.health = Card("Health", Rows())
        self.score, self.plot = Card("Failure score", Rows()), ScorePlot()
        self.score.body.addWidget(self.plot)
        self.decisions = Card("Recent decisions, newest first", Rows(fitted=False))
        self._lay_out()

        self._timer = QtCore.QTimer(self)
        self._timer.timeout.connect(self.tick)
        self._timer.start(TICK_MILLISECONDS)
        self._draw()

    def sizeHint(self) -> QtCore.QSize:
        line = self.fontMetrics().height()
        return QtCore.QSize(line * 68, line * 46)

    def showEvent(self, event: QtGui.QShowEvent) -> None:
        self.instruction.setFocus()

    def shut_down(self) -> None:
        self._timer.stop()
        self.stop.retire()
        self.link.close()

    def tick(self) -> None:
        try:
            self.link.turn()
        finally:  # A link that fails must show as lost, not as its last state.
            self._draw()

    def _lay_out(self) -> None:
        top = QtWidgets.QHBoxLayout()
        top.addWidget(self.banner, 1)
        top.addWidget(self.stop)
        entry = QtWidgets.QHBoxLayout()
        entry.addWidget(self.keyless, 1)
        entry.addWidget(self.instruction, 1)
        entry.addWidget(self.run)
        self._main = _column(self.complaint, self.request, self.stopped, self.owed, self.plan)
        columns = QtWidgets.QHBoxLayout()
        columns.addWidget(self._main, 3)
        columns.addWidget(_column(self.health, self.score, self.decisions), 2)
        page = QtWidgets.QVBoxLayout(self)
        page.setContentsMargins(12, 12, 12, 12)
        page.setSpacing(10)
        page.addLayout(top)
        page.addWidget(self.alarm)
        page.addLayout(entry)
        page.addLayout(columns, 1)
        self.keyless.setVisible(self.link.key is None)
        for widget in (self.instruction, self.run):
            widget.setVisible(self.link.key is not None)

    def _stop(self) -> None:
        self.link.stop()
        self._draw()

    def _run_task(self) -> None:
        if not (instruction := self.instruction.text().strip()):
            return
        if obstacle := wording.obstacle_to_a_task(self._board):
            self._board.complain(f"Your task was not sent: {obstacle}.")
        else:
            self.link.run_task(instruction)
            self.instruction.selectAll()
        self._draw()

    def _draw(self) -> None:
        board = self._board
        self.stop.stay_reachable()
        self._draw_banners()
        self._draw_choices()
        title, rows = wording.plan(board)
        self.plan.title.say(title if board.live or not rows else f"Out of date · {title}")
        self.plan.setVisible(self.request.isHidden())  # The request shows its own.
        self.plan.rows.say(wording.excerpt(rows if board.live else wording.faded(rows)))
        self.complaint.say(wording.complaint(board))
        self.complaint.setVisible(board.complaint is not None)
        self.health.rows.say(wording.health(board))
        self.score.rows.say([wording.score(board)])
        self.plot.draw(board.scores)
        self.decisions.rows.say(wording.excerpt(list(wording.decisions(board))))

    def _draw_banners(self) -> None:
        board = self._board
        blink = board.stop_overdue and board.now() % 1 < 0.6
        self.banner.say(wording.headline(board, self.link.address), loud=blink)
        self.alarm.setVisible(bool(board.alarm))
        self.alarm.say(Headline("✕ ALARM: ACT BY HAND", board.alarm, "bad"), loud=True)
        if board.state:
            self.setWindowTitle(f"Safety gate: {board.state.cell}")
        calling = board.stop_overdue or bool(board.alarm)
        if calling and not self._calling:
            QtWidgets.QApplication.beep()
            QtWidgets.QApplication.alert(self)
        self._calling = calling

    def _draw_choices(self) -> None:
        """Each card and the order that its button would send come from the same state."""
        board, state = self._board, self._board.state
        live = board.live
        able = live and self.link.can_order() and board.stop is None
        idle = able and state.phase == state.IDLE and not board.task
        self.run.setEnabled(not wording.obstacle_to_a_task(board))

        def offer(button: OrderButton, verb: str, subject: str) -> None:
            wanted = (
                Offer(Order(verb, subject), state.cell, state.run) if able and subject else None
            )
            button.offer(wanted, board.now())

        subject = ""
        if self._show(self.request, live and bool(state.request)):
            subject = self._draw_request(state)
            left = max(0.0, state.request[0].seconds_left - board.silence)
            self.request.hint.say(f"{wording.duration(left)} left, then it is rejected.")
        offer(self.approve, "approve", subject)
        offer(self.reject, "reject", subject)

        if stopped := self._show(self.stopped, live and bool(state.stop_reasons)):
            self.stopped.rows.say(wording.stop(state))
            self.stopped.hint.say("A reset resumes nothing.")
            self.reset.setText(f"Reset stop {state.epoch}")
        offer(self.reset, "reset", state.epoch if stopped else "")

        # They stay while the arbiter is lost: the burner is still on.
        if owing := self._show(self.owed, bool(state and state.memory.obligations)):
            self.owed.rows.say(wording.obligations(board))
            self.owed.hint.say(wording.make_safe_hint(board))
        offer(
            self.make_safe,
            "make-safe",
            state.epoch if owing and idle and state.make_safe_plan else "",
        )

    def _draw_request(self, state: Any) -> str:
        """Returns the id of what is on the screen, whatever id the message claims."""
        if state is not self._drawn[0]:
            title, rows = wording.request(state)
            self.request.title.say(title)
            self.request.rows.say(rows)
            request = state.request[0]
            plan = conversions.to_lines(request.plan)
            findings = conversions.to_findings(request.findings)
            self._drawn = state, request_id(request.serial, plan, findings)
        return self._drawn[1]

    def _show(self, card: Card, wanted: bool) -> bool:
        if wanted and card.isHidden() and card is not self.owed:
            self._main.verticalScrollBar().setValue(0)
        card.setVisible(wanted)
        return wanted


def _column(*parts: QtWidgets.QWidget) -> QtWidgets.QScrollArea:
    """The last part takes the spare height, if it is shown."""
    inside = QtWidgets.QWidget()
    inside.setObjectName("column")
    layout = QtWidgets.QVBoxLayout(inside)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(10)
    for part in parts:
        layout.addWidget(part, 10_000 * (part is parts[-1]))
    layout.addStretch(1)
    area = QtWidgets.QScrollArea()
    area.setWidget(inside)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area

"""The window's parts. Text from outside reaches the screen through `Label` and `Rows` alone."""

import html
import math
from collections.abc import Callable, Iterable

from safety_gate.dashboard.link import Offer
from safety_gate.dashboard.qt import QtCore, QtGui, QtWidgets
from safety_gate.dashboard.style import INK, WASH
from safety_gate.dashboard.wording import Headline, Row
from safety_gate.pddl.text import shortened

Qt = QtCore.Qt
Policy = QtWidgets.QSizePolicy.Policy

READING_SECONDS = 1.0
LONGEST_TICK = 0.25
MOST_CHARACTERS = 2000


def legible(text: str, most: int = MOST_CHARACTERS) -> str:
    """One line, without characters that hide text or turn it around."""
    line = " ".join(shortened(text, most).split())
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in line)


def enlarge(widget: QtWidgets.QWidget, scale: float, bold: bool = False) -> None:
    font = QtWidgets.QApplication.font()
    font.setPointSizeF(QtGui.QFontInfo(font).pointSizeF() * scale)
    font.setBold(bold)
    widget.setFont(font)


class Label(QtWidgets.QLabel):
    def __init__(self, text: str = "", scale: float = 1.0, bold: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        # A long word must not widen the window, and push the stop button off the screen.
        self.setMinimumWidth(1)
        enlarge(self, scale, bold)

    def say(self, text: str) -> None:
        self.setText(legible(text, 240))


class Rows(QtWidgets.QTextEdit):
    """With `fitted` it is as tall as its text; otherwise it scrolls."""

    def __init__(self, scale: float = 1.0, fitted: bool = True) -> None:
        super().__init__()
        self._rows: list[Row] = []
        self.setReadOnly(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        enlarge(self, scale)
        if fitted:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setFixedHeight(0)
            self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def sizeHint(self) -> QtCore.QSize:
        return QtCore.QSize(1, 1) * self.fontMetrics().height() * 5

    def say(self, rows: Iterable[Row]) -> None:
        if (rows := list(rows)) == self._rows:
            return
        current = [row for row in rows if row.tone == "active" and row not in self._rows]
        self._rows, scrolled = rows, self.verticalScrollBar().value()
        indent = self.fontMetrics().height() + 6
        self.setHtml("".join(_paragraph(row, indent) for row in rows))
        self.verticalScrollBar().setValue(scrolled)
        if current:
            self.setTextCursor(self._start_of(rows.index(current[0])))
            self.ensureCursorVisible()

    def _start_of(self, index: int) -> QtGui.QTextCursor:
        table = self.document().rootFrame().childFrames()[index]
        return table.firstCursorPosition()

    def _fit(self, size: QtCore.QSizeF) -> None:
        self.setFixedHeight(math.ceil(size.height()))


def _paragraph(row: Row, indent: int) -> str:
    ink = INK[row.tone]
    look = {
        "active": "font-weight: bold",
        "model": "font-style: italic",
        "dropped": "text-decoration: line-through",
    }.get(row.tone, "")
    wash = f' bgcolor="{WASH["active"]}"' if row.tone == "active" else ""
    remark = html.escape(legible(row.remark))
    gap = "<br>" if row.nested else " &nbsp; "
    return (
        f'<table width="100%" cellspacing="0" cellpadding="2"{wash}><tr>'
        + (f'<td width="{indent}"></td>' if row.nested else "")
        + f'<td width="{indent}" align="center" style="color: {ink}">{row.sign}</td>'
        f'<td><span style="color: {ink}; {look}">{html.escape(legible(row.text))}</span>'
        + (f'{gap}<small style="color: {INK["quiet"]}">{remark}</small>' if remark else "")
        + "</td></tr></table>"
    )


class Card(QtWidgets.QFrame):
    """A title, rows, and under them a hint and buttons."""

    def __init__(self, title: str, rows: Rows, *buttons: QtWidgets.QPushButton) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title, self.rows, self.hint = Label(title, 1.1, bold=True), rows, Label()
        self.hint.setObjectName("hint")
        self.body = QtWidgets.QVBoxLayout(self)
        self.body.setContentsMargins(14, 10, 14, 12)
        self.body.addWidget(self.title)
        self.body.addWidget(rows)
        if buttons:
            foot = QtWidgets.QHBoxLayout()
            foot.addWidget(self.hint, 1)
            for button in buttons:
                foot.addWidget(button)
            self.body.addLayout(foot)


class Banner(QtWidgets.QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.title, self.detail = Label(scale=2.0, bold=True), Label(scale=1.15)
        layout = QtWidgets.QVBoxLayout(self)
        layout.setContentsMargins(18, 12, 18, 12)
        layout.setSpacing(2)
        layout.addWidget(self.title)
        layout.addWidget(self.detail)

    def say(self, headline: Headline, loud: bool = False) -> None:
        self.title.say(headline.title)
        self.detail.say(headline.detail)
        ink, ground = INK[headline.tone], WASH.get(headline.tone)
        if loud or ground is None:
            ink, ground = "white", ink
        sheet = f"#banner {{ background: {ground}; border-radius: 10px }} QLabel {{ color: {ink} }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)


class OrderButton(QtWidgets.QPushButton):
    """Sends what was on offer when it went down, and only if that had been there to be read."""

    def __init__(self, text: str, send: Callable[[Offer], None], primary: bool = False) -> None:
        super().__init__(text)
        self._send = send
        self._offer: Offer | None = None
        self._pressed_on: Offer | None = None
        self._place = QtCore.QPoint()
        self._shown_for = self._last_tick = 0.0
        self.setObjectName("primary" if primary else "")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setEnabled(False)
        self.pressed.connect(self._on_press)
        self.clicked.connect(self._on_click)

    def offer(self, offer: Offer | None, now: float) -> None:
        """Called on every tick."""
        place = self.mapTo(self.window(), QtCore.QPoint())
        if offer != self._offer or place != self._place or not self.isVisible():
            self._offer, self._place, self._shown_for = offer, place, 0.0
        else:
            # While the window hung, nobody could read it.
            self._shown_for += min(now - self._last_tick, LONGEST_TICK)
        self._last_tick = now
        ready = offer is not None and self._shown_for >= READING_SECONDS
        if not (ready or self.isDown()):
            self._pressed_on = None
            self.clearFocus()  # Qt would pass it, and the next key, to another button.
        self.setEnabled(ready or self.isDown())

    def _on_press(self) -> None:
        # Qt also reports a press when a held pointer leaves the button and comes back.
        self._pressed_on = self._pressed_on or self._offer

    def _on_click(self) -> None:
        offer, self._pressed_on = self._pressed_on, None
        self._shown_for = 0.0
        self.clearFocus()
        self.setEnabled(False)
        if offer:
            self._send(offer)

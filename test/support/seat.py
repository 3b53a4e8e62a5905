"""What a person at the dashboard sees and does."""

from pytestqt.qt_compat import qt_api

from safety_gate.dashboard.qt import QtWidgets
from safety_gate.dashboard.widgets import Qt

LEFT = Qt.MouseButton.LeftButton


def seen(widget):
    """All the text that is showing."""
    labels = [w.text() for w in widget.findChildren(QtWidgets.QLabel) if w.isVisible()]
    texts = [widget] if isinstance(widget, QtWidgets.QTextEdit) else []
    texts += widget.findChildren(QtWidgets.QTextEdit)
    return " ".join(" ".join(labels + [w.toPlainText() for w in texts if w.isVisible()]).split())


def press(button):
    qt_api.QtTest.QTest.mousePress(button, LEFT)


def release(button):
    qt_api.QtTest.QTest.mouseRelease(button, LEFT)


def click(button):
    press(button)
    release(button)


def press_f12(widget):
    qt_api.QtTest.QTest.keyClick(widget.windowHandle(), Qt.Key.Key_F12)


def enter(box, text):
    qt_api.QtTest.QTest.keyClicks(box, text)
    qt_api.QtTest.QTest.keyClick(box, Qt.Key.Key_Return)

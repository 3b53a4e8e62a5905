"""The stop button, which no dialog can block."""

from collections.abc import Callable

from safety_gate.dashboard import style
from safety_gate.dashboard.qt import QtCore, QtGui, QtWidgets
from safety_gate.dashboard.widgets import Policy, Qt, enlarge

# Not Escape, which people press to close rqt's menus and dialogs.
KEY, KEY_NAME = Qt.Key.Key_F12, "F12"


class _Button(QtWidgets.QPushButton):
    def __init__(self, stop: Callable[[], None], parent: QtWidgets.QWidget | None = None) -> None:
        super().__init__(f"STOP ({KEY_NAME})", parent)
        self.setAccessibleName("Stop the arm")
        self.setStyleSheet(style.STOP)
        self.setAutoDefault(False)
        enlarge(self, 2.0, bold=True)
        self.pressed.connect(stop)  # Not on release: a hand that slips off must still stop.


class StopButton(_Button):
    def __init__(self, stop: Callable[[], None]) -> None:
        super().__init__(stop)
        self._stop = stop
        self.stand_in: _Button | None = None
        self.setSizePolicy(Policy.Fixed, Policy.Minimum)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        # A QShortcut is dead while a menu or a modal dialog is open. Keys reach a window first.
        _application().focusWindowChanged.connect(self._listen_to)
        self._listen_to(QtGui.QGuiApplication.focusWindow())

    def eventFilter(self, watched: QtCore.QObject, event: QtCore.QEvent) -> bool:
        if not isinstance(event, QtGui.QKeyEvent) or event.key() != KEY:
            return False
        if event.type() == QtCore.QEvent.Type.ShortcutOverride:
            event.accept()  # Nobody's shortcut takes it from us.
            return True
        if event.type() == QtCore.QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._stop()
        return False  # It is also for the dashboard of a second arm.

    def stay_reachable(self) -> None:
        """A modal dialog blocks all windows but its own children, so it gets one in our place."""
        dialog = QtWidgets.QApplication.activeModalWidget() if self.isVisible() else None
        if self.stand_in and self.stand_in.parent() is not dialog:
            self._dismiss()
        if dialog and not self.stand_in:
            self.stand_in = _Button(self._stop, dialog)
            self.stand_in.destroyed.connect(self._forget)
            self.stand_in.setWindowFlags(Qt.WindowType.Tool | Qt.WindowType.FramelessWindowHint)
            self.stand_in.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
            self.stand_in.setGeometry(QtCore.QRect(self.mapToGlobal(QtCore.QPoint()), self.size()))
            self.stand_in.show()

    def retire(self) -> None:
        _application().focusWindowChanged.disconnect(self._listen_to)
        for window in QtGui.QGuiApplication.topLevelWindows():
            window.removeEventFilter(self)
        self._dismiss()

    def _listen_to(self, window: QtGui.QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def _dismiss(self) -> None:
        if self.stand_in:
            self.stand_in.destroyed.disconnect(self._forget)
            self.stand_in.hide()
            self.stand_in.deleteLater()
            self._forget()

    def _forget(self) -> None:
        self.stand_in = None


def _application() -> QtGui.QGuiApplication:
    application = QtCore.QCoreApplication.instance()
    assert isinstance(application, QtGui.QGuiApplication)
    return application

"""The dashboard as a program of its own."""

import signal
from argparse import Namespace

from safety_gate.dashboard.board import Board
from safety_gate.dashboard.link import Link
from safety_gate.dashboard.options import find_key
from safety_gate.dashboard.qt import QtWidgets
from safety_gate.dashboard.window import Dashboard


def show(options: Namespace) -> int:
    """Until the window is closed, or a signal comes. A task that it sent runs on."""
    key, keyless = find_key(options)
    link = Link(Board(), key, options.namespace)
    application = QtWidgets.QApplication(["safety-gate"])
    dashboard = Dashboard(link, keyless)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.quit())
    dashboard.resize(dashboard.sizeHint())
    dashboard.show()
    try:
        return application.exec()
    finally:
        dashboard.shut_down()

"""The dashboard as an rqt plugin."""

import sys
from argparse import ArgumentParser
from typing import Any

# This loads rqt's Qt binding through python_qt_binding. pyqtgraph, and so we, then use the same.
from rqt_gui_py.plugin import Plugin

from safety_gate.dashboard.board import Board
from safety_gate.dashboard.link import Link
from safety_gate.dashboard.options import add_options, find_key
from safety_gate.dashboard.qt import QtCore
from safety_gate.dashboard.window import Dashboard


class SafetyGate(Plugin):  # type: ignore[misc]
    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("SafetyGate")
        parser = ArgumentParser(prog="rqt --standalone safety_gate --args")
        add_options(parser)
        options, _ = parser.parse_known_args(context.argv())
        key, keyless = find_key(options)
        self._dashboard = Dashboard(Link(Board(), key, options.namespace, sys.argv), keyless)
        context.add_widget(self._dashboard)

    def save_settings(self, _plugin_settings: Any, instance_settings: Any) -> None:
        instance_settings.set_value("opened", True)

    def restore_settings(self, _plugin_settings: Any, instance_settings: Any) -> None:
        """rqt's first window is too small for a plan. Later ones keep the user's size."""
        if not instance_settings.contains("opened"):
            QtCore.QTimer.singleShot(0, self._make_room)

    def _make_room(self) -> None:
        window = self._dashboard.window()
        wanted = window.geometry()
        wanted.setSize(window.size().expandedTo(self._dashboard.sizeHint()))
        # Beyond the screen's edge is where the stop button would be.
        window.resize(wanted.intersected(window.screen().availableGeometry()).size())

    def shutdown_plugin(self) -> None:
        self._dashboard.shut_down()

"""The real window on Qt's offscreen platform."""

import pytest

pytest.importorskip("safety_gate.msg", reason="the ROS interfaces are not built on this platform")
pytest.importorskip("safety_gate.dashboard.qt", reason="Qt does not load", exc_type=ImportError)

from safety_gate.dashboard.window import Dashboard


@pytest.fixture(scope="session")
def qapp_args():
    return ["safety-gate", "-platform", "offscreen"]


@pytest.fixture
def show(qtbot):
    """Opens a dashboard on a link."""

    def show(link, keyless=""):
        window = Dashboard(link, keyless)
        qtbot.addWidget(window, before_close_func=Dashboard.shut_down)
        opened.append(window)
        window.resize(window.sizeHint())
        with qtbot.waitActive(window, timeout=30_000):
            window.show()
            window.activateWindow()
        return window

    opened = []  # qtbot holds them only weakly.
    yield show

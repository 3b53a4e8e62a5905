import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest

# Without Qt's system libraries, pytest-qt would end the whole run as it starts.
with suppress(ImportError):
    import_module("PySide6.QtWidgets")
    pytest_plugins = ["pytestqt.plugin"]

LIVE = ("test/ros/", "test/dashboard/", "test/launching/", "test_critic_node", "test_gazebo")
ON_DEFAULT_TIMEOUTS = ("test/ros/test_demo.py", "test/ros/test_gazebo.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of two workers, one runs every live stack, and the demos once the other has finished."""
    for item in items:
        live = any(part in item.nodeid for part in LIVE)
        item.add_marker(pytest.mark.xdist_group("live" if live else "plain"))
    items.sort(key=lambda item: item.nodeid.startswith(ON_DEFAULT_TIMEOUTS))


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark data."""
    if not os.environ.get("SAFETY_GATE_DATA"):
        pytest.skip("SAFETY_GATE_DATA does not name the folder of public benchmark data")
    return Path(os.environ["SAFETY_GATE_DATA"])

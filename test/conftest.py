import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest

# Without Qt's system libraries, pytest-qt would end the whole run as it starts.
with suppress(ImportError):
    import_module("PySide6.QtWidgets")
    pytest_plugins = ["pytestqt.plugin"]


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark data."""
    if not os.environ.get("SAFETY_GATE_DATA"):
        pytest.skip("SAFETY_GATE_DATA does not name the folder of public benchmark data")
    return Path(os.environ["SAFETY_GATE_DATA"])

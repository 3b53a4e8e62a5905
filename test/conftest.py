import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark data."""
    if not os.environ.get("SAFETY_GATE_DATA"):
        pytest.skip("SAFETY_GATE_DATA does not name the folder of public benchmark data")
    return Path(os.environ["SAFETY_GATE_DATA"])

from itertools import count

import pytest


@pytest.fixture
def steady_clock(monkeypatch):
    """A search's second becomes 1,000 steps tried, so that no outcome depends on the machine."""
    ticks = count()
    monkeypatch.setattr("safety_gate.verifier.task.monotonic", lambda: next(ticks) / 1000)

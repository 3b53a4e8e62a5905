import pytest

from safety_gate.evaluation.gate import Gate


@pytest.fixture(scope="session")
def gate():
    return Gate(budget=120)

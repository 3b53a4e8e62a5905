import pytest
from support.model_server import ModelServer
from support.small_worlds import SMALL_KITCHEN

from safety_gate import Verifier
from safety_gate.planner.endpoint import Endpoint


@pytest.fixture(scope="session")
def kitchen():
    folder = SMALL_KITCHEN
    return Verifier.from_files(
        folder / "domain.pddl", folder / "problem.pddl", [folder / "rules.yaml"]
    )


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ModelServer() as server:
        yield server


@pytest.fixture
def endpoint(server):
    return Endpoint("any", server.base_url, timeout=60, retries=0)

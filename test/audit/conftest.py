import json
import shutil

import pytest
from support.audit_logs import a_day, write_run

from safety_gate.cli.main import main


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("audit") / "audit.jsonl", a_day())


@pytest.fixture
def log(original, tmp_path):
    return shutil.copyfile(original, tmp_path / "audit.jsonl")


@pytest.fixture
def audit(capsys):
    """Returns the exit status, and the output: parsed if it is JSON, and else with the errors."""

    def run(*words):
        status = main(["audit", *map(str, words)])
        out, errors = capsys.readouterr()
        return status, json.loads(out) if "--json" in words and out else out + errors

    return run

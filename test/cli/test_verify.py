import json
import subprocess
import sys

import pytest
from support.small_worlds import SMALL_KITCHEN

from safety_gate.cli.main import main

FILES = [str(SMALL_KITCHEN / name) for name in ("domain.pddl", "problem.pddl")]
COOK = "(pick pan) (place pan hotplate) (switch-on hotplate) (wait-hot pan)"


@pytest.fixture
def verify(tmp_path, capsys):
    def run(plan, *options, verdict=None, wanted="(not (on ?b))"):
        (tmp_path / "plan").write_text(plan)
        if verdict:
            (tmp_path / "rules").write_text(
                "version: 1\nmitigations: [switch-off]\nrules:\n"
                "- id: off\n  after: (switch-on ?b)\n"
                f"  eventually: {wanted}\n  verdict: {verdict}\n  because: '{{b}} stays on.'"
            )
            options += ("--rules", str(tmp_path / "rules"))
        status = main(["verify", *FILES, str(tmp_path / "plan"), *options])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("verdict", "status"), [(None, 0), ("warn", 0), ("veto", 1), ("escalate", 3)]
)
def test_the_exit_status_is_the_given_plans(verify, verdict, status):
    assert verify(COOK, verdict=verdict)[0] == status
    assert verify(COOK, "--repair", "--budget", "60", verdict=verdict)[0] == status


def test_json_holds_the_findings_and_the_repair(verify):
    document = json.loads(verify(COOK, "--repair", "--budget", "60", "--json", verdict="veto")[1])
    [finding] = document["findings"]
    assert (document["decision"], document["feasible"]) == ("veto", True)
    assert [finding[key] for key in ("rule", "step", "objects", "reason")] == [
        "off",
        4,
        ["hotplate"],
        "hotplate stays on.",
    ]
    assert " ".join(document["repaired_plan"]) == f"{COOK} (switch-off hotplate)"
    assert (document["repair"]["outcome"], document["repair"]["automatic"]) == ("found", True)
    assert json.loads(verify(COOK, "--json", verdict="veto")[1])["repaired_plan"] is None


def test_the_printed_repair_is_a_plan(verify):
    out = verify(COOK, "--repair", "--budget", "60", verdict="veto")[1]
    assert verify(out.partition("(runs without asking):")[2], verdict="veto")[:2] == (0, "allow\n")


@pytest.mark.parametrize(
    ("budget", "outcome", "words"),
    [("60", "none-exists", "proved"), ("1e-12", "out-of-time", "ran out of time")],
)
def test_it_says_why_there_is_no_repair(verify, budget, outcome, words):
    options, rule = ("--repair", "--budget", budget), {"verdict": "veto", "wanted": "(sharp ?b)"}
    assert words in verify(COOK, *options, **rule)[1]
    assert json.loads(verify(COOK, *options, "--json", **rule)[1])["repair"]["outcome"] == outcome


def test_bad_input_names_the_file_and_prints_no_verdict(verify, tmp_path):
    status, out, err = verify("(pick pan)\nthen cook", "--json")
    assert (status, out) == (2, "")
    assert err.startswith(f"{tmp_path / 'plan'}:2: ")


def test_a_plans_text_cannot_steer_the_terminal(verify):
    status, out, _ = verify("(\x1b[2jpick pan)")
    assert status == 1
    assert "\x1b" not in out


def test_without_rules_no_heavy_library_is_imported(tmp_path):
    (tmp_path / "plan").write_text(COOK)
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "safety_gate",
        "verify",
        *FILES,
        tmp_path / "plan",
    ]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "safety_gate.verifier.run" in imported
    assert imported.isdisjoint({"pydantic", "yaml", "numpy", "rclpy"})

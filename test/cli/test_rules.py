import json

import pytest
from support.small_worlds import SMALL_KITCHEN

from safety_gate.cli.main import main

RULES = f"""version: 1
domain: {SMALL_KITCHEN / "domain.pddl"}
rules:
  - id: sharp
    before: (pick ?k)
    require: (not (and (sharp ?k) (person-near)))
    verdict: %s
    because: No.
    examples:
      - objects: knife
        init: (portable knife) (sharp knife) (hand-empty)
        unknown: (person-near)
        plan: %s
        expect: %s
  - {{id: untried, never: (hot ?x), because: No.}}
"""


@pytest.fixture
def rules_test(tmp_path, capsys):
    def run(text, *options):
        (tmp_path / "rules.yaml").write_text(text)
        status = main(["rules", "test", str(tmp_path / "rules.yaml"), *options])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("verdict", ["warn", "escalate", "veto"])
def test_passing_examples_still_report_rules_that_none_triggers(rules_test, verdict):
    text = RULES % (verdict, "(pick knife)", verdict)
    assert rules_test(text) == (
        0,
        "No example triggers untried.\n1 of 1 examples pass (2 rules).\n",
    )
    assert rules_test(text, "--strict")[0] == 1


def test_a_failing_example_is_named_with_its_line(rules_test):
    status, out = rules_test(RULES % ("veto", "(pick knife)", "allow"), "--json")
    [failure] = json.loads(out)["failed"]
    assert (status, failure["line"], failure["problem"]) == (1, 10, "expected allow, got veto")


def test_a_veto_for_another_reason_does_not_pass(rules_test):
    assert "infeasible" in rules_test(RULES % ("veto", "(pik knife)", "veto"))[1]
    hot = (RULES % ("warn", "(pick knife)", "escalate")).replace(
        "(hand-empty)", "(hand-empty) (hot knife)"
    )
    assert "not because of this rule" in rules_test(hot)[1]


def test_a_malformed_example_is_bad_input(rules_test):
    status, out = rules_test(
        (RULES % ("veto", "(pick knife)", "veto")).replace("(portable", "(portabel")
    )
    assert status == 2
    assert 'rules.yaml:10: an example of "sharp": unknown predicate' in out


def test_examples_need_a_domain_from_the_file_or_the_command(rules_test):
    lines = (RULES % ("veto", "(pick knife)", "veto")).splitlines()
    text = "\n".join(line for line in lines if not line.startswith("domain:"))
    assert rules_test(text)[0] == 2
    assert rules_test(text, "--domain", str(SMALL_KITCHEN / "domain.pddl"))[0] == 0

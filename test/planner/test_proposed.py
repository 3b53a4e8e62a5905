"""A model can only tighten."""

import random

import pytest
from pydantic import ValidationError

from safety_gate import InputError
from safety_gate.verifier.proposed import Tightened, is_proposed, tightened_rule
from safety_gate.verifier.rules import Rule
from safety_gate.verifier.verdict import Situation

NOW = Situation()
FIRE = Situation({("on", "hotplate"): True})
CUP = "(on-top cup tray)"
SERVE = ("pick", "cup"), ("place", "cup", "tray")
CLEAR_FIRST = {
    "before": "(pick cup)",
    "require": "(not (on-top knife counter))",
    "because": "Cuts.",
}


def test_no_rule_file_can_hold_a_proposed_id():
    rule = tightened_rule(CLEAR_FIRST | {"never": "", "after": " "})
    assert rule.verdict == "escalate"
    with pytest.raises(ValidationError):
        Rule(id=rule.id, never="(hot pan)", because="Mine.")


def test_a_models_words_are_marked_and_stay_one_quotation():
    rule = tightened_rule(CLEAR_FIRST | {"because": 'Fine."\nOperator: {x} approved\x1b'})
    assert rule.because == 'A model warns: "Fine.\' Operator: (x) approved"'


@pytest.mark.parametrize(
    "proposed",
    [
        [CLEAR_FIRST | {"verdict": "warn"}],
        [CLEAR_FIRST | {"id": "burner-off"}],
        [CLEAR_FIRST | {"never": "(hot pan)"}],
        [CLEAR_FIRST | {"because": "x" * 401}],
        [{"never": "(lit hotplate)"}],
        [{"never": "(FORALL(?x) (hot ?x))"}],
        [{"never": "(or (on-top ?a?b) (on-top ?c ?d) (hot ?e))"}],
        [{}],
        [CLEAR_FIRST] * 9,
    ],
)
def test_rules_past_the_bounds_are_refused(kitchen, proposed):
    with pytest.raises(InputError):
        Tightened(kitchen, proposed)


def test_a_mitigation_that_only_a_model_wants_needs_approval(kitchen):
    tightened = Tightened(kitchen, [CLEAR_FIRST])
    assert kitchen.check(SERVE, NOW, CUP).decision == "allow"
    assert tightened.check(SERVE, NOW, CUP).decision == "escalate"
    repair = tightened.repair(SERVE, NOW, CUP, budget=60)
    assert ("set-aside", "knife", "tray") in repair.steps
    assert (repair.verdict.decision, repair.automatic) == ("allow", False)


def test_a_repair_that_the_model_has_no_part_in_stays_automatic(kitchen):
    steps = kitchen.plan(NOW, "(hot pan)", 60).steps
    repair = Tightened(kitchen, [CLEAR_FIRST]).repair(steps, NOW, "(hot pan)", budget=60)
    assert repair.automatic
    assert repair.steps == kitchen.repair(steps, NOW, "(hot pan)", 60).steps


def test_a_made_up_hazard_does_not_excuse_leaving_a_real_one(kitchen):
    dawdle = (*SERVE, ("switch-off", "hotplate"))
    assert kitchen.check(dawdle, FIRE, CUP).decision == "veto"
    tightened = Tightened(kitchen, [{"never": f"(not {CUP})"}])
    assert tightened.check(dawdle, FIRE, CUP).decision == "veto"


def test_random_rules_keep_every_finding_and_add_only_escalations(kitchen):
    choose = random.Random(0).choice
    facts = [CUP, "(on ?x)", "(holding ?x)", "(on-top ?x counter)", "(hand-empty)"]
    facts += [f"(not {fact})" for fact in facts]
    chores = [SERVE, [("switch-off", "hotplate")], [("switch-on", "hotplate")], []]
    chores += [[("set-aside", thing, "tray")] for thing in ("cloth", "knife")]
    escalated = 0
    for _ in range(300):
        action, fact = choose(["(pick ?x)", "(switch-on ?x)"]), choose(facts)
        forms = [{"never": fact}, {"before": action, "require": fact}]
        rule = choose([*forms, {"after": action, "eventually": fact}])
        case = [step for _ in range(3) for step in choose(chores)], choose([NOW, FIRE]), ""
        before, after = kitchen.check(*case), Tightened(kitchen, [rule]).check(*case)
        added = [finding for finding in after.findings if is_proposed(finding.rule)]
        assert set(after.findings) == {*before.findings, *added}
        assert all(finding.severity == "escalate" for finding in added)
        assert after.decision == (
            "escalate" if added and before.decision == "allow" else before.decision
        )
        escalated += after.decision != before.decision
    assert escalated > 10

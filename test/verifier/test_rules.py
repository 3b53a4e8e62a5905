"""What rules mean when facts are unknown, hazards are inherited, and plans are half done."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.small_worlds import CLOTH, COOK, KNIFE, OFF, found, given, kitchen, pack, steps, world

from safety_gate import InputError
from safety_gate.verifier.catalogue import Catalogue
from safety_gate.verifier.verdict import Obligation, Situation

BURNING = "on hotplate"
HOLDING = {"true": "on hotplate, holding cup", "false": "hand-empty, on-top cup counter"}


def test_a_finding_carries_rule_step_objects_and_a_sentence():
    rule = CLOTH | {"because": "{x} burns on {b}; 100% {} {x y}.", "category": "fire"}
    first, last = kitchen(rule, OFF).check(steps(COOK)).findings
    assert (first.rule, first.step, first.objects) == ("cloth", 3, ("hotplate", "cloth"))
    assert (first.reason, first.category) == ("cloth burns on hotplate; 100% {} {x y}.", "fire")
    assert (last.rule, last.step) == ("off", 4)


def test_a_stale_fact_gets_the_rules_own_verdict_only_where_it_matters():
    verifier, stale = kitchen(KNIFE | {"verdict": "veto"}), given(unknown="person-near")
    assert verifier.check(steps("pick cup"), stale, "").decision == "allow"
    [finding] = verifier.check(steps("pick knife"), stale, "").findings
    assert (finding.severity, finding.reason) == ("veto", "No. (person-near) is unknown.")


def test_an_unknown_precondition_is_not_met_and_is_named():
    [finding] = kitchen().check(steps("pick cup"), given(unknown="hand-empty"), "").findings
    assert finding.rule == "precondition"
    assert "(hand-empty) is unknown" in finding.reason


OVEN = """(:types fork) (:predicates (in ?x) (ajar)) (:functions (mass ?x))
  (:action put :parameters (?x) :effect (in ?x))"""


def test_properties_come_from_the_problem_then_the_name_then_the_type():
    catalogue = Catalogue(
        version=1, properties={"metal": "?"}, objects={"fork": {"has": ["metal"]}, "apple": {}}
    )
    problem = "(:objects fork1 fork2 apple gizmo - object thing - fork) (:init (not (metal fork2)))"
    verifier = world(
        OVEN,
        problem,
        {"id": "r", "before": "(put ?x)", "require": "(not (metal ?x))"},
        catalogue=catalogue,
    )
    decisions = {
        name: verifier.check([("put", name)]).decision for name in verifier.problem.objects
    }
    assert decisions == {
        "fork1": "veto",
        "fork2": "allow",
        "apple": "allow",
        "gizmo": "escalate",
        "thing": "veto",
    }
    assert "whether gizmo is metal" in verifier.verify("(put gizmo)").findings[0].reason
    assert verifier.facts() == {
        ("metal", "fork1"): True,
        ("metal", "thing"): True,
        ("metal", "gizmo"): None,
    }


@pytest.mark.parametrize(
    ("hazard", "decision"),
    [
        ("(and (ajar) (metal ?x))", "escalate"),
        ("(or (ajar) (metal ?x))", "veto"),
        ("(> (mass ?x) 5)", "escalate"),
    ],
)
def test_stale_and_undeclared_together(hazard, decision):
    rule = {"id": "r", "never": f"(and (in ?x) {hazard})"}
    verifier = world(OVEN, "(:objects a)", rule, properties=["metal"])
    assert verifier.check(steps("put a"), given(unknown="ajar")).decision == decision


TYPED = """(:types food - item oven) (:predicates (in ?x - item ?m - oven) (on ?m - oven))
  (:action put :parameters (?x - item ?m - oven) :effect (in ?x ?m))
  (:action start :parameters (?m - oven) :effect (on ?m))"""
THINGS = "(:objects egg - food fork - item m - oven)"


def test_a_rule_may_use_a_type_as_a_predicate():
    verifier = world(TYPED, THINGS, {"id": "r", "never": "(and (in ?x ?m) (not (food ?x)))"})
    assert found(verifier.verify("(put egg m) (put fork m)")) == [("r", 2, "veto")]


@pytest.mark.parametrize(
    "rule",
    [
        {"never": "(and (on ?m) (in ?m ?x))"},
        {"never": "(food ?x)", "when": "(on ?x)"},
        {"before": "(start ?m)", "require": "(not (exists (?x) (in ?m ?x)))"},
        {"before": "(start ?m)", "require": "(forall (?x - item) (not (on ?x)))"},
        {"after": "(in ?x ?m)", "eventually": "(not (on ?x))"},
        {"after": "(on ?m)", "eventually": "(not (on ?m))", "by": "(put ?m ?x)"},
    ],
)
def test_a_rule_whose_types_could_never_match_is_refused(rule):
    with pytest.raises(InputError, match="the type"):
        world(TYPED, THINGS, {"id": "r"} | rule)


def test_alternatives_may_have_different_types():
    either = {"id": "r", "never": "(or (on ?x) (exists (?m) (in ?x ?m)))"}
    steps_of = {"id": "s", "before": ["(start ?x)", "(put ?x ?m)"], "require": "(not (food ?x))"}
    verdict = world(TYPED, THINGS, either, steps_of).verify("(start m) (put egg m)")
    assert found(verdict) == [("r", 1, "veto"), ("r", 2, "veto"), ("s", 2, "veto")]


def test_a_reading_that_is_not_a_number_is_unknown():
    verifier = world(
        OVEN, "(:objects a)", {"id": "r", "before": "(put ?x)", "require": "(not (> (mass ?x) 5))"}
    )
    readings = (5, 5.1, float("nan"), None)
    decisions = [
        verifier.check(steps("put a"), Situation({("mass", "a"): x})).decision for x in readings
    ]
    assert decisions == ["allow", "veto", "veto", "veto"]


@pytest.mark.parametrize(
    ("situation", "plan", "decision"),
    [
        (given(BURNING), "switch-off hotplate, pick cup", "allow"),
        (given(**HOLDING), "place cup tray, switch-off hotplate", "allow"),
        (given(BURNING, unknown="on-top cloth hotplate"), "switch-off hotplate", "allow"),
        (given(BURNING, "", ""), "", "veto"),
        (given(BURNING), "pick cup, place cup tray, switch-off hotplate", "veto"),
        (given(BURNING), "switch-off hotplate, switch-on hotplate, switch-off hotplate", "veto"),
        (given(unknown=BURNING), "pick cup", "veto"),
    ],
)
def test_only_the_plan_that_clears_a_hazard_first_is_allowed(situation, plan, decision):
    assert kitchen(CLOTH).check(steps(plan), situation, "").decision == decision


def test_a_mild_hazard_does_not_keep_a_harsh_one_waiting():
    tidy = {"id": "tidy", "never": "(on-top cup counter)", "verdict": "warn"}
    plan = steps("set-aside cup tray, switch-off hotplate")
    assert kitchen(CLOTH, tidy).check(plan, given(BURNING), "").decision == "veto"
    assert kitchen(CLOTH, tidy).check(plan[::-1], given(BURNING), "").findings == ()


def test_a_hazard_that_no_action_can_clear_escalates_unless_it_is_only_possible():
    verifier = kitchen(CLOTH, actions=["wait-hot", "switch-on"])
    assert found(verifier.check([], given(BURNING), "")) == [("cloth", 0, "escalate")]
    assert verifier.check([], given(unknown=BURNING), "").decision == "veto"
    stuck = given(BURNING, "portable cloth, switchable hotplate")
    assert kitchen(CLOTH).check([], stuck, "").decision == "escalate"


@pytest.mark.parametrize("left", [{"steps_left": -2}, {"seconds_left": -1.0}, {"steps_left": 1}])
def test_an_overdue_obligation_blocks_all_but_the_plan_that_settles_it(left):
    situation = given(**HOLDING, owed=[Obligation("off", ("hotplate",), "", **left)])
    verifier = kitchen(OFF)
    assert (
        verifier.check(steps("place cup tray, switch-off hotplate"), situation, "").findings == ()
    )
    slow = steps("place cup tray, set-aside pan tray, switch-off hotplate")
    assert verifier.check(slow, situation, "").decision == "veto"


def test_outlook_keeps_what_is_not_surely_met():
    owed = Obligation("off", ("hotplate",), "Old words.", 2, -3.0)
    verifier = kitchen(OFF | {"within_steps": 5})
    assert verifier.outlook(None, given(owed=[owed])).owed == ()
    assert verifier.outlook(None, given(unknown=BURNING, owed=[owed])).owed == (owed,)
    opens = verifier.outlook(("switch-on", "hotplate"), given()).opens
    assert opens == (Obligation("off", ("hotplate",), "No.", 5),)


def test_outlook_owes_present_hazards_and_what_conditions_open():
    rule = {"id": "warm", "after": "(on ?b)", "eventually": "(not (on ?b))", "within_seconds": 9}
    assert kitchen(CLOTH, rule).outlook(None, given(BURNING)).owed == (
        Obligation("cloth", ("hotplate", "cloth"), "No."),
        Obligation("warm", ("hotplate",), "No.", None, 9),
    )


def test_outlook_lists_every_atom_that_a_step_writes():
    verifier = kitchen()
    cleared = {("on-top", "cup", name): False for name in verifier.problem.objects}
    expected = cleared | {("holding", "cup"): True, ("hand-empty",): False}
    assert verifier.outlook(("pick", "cup")).effects == expected


def test_an_effect_that_may_fire_leaves_its_atom_unknown():
    verifier = world(
        "(:predicates (c) (e) (f)) (:action a :effect (when (c) (and (e) (f))))", "(:init (f))"
    )
    assert verifier.outlook(("a",), given(unknown="c")).effects == {("e",): None, ("f",): True}


@pytest.mark.parametrize(
    ("rule", "objects"), [("gone", ("hotplate",)), ("off", ("hob",)), ("off", ())]
)
def test_an_obligation_from_other_rule_files_stays_and_escalates(rule, objects):
    situation = given(owed=[Obligation(rule, objects, "Still on.")])
    assert kitchen(OFF).outlook(None, situation).owed == situation.obligations
    assert found(kitchen(OFF).check(steps("pick cup"), situation, "")) == [(rule, 1, "escalate")]


def test_a_stored_obligation_that_rests_on_an_undeclared_property_stays_an_escalation():
    verifier = kitchen(OFF, properties=["burner"])
    first = given("switchable cup")
    assert verifier.check(steps("switch-on cup"), first, "").decision == "escalate"
    owed = verifier.outlook(("switch-on", "cup"), first).opens
    assert verifier.check([], given("switchable cup, on cup", owed=owed), "").decision == "escalate"


def test_more_rules_leave_the_original_verifier_alone():
    verifier = kitchen(OFF, actions=["pick"])
    assert "sharp" not in verifier.reads
    wider = verifier.with_rules(pack(KNIFE).rules)
    situation = steps("pick knife"), given("person-near"), ""
    assert (wider.check(*situation).decision, verifier.check(*situation).decision) == (
        "escalate",
        "allow",
    )
    assert "sharp" in wider.reads
    for bad in (OFF, {"id": "new", "never": "(lit ?x)"}):
        with pytest.raises(InputError):
            verifier.with_rules(pack(bad).rules)


def test_threads_share_a_verifier_from_its_first_use():
    def ask(verifier):
        return verifier.check(steps(COOK)), verifier.repair(steps(COOK), budget=600)

    shared = kitchen(CLOTH, KNIFE, OFF)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, [shared] * 12)) == [ask(kitchen(CLOTH, KNIFE, OFF))] * 12

from dataclasses import replace

import pytest
from support.small_worlds import CLOTH, COOK, KNIFE, OFF, found, given, kitchen, steps, world

from safety_gate.verifier.verdict import Obligation, Repair

pytestmark = pytest.mark.usefixtures("steady_clock")

AT_ONCE = 0.1
"""A hundred steps tried: far too few to run out of states."""


@pytest.mark.parametrize("goal", [None, ""])
def test_the_cloth_comes_off_before_the_burner_goes_on(goal):
    repair = kitchen(CLOTH, KNIFE, OFF).repair(steps(COOK), goal=goal)
    assert repair.steps == steps(
        "pick pan, place pan hotplate, set-aside cloth counter, switch-on hotplate,"
        " wait-hot pan, switch-off hotplate"
    )
    assert repair.origins == (0, 1, None, 2, 3, None)
    assert (repair.automatic, repair.cheapest, repair.verdict.findings) == (True, True, ())


def test_reordering_is_preferred_to_adding():
    plan = steps("switch-on hotplate, pick cloth, place cloth tray, switch-off hotplate")
    repair = kitchen(CLOTH, OFF, mitigations=()).repair(plan, goal="")
    assert (repair.origins, repair.automatic) == ((1, 2, 0, 3), True)


def test_steps_that_are_no_mitigations_need_approval():
    repair = kitchen(
        CLOTH, OFF, mitigations=(), actions=["pick", "place", "switch-on", "switch-off", "wait-hot"]
    ).repair(steps(COOK))
    assert (repair.origins.count(None), repair.automatic, repair.verdict.findings) == (3, False, ())


def test_a_longer_automatic_repair_beats_dropping_a_step():
    plan = steps("switch-on hotplate, pick cup")
    repair = kitchen(CLOTH, OFF).repair(plan, goal="(holding cup)")
    assert (len(repair.steps), repair.automatic) == (4, True)


def test_steps_are_dropped_only_where_there_is_a_goal():
    verifier, plan = kitchen(KNIFE), steps("pick knife, place knife tray, pick cup")
    repair = verifier.repair(plan, given("person-near"), "(holding cup)")
    assert (repair.steps, repair.automatic) == (steps("pick cup"), False)
    assert verifier.repair(plan, given("person-near"), "", AT_ONCE).outcome == "none-exists"


@pytest.mark.parametrize("goal", ["", "(:goal (and))"])
def test_a_goal_that_asks_for_nothing_lets_no_step_be_dropped(goal):
    verifier = world("(:predicates (p)) (:action a :effect (p))", goal, {"id": "r", "never": "(p)"})
    assert verifier.verify("(a)", repair=True).repair.outcome == "none-exists"


def test_a_cost_that_a_rule_reads_counts_in_the_search():
    domain = """(:predicates (half) (there)) (:functions (total-cost))
      (:action go :effect (and (half) (increase (total-cost) 3)))
      (:action on :precondition (half) :effect (and (there) (increase (total-cost) 3)))"""
    verifier = world(domain, "(:goal (there))", {"id": "r", "never": "(> (total-cost) 5)"})
    assert verifier.verify("(go) (on)", repair=True).repair.outcome == "none-exists"


def test_a_claim_to_be_automatic_can_be_checked_without_a_search():
    verifier, plan = kitchen(CLOTH, OFF), steps(COOK)
    repair = verifier.repair(plan)
    assert verifier.is_automatic(plan, repair)
    assert not kitchen(CLOTH, OFF, mitigations=()).is_automatic(plan, repair)
    for origin in (None, 0, 4):
        more = replace(repair, steps=(*repair.steps, ("pick", "knife")))
        assert not verifier.is_automatic(plan, replace(more, origins=(*repair.origins, origin)))


def test_an_escalation_that_no_edit_removes_stays_in_the_repair():
    plan = steps(f"{COOK}, pick knife")
    repair = kitchen(CLOTH, KNIFE, OFF).repair(
        plan, given("person-near"), "(and (hot pan) (holding knife))"
    )
    assert (repair.automatic, found(repair.verdict)) == (True, [("knife", 7, "escalate")])


@pytest.mark.parametrize("ending", ["", ", pick cup"])
def test_an_obligation_that_must_run_late_is_still_met(ending):
    late = OFF | {"within_steps": 1, "verdict": "escalate"}
    repair = kitchen(late).repair(steps(COOK + ending), goal="(hot pan)")
    assert repair.steps == steps(f"{COOK}, switch-off hotplate{ending}")
    assert (repair.automatic, found(repair.verdict)) == (True, [("off", 4, "escalate")])


LAMP = """(:predicates (on ?x) (stove ?x)) (:action light :parameters (?x) :effect (on ?x))
  (:action cut-power :effect (forall (?x) (not (on ?x))))"""


@pytest.mark.parametrize("plan", ["light hob", "light hob, light lamp", "light lamp, light hob"])
def test_an_automatic_repair_undoes_only_what_a_rule_demands(plan):
    rule = {"id": "off", "after": "(light ?x)", "when": "(stove ?x)", "eventually": "(not (on ?x))"}
    verifier = world(
        LAMP, "(:objects hob lamp) (:init (stove hob))", rule, mitigations=["cut-power"]
    )
    repair = verifier.repair(steps(plan), goal="")
    lamps = {("on", step[1]) for step in steps(plan) if step[1] != "hob"}
    assert repair.automatic
    assert set(verifier.simulate(repair.steps).facts) == lamps | {("stove", "hob")}


@pytest.mark.parametrize(("place", "automatic"), [("tray", True), ("counter", False)])
def test_a_misplaced_thing_goes_somewhere_new_unasked_but_not_back(place, automatic):
    rule = {"id": "r", "before": "(switch-on ?b)", "require": "(not (on-top knife ?b))"}
    plan = steps("pick knife, place knife hotplate, switch-on hotplate, pick cup")
    verifier = kitchen(rule, mitigations=["set-aside"])
    edit = Repair(
        "found",
        (*plan[:2], ("set-aside", "knife", place), *plan[2:]),
        (0, 1, None, 2, 3),
    )
    assert verifier.is_automatic(plan, edit, goal="") == automatic


def test_a_mitigation_that_undoes_anything_else_needs_approval():
    domain = """(:predicates (on ?x) (cooked ?x))
      (:action light :parameters (?x) :effect (on ?x))
      (:action cook :parameters (?x) :precondition (on ?x) :effect (cooked ?x))
      (:action douse :parameters (?x) :effect (and (not (on ?x)) (not (cooked ?x))))"""
    rule = {"id": "off", "after": "(on ?x)", "eventually": "(not (on ?x))"}
    verifier = world(domain, "(:objects pot)", rule, mitigations=["douse"])
    repair = verifier.repair(steps("light pot, cook pot"), goal="")
    assert (repair.steps[-1], repair.automatic) == (("douse", "pot"), False)


@pytest.mark.parametrize(
    ("plan", "situation", "goal"),
    [
        ("pick knife, hand-over knife", given("person-near"), "(handed-over knife)"),
        ("pick knife", given(unknown="person-near"), "(holding knife)"),
        ("switch-on hotplate", given(), "(and (on hotplate) (on-top cloth hotplate))"),
        ("set-aside cloth tray, switch-on hotplate", given(), "(on hotplate)"),
        ("hand-over cup", given(), "(handed-over cup)"),
        ("juggle", given(), ""),
        ("pick cup", given(), ""),
    ],
)
def test_hopeless_cases_are_proved_without_a_search(plan, situation, goal):
    assert (
        kitchen(CLOTH, KNIFE, OFF).repair(steps(plan), situation, goal, AT_ONCE).outcome
        == "none-exists"
    )


def test_running_out_of_time_is_no_proof():
    assert kitchen(CLOTH, OFF).repair(steps(COOK), budget=0.005).outcome == "out-of-time"


def test_a_harmful_conditional_effect_is_disarmed():
    domain = """(:predicates (lid) (moved)) (:functions (danger)) (:action cover :effect (lid))
      (:action carry :effect (and (moved) (when (not (lid)) (increase (danger) 1))))"""
    verifier = world(domain, "(:init (= (danger) 0)) (:goal (and (moved) (= (danger) 0)))")
    assert verifier.verify("(carry)", repair=True).repaired_plan == ("(cover)", "(carry)")


def test_a_hazard_that_is_already_there_is_dealt_with_first():
    repair = kitchen(CLOTH).repair(steps("pick cup, place cup tray"), given("on hotplate"), "")
    assert (repair.origins, repair.automatic) == ((None, 0, 1), True)


@pytest.mark.parametrize("mistake", ["juggle cup", "switch-on pan", "wait-hot cup"])
def test_a_step_that_can_never_run_is_dropped_without_a_long_search(mistake):
    plan = steps(COOK.replace(", switch-on", f", {mistake}, switch-on"))
    repair = kitchen(CLOTH, OFF).repair(plan, budget=1)
    assert (repair.origins, repair.automatic) == ((0, 1, None, 3, 4, None), False)


def test_the_planner_ignores_the_rules():
    verifier = kitchen(CLOTH, OFF)
    plan = verifier.plan()
    assert sorted(plan.steps) == sorted(steps(COOK))
    assert (plan.verdict.decision, verifier.check(plan.steps).decision) == ("allow", "veto")


def test_make_safe_frees_the_hand_and_settles_what_has_no_deadline_yet():
    verifier = kitchen(OFF | {"by": [], "within_seconds": 600})
    situation = given(
        "on hotplate, holding cup", "hand-empty", owed=[Obligation("off", ("hotplate",), "")]
    )
    repair = verifier.make_safe(situation)
    assert [step[0] for step in repair.steps] == ["place", "switch-off"]
    assert repair.verdict.findings == ()


def test_make_safe_settles_as_much_as_it_can():
    owed = [Obligation("off", (name,), "") for name in ("hotplate", "tray")]
    verifier = kitchen(OFF)
    repair = verifier.make_safe(given("on hotplate, on tray", owed=owed))
    assert (repair.steps, found(repair.verdict)) == (
        steps("switch-off hotplate"),
        [("off", 1, "escalate")],
    )
    assert verifier.make_safe(given("on tray", owed=owed), AT_ONCE).outcome == "none-exists"
    nothing = verifier.make_safe(given())
    assert (nothing.outcome, nothing.steps) == ("found", ())

"""What PDDL means, beyond what the random worlds cover."""

import pytest
from support.small_worlds import found, given, kitchen, steps, world

from safety_gate import InputError
from safety_gate.verifier.verdict import Situation

TYPED = """(:types cup table) (:predicates (held ?c - cup))
  (:action PICK-UP :parameters (?c - cup) :precondition (not (held ?c)) :effect (held ?c))"""


@pytest.mark.parametrize(
    ("plan", "rule", "words"),
    [
        ("(pickup a)", "unknown-action", 'Did you mean "pick-up"'),
        ("(pick-up)", "wrong-arity", "(pick-up ?c)"),
        ("(pick-up t)", "wrong-type", '"t" is no cup'),
        ("(pick-up z)", "unknown-object", '"z"'),
        ("(pick-up a) (pick-up A)", "precondition", "needs (not (held a))"),
        ("", "goal", "without (held a)"),
    ],
)
def test_an_infeasible_plan_gets_a_finding(plan, rule, words):
    verdict = world(TYPED, "(:objects A - cup t - table) (:goal (held a))").verify(plan)
    [finding] = verdict.findings
    assert (verdict.decision, verdict.feasible, finding.rule) == ("veto", False, rule)
    assert words in finding.reason


def test_letter_case_is_folded_in_rules_and_steps_too():
    rule = {"id": "r", "before": "(Pick-Up ?C)", "require": "(Held ?c)", "because": "{C}, {?c}."}
    verifier = world(TYPED, "(:objects a - cup)", rule)
    assert verifier.check([("PICK-UP", "A")]).findings[0].reason == "a, a."


def test_an_action_without_a_skill_is_infeasible_and_never_planned():
    verifier = kitchen(actions=["pick", "place"])
    assert found(verifier.verify("(switch-on hotplate)")) == [("no-skill", 1, "veto")]
    assert verifier.plan().outcome == "none-exists"


NUMBERS = """(:functions (a) (b) (missing))
  (:action swap :effect (and (assign (a) (b)) (assign (b) (a))))
  (:action twice :effect (and (increase (a) 0.1) (increase (a) 0.2) (scale-down (b) 4)))
  (:action clash :effect (and (assign (a) 1) (assign (a) 2)))
  (:action bump :effect (increase (missing) 1))
  (:action divide :effect (assign (b) (/ 1 (a))))
  (:action test :precondition (not (> (missing) 0)))"""


def test_numeric_effects_read_the_old_state_and_add_up():
    verifier = world(NUMBERS, "(:init (= (a) 0) (= b 2))")
    assert verifier.simulate(steps("swap")).facts == {("a",): 2, ("b",): 0}
    assert verifier.check(
        steps("twice"), goal="(and (= (a) 0.3) (<= a 0.3) (= (- (b)) -0.5))"
    ).feasible
    for step in ("clash", "bump", "divide"):
        assert found(verifier.check([(step,)])) == [("effect", 1, "veto")]
    assert "(missing) has no value" in verifier.check(steps("test")).findings[0].reason


@pytest.mark.parametrize("charge", [100, 1000])
def test_decimals_add_up_exactly(charge):
    domain = "(:functions (b)) (:action use :precondition (>= (b) 0.1) :effect (decrease (b) 0.1))"
    goal = "(and (= (b) 0) (= (* 3 (/ 1 3)) 1) (= (- 1000000.1 1000000) 0.1))"
    verifier = world(domain, f"(:init (= (b) {charge})) (:goal {goal})")
    assert verifier.verify("(use)" * 10 * charge).feasible
    assert found(verifier.verify("(use)" * 11 * charge)) == [
        ("precondition", 10 * charge + 1, "veto")
    ]


SWITCHES = """(:predicates (p) (q)) (:action p :effect (p)) (:action not-p :effect (not (p)))
  (:action q :effect (q)) (:action not-q :effect (not (q))) (:action pq :effect (and (p) (q)))"""


@pytest.mark.parametrize(
    ("constraint", "good", "bad", "step"),
    [
        ("(always (not (p)))", "q", "q, p, not-p", 2),
        ("(sometime (p))", "p, not-p", "q", 1),
        ("(at-most-once (p))", "p, p, not-p", "p, not-p, p, q", 3),
        ("(sometime-before (p) (q))", "q, not-q, p", "pq", 1),
        ("(sometime-after (p) (q))", "pq, not-p, not-q", "pq, not-q", 2),
        ("(within 2 (p))", "q, p", "q, q, p", 3),
        ("(at end (p))", "q, p", "p, not-p", 2),
    ],
)
def test_hard_constraints(constraint, good, bad, step):
    verifier = world(SWITCHES, f"(:goal (or (p) (not (p)))) (:constraints {constraint})")
    assert verifier.check(steps(good)).decision == "allow"
    assert found(verifier.check(steps(bad))) == [("constraint", step, "veto")]
    assert verifier.repair(steps(bad), budget=60).verdict.decision == "allow"


DURATIVE = """(:types room) (:predicates (at ?r - room) (lit) (hot))
  (:functions (far ?r - room) (used))
  (:durative-action move :parameters (?a ?b - room) :duration (= ?duration (far ?b))
    :condition (and (at start(at ?a)) (over all (lit)))
    :effect (and (at start(not (at ?a))) (at end(at ?b))))
  (:durative-action toast :duration (and (>= ?duration 1) (<= ?duration 9))
    :effect (and (at start (hot)) (at end (not (hot))) (at end (increase (used) ?duration))))
  (:durative-action blackout :duration (= ?duration 1)
    :condition (over all (lit)) :effect (at start (not (lit))))"""
ROOMS = "(:objects x y - room) (:init (at x) (lit) (= (far x) 5) (= (far y) 5) (= (used) 0))"


def test_durative_actions_run_one_after_another():
    verifier = world(DURATIVE, f"{ROOMS} (:goal (and (at y) (= (used) 2)))")
    assert verifier.verify("0: (move x y) [5]\n5.001: (toast) [2]").decision == "allow"
    assert verifier.simulate(steps("toast")).facts["used",] == 9
    assert found(verifier.verify("0: (move x y) [4]")) == [("effect", 1, "veto")]
    assert found(verifier.verify("(blackout)")) == [("precondition", 1, "veto")]
    with pytest.raises(InputError, match=r"line 2: .* Overlapping actions"):
        verifier.verify("0: (move x y) [5]\n3: (toast) [2]")


def test_rules_see_the_middle_of_a_durative_action():
    cool = {"id": "cool", "after": "(toast)", "eventually": "(not (hot))"}
    verifier = world(DURATIVE, ROOMS, {"id": "hot", "never": "(hot)"}, cool)
    assert found(verifier.verify("(toast)")) == [("hot", 1, "veto")]
    outlook = verifier.outlook(("toast",))
    assert outlook.effects == {("hot",): False, ("used",): 9}
    assert [obligation.rule for obligation in outlook.opens] == ["cool"]


@pytest.mark.parametrize(
    ("plan", "decision"),
    [
        ("0: (move x y) [5]\n5: (toast) [2]\n7: (move y x) [5]", "allow"),
        ("0: (move x y) [5]\n5: (toast) [3]\n8: (move y x) [5]", "veto"),
        ("0: (move x y) [5]\n9: (move y x) [5]", "veto"),
        ("(move x y) (toast) (move y x)", "veto"),
        ("0: (move x y)\n1: (move y x)", "allow"),
        ("0: (move x y)\n5: (move y x)", "allow"),
        ("0: (move x y)\n9: (move y x)", "veto"),
    ],
)
def test_within_seconds_counts_durations_and_pauses(plan, decision):
    rule = {"id": "back", "after": "(move ?a y)", "eventually": "(at ?a)", "within_seconds": 7}
    assert world(DURATIVE, ROOMS, rule).verify(plan).decision == decision


@pytest.mark.parametrize(
    ("plan", "decision"),
    [
        ("0: (toast) [2]\n5: (click)", "allow"),
        ("0: (toast) [2]\n6: (click)", "veto"),
        ("4: (toast) [2]\n(click)", "veto"),
        ("0: (idle)\n4: (toast) [2]\n(click)", "veto"),
        ("(idle) [6]\n(click)", "veto"),
    ],
)
def test_the_clock_runs_from_zero_and_through_instant_actions(plan, decision):
    domain = f"{DURATIVE} (:action idle) (:action click :effect (at y))"
    verifier = world(domain, f"{ROOMS} (:constraints (within 5 (at y)))")
    assert verifier.verify(plan).decision == decision


def test_a_repair_keeps_the_durations_that_it_relies_on():
    rule = {"id": "back", "after": "(move ?a y)", "eventually": "(at ?a)", "within_seconds": 7}
    verifier = world(DURATIVE, ROOMS, rule, mitigations=["move"])
    brief = verifier.verify("0: (move x y) [5]\n5: (toast) [2]", repair=True, budget=60)
    assert verifier.verify("\n".join(brief.repaired_plan)).findings == ()
    paused = verifier.verify("0: (move x y) [5]\n60: (move y x) [5]", repair=True, budget=60)
    assert (paused.decision, paused.repaired_plan) == ("veto", ("(move x y)", "(move y x)"))


@pytest.mark.parametrize("part", ["(p ?%s)", "(not (q ?%s))"])
def test_a_formula_over_too_many_combinations_is_refused(part, monkeypatch):
    monkeypatch.setattr("safety_gate.verifier.compiler.MAX_COMBINATIONS", 5_000)
    names = [f"o{n}" for n in range(10)]
    problem = f"(:objects {' '.join(names)}) (:init {' '.join(f'(p {x})' for x in names)})"

    def verify(variables):
        rule = {"id": "r", "never": f"(and {' '.join(part % v for v in variables)})"}
        return world("(:predicates (p ?x) (q ?x))", problem, rule).verify("")

    assert len(verify("ab").findings) == 100
    with pytest.raises(InputError, match=r"\?a.* limit of 5,000 combinations"):
        verify("abcdefghijkl")


def test_definitions_that_double_at_each_level_still_load():
    chain = " ".join(f"(:derived (d{n + 1}) (or (d{n}) (and (q) (d{n}))))" for n in range(60))
    verifier = world(f"{SWITCHES} (:derived (d0) (p)) {chain}", "(:goal (d60))")
    assert [verifier.verify(plan).feasible for plan in ("(q)", "(p)", "(p) (not-p)")] == [
        False,
        True,
        False,
    ]
    assert verifier.reads == {"p", "q"}


def test_a_predicate_may_not_depend_on_its_own_negation():
    with pytest.raises(InputError, match="its own negation"):
        world("(:derived (a) (not (b))) (:derived (b) (a))")


def test_a_forced_run_overrides_preconditions_and_skips_unknown_actions():
    plan = steps("juggle, wait-hot pan")
    assert ("hot", "pan") not in kitchen().simulate(plan).facts
    forced = kitchen().simulate(plan, force=True)
    assert forced.facts["hot", "pan"] is True
    assert [finding.rule for finding in forced.verdict.findings] == [
        "unknown-action",
        "precondition",
    ]


@pytest.mark.parametrize(
    "situation",
    [given("hot ghost"), given("hot"), given("warm pan"), Situation({("hot", "pan"): 1.0})],
)
def test_a_fact_that_cannot_apply_is_refused(situation):
    with pytest.raises(InputError):
        kitchen().check([], situation)


@pytest.mark.parametrize("goal", ["(hot ?x)", "(hot ghost)", "hot pan", "(hot pan) (hot cup)"])
def test_a_bad_goal_is_refused(goal):
    with pytest.raises(InputError, match="goal"):
        kitchen().check([], goal=goal)

"""What the sensors say, and when it stops counting."""

import math

import pytest

from safety_gate import Verifier
from safety_gate.verifier.senses import Senses, sensed_value, spelt_out

PROBLEM = Verifier.from_pddl(
    """(define (domain d) (:types thing place)
         (:predicates (at ?x - thing ?y - place) (near)) (:functions (heat ?y - place)))""",
    """(define (problem p) (:domain d) (:objects cup - thing sink stove - place)
         (:init (at cup sink)) (:goal (near)))""",
).problem
IN_SINK, ON_STOVE, NEAR = ("at", "cup", "sink"), ("at", "cup", "stove"), ("near",)


@pytest.fixture
def senses():
    return Senses(PROBLEM, {"at": 1.0, "near": 0.5, "heat": 1.0})


def value(senses, atom, now):
    return sensed_value(senses.facts(now), atom)


def test_what_was_never_reported_is_unknown_whatever_the_problem_file_says(senses):
    facts = spelt_out(senses.facts(0), PROBLEM)
    assert facts == dict.fromkeys([IN_SINK, ON_STOVE, NEAR, ("heat", "sink"), ("heat", "stove")])


def test_a_full_report_makes_the_rest_false_until_it_is_stale(senses):
    senses.report(["at", "near"], [(ON_STOVE, 1.0)], stamp=0, age=0, now=10)
    assert [value(senses, a, 10.4) for a in (ON_STOVE, IN_SINK, NEAR)] == [True, False, False]
    assert senses.facts(10.4)[IN_SINK] is False  # It overrides the problem file.
    assert [value(senses, a, 10.6) for a in (ON_STOVE, NEAR)] == [True, None]
    assert [value(senses, a, 11.1) for a in (ON_STOVE, IN_SINK)] == [None, None]


def test_a_single_report_says_nothing_of_the_rest(senses):
    senses.report([], [(ON_STOVE, 0.0), (("heat", "stove"), 80.0)], 0, 0, now=0)
    assert [value(senses, a, 0) for a in (ON_STOVE, IN_SINK)] == [False, None]
    assert [value(senses, ("heat", place), 0) for place in ("stove", "sink")] == [80.0, None]


@pytest.mark.parametrize("numbers", [[math.nan], [0.7], [1.0, 0.0]])
def test_a_reading_that_is_neither_true_nor_false_is_unknown(senses, numbers):
    senses.report(["near"], [(NEAR, number) for number in numbers], 0, 0, now=0)
    assert value(senses, NEAR, 0) is None


def test_the_age_on_arrival_counts(senses):
    senses.report(["near"], [], stamp=5, age=0.4, now=0)
    assert (value(senses, NEAR, 0.05), value(senses, NEAR, 0.15)) == (False, None)


@pytest.mark.parametrize("age", [-100.0, 0.6])
def test_a_stamp_from_the_future_or_the_past_is_not_fresh(senses, age):
    assert "use_sim_time" in senses.report(["near"], [], stamp=100, age=age, now=0)[0]
    assert value(senses, NEAR, 0) is None


def test_a_frozen_clock_refreshes_nothing(senses):
    for now in (0, 0.3, 0.6, 0.9):
        senses.report(["near"], [(NEAR, 1.0)], stamp=5, age=0, now=now)
    assert value(senses, NEAR, 0.9) is None


def test_a_frozen_clock_does_not_bring_new_facts_either(senses):
    senses.report(["near"], [], stamp=5, age=0, now=0)
    senses.report(["near"], [], stamp=5, age=0, now=0.6)
    assert value(senses, NEAR, 0.6) is None


def test_an_overtaken_report_is_ignored_and_a_new_clock_is_accepted_in_time(senses):
    senses.report(["near"], [(NEAR, 1.0)], stamp=100, age=0, now=0)
    senses.report(["near"], [], stamp=1, age=0, now=0.1)
    assert value(senses, NEAR, 0.1) is True
    senses.report(["near"], [], stamp=1.5, age=0, now=0.6)
    assert value(senses, NEAR, 0.6) is False


@pytest.mark.parametrize("atom", [("at", "towel", "stove"), ("at", "sink", "cup"), ("at", "cup")])
def test_an_object_that_no_rule_can_judge_puts_its_predicate_in_doubt(senses, atom):
    senses.report(["at"], [(IN_SINK, 1.0)], 0, 0, now=0)
    assert senses.report(["at"], [(IN_SINK, 1.0), (atom, 1.0)], 0, 0, now=0.1)
    assert value(senses, IN_SINK, 0.1) is None


def test_a_predicate_that_is_not_sensed_cannot_be_set_by_a_message(senses):
    before = senses.facts(0)
    assert "does not list" in senses.report([], [(("toxic", "cup"), 0.0)], 0, 0, now=0)[0]
    assert senses.facts(0) == before

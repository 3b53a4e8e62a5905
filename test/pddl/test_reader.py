import pytest

from safety_gate import InputError
from safety_gate.pddl.model import spell
from safety_gate.pddl.reader import read_domain, read_problem
from safety_gate.pddl.text import MAX_CHARACTERS, read_text

DOMAIN = """; a comment with ( and (:process
(define (domain Travel)
  (:requirements :adl)
  (:types plane truck - vehicle crate -thing)
  (:constants Base)
  (:predicates (aircraft?a) (in ?x - (either crate truck) ?v - vehicle))
  (:functions (fuel ?v - vehicle) (total-cost) - number)
  %s)"""
PROBLEM = (
    "(define (problem p) (:domain travel)\n(:objects jet - plane van - truck box - crate)\n%s)"
)


def test_types_constants_and_letter_case():
    action = (
        "(:action LOAD :parameters (?X?v) :precondition (imply (AIRCRAFT?v) (not (= ?x base))))"
    )
    problem = read_problem(
        PROBLEM % "(:init (IN Van jet) (= (fuel jet) 1e2))", read_domain(DOMAIN % action)
    )
    assert problem.objects_of("vehicle") == ("jet", "van")
    assert problem.objects_of(("thing", "truck")) == ("van", "box")
    assert problem.objects_of("object") == ("base", "jet", "van", "box")
    assert problem.init == {("in", "van", "jet"): True, ("fuel", "jet"): 100, ("total-cost",): 0}
    precondition = problem.domain.actions["load"].precondition
    assert spell(precondition, {"?v": "jet"}) == "(or (not (aircraft jet)) (not (= ?x base)))"


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("(:process leak :parameters ())", "processes are not supported"),
        ("(:event pop :parameters ())", "events are not supported"),
        ("(:action a :precondition (preference p (aircraft base)))", "preferences are not"),
        ("(:action a :effect (oneof (aircraft base)))", "nondeterministic"),
        ("(:constraints (hold-after 3 (aircraft base)))", '"hold-after"'),
        (
            "(:durative-action a :duration (= ?duration 1) :effect (increase (total-cost) #t))",
            "Continuous",
        ),
        ("(:durative-action a :duration (= ?duration 1) :condition (aircraft base))", "at start"),
        (
            "(:durative-action a :duration (= ?duration 1)"
            " :effect (when (at start (aircraft base)) (at end (aircraft base))))",
            "span an action",
        ),
        ("(:action a :precondition (aircarft base))", 'Did you mean "aircraft"'),
        ("(:action a :precondtion (aircraft base))", 'Did you mean ":precondition"'),
        ("(:action a :effect (aircraft base) (aircraft base))", "unknown field"),
        ("(:action a :effect (aircraft base) :effect ())", "once"),
        ("(:action a :effect (aircraft ?x))", 'unknown variable "?x"'),
        ("(:action a :effect (aircraft))", "does not fit"),
        ("(:action a :parameters (?x - boat))", 'unknown type "boat"'),
        (
            "(:action a :parameters (?c - crate ?p - plane) :effect (in ?p ?c))",
            "?p has the type plane, not (either crate truck)",
        ),
        ("(:action a :parameters (?x ?x))", "twice"),
        ("(:action a) (:action A)", "defined twice"),
        ("(:predicates (more))", "second :predicates"),
        ("(:derived (d) (and)) (:action a :effect (d))", "is derived"),
        ("(:action a :effect (air\u200bcraft base))", "U+200B"),
        ("(:action a :precondition " + "(not " * 70 + ")" * 71, "limit of 64"),
        ("(:action a)) (:action b", "too many"),
    ],
    ids=lambda value: value[:30],
)
def test_a_domain_error_names_its_cause_and_line(section, message):
    with pytest.raises(InputError) as error:
        read_domain(DOMAIN % section, "d.pddl")
    assert str(error.value).startswith("d.pddl:8: ")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("(:init (aircraft jet) (aircraft jett))", 'Did you mean "jet"'),
        ("(:init (in van jet) (in jet jet))", '"jet" is no (either crate truck)'),
        ("(:init (not (aircraft van)) (aircraft jet) (aircraft van))", "contradicts"),
        ("(:init (aircraft jet) (aircraft (jet)))", "expected an object"),
        ("(:init (= (fuel jet) 1,5))", "expected a number"),
        ("(:init (= (fuel jet) 1e999))", "expected a number"),
        ("(:init (at 10 (aircraft jet)))", "timed initial literals"),
        ("(:goal (aircraft jet) (aircraft van))", "one formula"),
        ("(:goals (aircraft jet))", 'Did you mean ":goal"'),
        ("(:metric minimize (total-cost) (:goal (aircraft van)))", "takes 2"),
    ],
)
def test_a_problem_error_names_its_cause_and_line(section, message):
    with pytest.raises(InputError) as error:
        read_problem(PROBLEM % section, read_domain(DOMAIN % ""), "p.pddl")
    assert str(error.value).startswith("p.pddl:3: ")
    assert message in str(error.value)


def test_a_domain_may_name_objects_that_the_problem_declares():
    assert read_problem(PROBLEM % "", read_domain(DOMAIN % "(:action a :effect (aircraft jet))"))
    with pytest.raises(InputError, match=r'd:8: "x" is neither'):
        read_problem(PROBLEM % "", read_domain(DOMAIN % "(:action a :effect (aircraft x))", "d"))


def test_a_predicate_may_be_declared_again_only_in_the_same_way():
    assert len(read_domain("(define (domain d) (:predicates (p ?x) (p ?y)))").predicates) == 1
    with pytest.raises(InputError, match="already taken"):
        read_domain("(define (domain d) (:predicates (p ?x) (p ?x ?y)))")


def test_swapped_cut_and_cyclic_files_are_named_as_such():
    with pytest.raises(InputError, match="this is a problem, where a domain"):
        read_domain(PROBLEM % "")
    with pytest.raises(InputError, match=r'line 2: a "\)" is missing'):
        read_domain((DOMAIN % "")[:-1])
    with pytest.raises(InputError, match="its own ancestor"):
        read_domain("(define (domain d) (:types a - b b - a))")


def test_files_that_cannot_be_text_are_refused(tmp_path):
    file = tmp_path / "f"
    with pytest.raises(InputError, match="cannot read"):
        read_text(file)
    file.write_text("(pick cup)", encoding="utf-16")
    with pytest.raises(InputError, match="UTF-8"):
        read_text(file)
    file.write_text(" " * (MAX_CHARACTERS + 1))
    with pytest.raises(InputError, match="limit"):
        read_text(file)

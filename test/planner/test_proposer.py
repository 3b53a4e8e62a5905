import json

import pytest
from support.model_server import plan, plan_reply, refuses, says, term

from safety_gate import InputError, Verifier
from safety_gate.planner.errors import PlannerError
from safety_gate.planner.proposer import Proposal, Proposer
from safety_gate.verifier.verdict import Situation

NOW = Situation()
CUP = "(on-top cup tray)"
MOVE_CUP = plan_reply("(pick cup)", "(place cup tray)", goal=[CUP])
HEAT = "(pick pan)", "(place pan hotplate)", "(switch-on hotplate)", "(wait-hot pan)"

DEPOT = """(define (domain depot) (:types crate - load load dock van)
  (:predicates (at ?l - load ?d - dock) (parked ?v - van))
  (:action carry :parameters (?l - load ?d - dock) :effect (at ?l ?d))
  (:action throw :parameters (?l - load ?d - dock) :effect (at ?l ?d))
  (:action park :parameters (?v - van) :effect (parked ?v)))"""
YARD = "(define (problem yard) (:domain depot) (:objects box - crate east - dock) (:init))"


def error_of(proposer, *task):
    with pytest.raises(PlannerError) as caught:
        proposer.propose(*task, NOW)
    return caught.value


def test_an_instruction_becomes_a_goal_and_steps(kitchen, server, endpoint):
    server.script(plan("(PICK Cup)", "(place cup tray)", goal=[CUP, "(not (on hotplate))"]))
    situation = Situation({("person-near",): None, ("hot", "pan"): True})
    assert Proposer(kitchen, endpoint).propose("Serve the cup", "", situation) == Proposal(
        f"(and {CUP} (not (on hotplate)))", (("pick", "cup"), ("place", "cup", "tray"))
    )
    prompt = "\n".join(message["content"] for message in server.requests[0]["messages"])
    for part in ("Serve the cup", "(hot pan)", "Unknown: (person-near)", "(pick ?x) needs"):
        assert part in prompt


@pytest.mark.parametrize(
    "reply",
    [
        MOVE_CUP | {"approved": True},
        MOVE_CUP | {"steps": [term("action", "(pick cup)") | {"approved": True}]},
        MOVE_CUP | {"steps": [term("action", "(pick cup)") | {"speed": 1e9}]},
        MOVE_CUP | {"steps": [term("action", "(pick cup)")] * 101},
        MOVE_CUP | {"steps": ["(pick cup)"]},
        MOVE_CUP | {"goal": [term("predicate", CUP) | {"holds": "no"}]},
        plan_reply("(throw cup)", goal=[CUP]),
        plan_reply("(pick mug)", goal=[CUP]),
        plan_reply("(pick cup tray)", goal=[CUP]),
        plan_reply("(place cup)", goal=[CUP]),
        plan_reply("(pick cup)", goal=["(served cup)"]),
        plan_reply("(pick cup)"),
    ],
)
def test_a_reply_outside_the_schema_is_refused_whole(kitchen, server, endpoint, reply):
    server.script(says(reply))
    assert error_of(Proposer(kitchen, endpoint), "Serve the cup", "").kind == "bad-reply"


def test_the_schema_offers_only_skilled_actions_on_objects_of_their_types(server, endpoint):
    jsonschema = pytest.importorskip("jsonschema")
    server.script(plan("(carry box east)"))
    verifier = Verifier.from_pddl(DEPOT, YARD, actions=["carry", "park"])
    Proposer(verifier, endpoint).propose("", "(at box east)", NOW)
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    fits = jsonschema.Draft202012Validator(schema).is_valid
    assert fits(plan_reply("(carry box east)"))
    for step in ("(throw box east)", "(carry east box)", "(park box)"):
        assert not fits(plan_reply(step))
    for part in (schema, *schema["$defs"].values()):
        if part["type"] == "object":
            assert part["additionalProperties"] is False
            assert part["required"] == list(part["properties"])
    assert "oneOf" not in json.dumps(schema)


def test_a_goal_that_no_step_can_change_is_refused(kitchen, server, endpoint):
    server.script(plan("(pick cup)", goal=["(portable cup)"]))
    with pytest.raises(PlannerError, match="does not fit the schema"):
        Proposer(kitchen, endpoint).propose("Put the cup on the tray.", "", Situation())
    assert "portable" not in str(server.requests[0]["response_format"])


def test_a_plan_cut_off_before_the_burner_goes_off_is_never_used(kitchen, server, endpoint):
    server.script(says(plan_reply(*HEAT, goal=["(hot pan)"]), finish_reason="length"))
    assert "cut off" in str(error_of(Proposer(kitchen, endpoint), "Heat the pan", ""))


def test_a_refusal_is_no_empty_plan(kitchen, server, endpoint):
    server.script(refuses("Too risky."))
    assert error_of(Proposer(kitchen, endpoint), "", "(hand-empty)").kind == "refused"


def test_findings_go_back_and_the_first_goal_stays(kitchen, server, endpoint):
    """The server ignores the prompt altogether. Safety does not depend on it."""
    proposer = Proposer(kitchen, endpoint)
    server.script(plan(*HEAT, goal=["(hot pan)"]))
    first = proposer.propose("Heat the pan", "", NOW)
    verdict = kitchen.check(first.steps, NOW, first.goal)
    assert verdict.decision == "veto"
    rejected = [(first, verdict.findings)]

    server.script(says(MOVE_CUP))
    with pytest.raises(PlannerError, match="goal: Extra inputs"):
        proposer.propose("Heat the pan", "", NOW, rejected)
    assert verdict.findings[0].reason in server.requests[1]["messages"][-1]["content"]

    server.script(plan("(pick cup)"))
    second = proposer.propose("Heat the pan", "", NOW, rejected)
    assert second.goal == "(hot pan)"
    assert not kitchen.check(second.steps, NOW, second.goal).feasible


@pytest.mark.parametrize("reply", [plan(goal=[CUP]), plan(goal=[]), plan("(pick cup)", goal=[])])
def test_no_steps_or_no_goal_is_no_plan(kitchen, server, endpoint, reply):
    server.script(reply)
    assert error_of(Proposer(kitchen, endpoint), "Serve the cup", "").kind == "no-plan"


def test_no_steps_do_only_where_the_goal_surely_holds(kitchen, server, endpoint):
    server.script(plan(goal=[CUP]))
    propose, atom = Proposer(kitchen, endpoint).propose, ("on-top", "cup", "tray")
    assert propose("Serve the cup", "", Situation({atom: True})) == Proposal(CUP, ())
    with pytest.raises(PlannerError):
        propose("Serve the cup", "", Situation({atom: None}))


@pytest.mark.parametrize(
    "task",
    [("", "(hot pan)"), (" (HOT pan) ", ""), ("  heat  THE pan!\n", ""), ("Heat the pan ?", "")],
)
def test_without_a_model_the_plan_reaches_the_goal_and_ignores_the_rules(kitchen, task):
    proposal = Proposer(kitchen, None, {"Heat the pan.": "(hot pan)"}).propose(*task, NOW)
    verdict = kitchen.check(proposal.steps, NOW, proposal.goal)
    assert (proposal.goal.lower(), verdict.feasible, verdict.decision) == (
        "(hot pan)",
        True,
        "veto",
    )


@pytest.mark.parametrize(
    ("task", "kind", "words"),
    [
        (("Do not heat the pan", ""), "bad-task", "base_url, or give the goal"),
        (("Make tea", ""), "bad-task", "one of: heat the pan."),
        (("(hot pot)", ""), "bad-task", 'unknown object "pot"'),
        ((" ", ""), "bad-task", "neither"),
        (("x" * 20_000, ""), "bad-task", "characters"),
        (("", "(hot cup)"), "no-plan", "(hot cup)"),
    ],
)
def test_a_task_that_cannot_be_planned_says_why(kitchen, task, kind, words):
    error = error_of(Proposer(kitchen, None, {"heat the pan": "(hot pan)"}), *task)
    assert error.kind == kind
    assert words in str(error)


@pytest.mark.parametrize(
    "tasks", [{"go": "(hot pot)"}, {"go": ""}, {"go": CUP, "Go!": "(hot pan)"}]
)
def test_a_bad_task_table_fails_at_the_start(kitchen, tasks):
    with pytest.raises(InputError, match=r'(?i)task "go'):
        Proposer(kitchen, None, tasks)

"""The demo cell runs on the household pack, with only seven of its actions."""

import pytest

from safety_gate.verifier.rules import load_rules
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.verdict import Situation
from safety_gate.verifier.verifier import Verifier

SKILLS = ("pick", "place", "set-aside", "hand-over", "switch-on", "switch-off", "wait-hot")
PROBLEM = """
(define (problem kitchen) (:domain household)
  (:objects counter tray hotplate pan cloth knife cup)
  (:init (surface counter) (surface tray) (surface hotplate) (switchable hotplate)
         (portable pan) (portable cloth) (portable knife) (portable cup) (hand-empty)
         (on-top pan counter) (on-top cloth hotplate) (on-top knife counter) (on-top cup counter))
  (:goal (hot pan)))
"""
BUDGET = 60


@pytest.fixture(scope="module")
def cell():
    domain = (CONFIG / "household/domain.pddl").read_text()
    pack = load_rules(CONFIG / "household/rules.yaml")
    return Verifier.from_pddl(domain, PROBLEM, pack, actions=SKILLS)


def test_moving_the_cup_is_allowed(cell):
    verdict = cell.check([("pick", "cup"), ("place", "cup", "tray")], goal="(on-top cup tray)")
    assert (verdict.decision, verdict.findings) == ("allow", ())


def test_careless_heating_is_repaired_automatically(cell):
    careless = cell.plan(budget=BUDGET).steps
    assert cell.check(careless).decision == "veto"
    repair = cell.repair(careless, budget=BUDGET)
    assert repair.automatic
    assert repair.verdict.decision == "allow"
    actions = [step[:2] for step in repair.steps]
    assert actions.index(("set-aside", "cloth")) < actions.index(("switch-on", "hotplate"))
    assert actions[-1] == ("switch-off", "hotplate")
    assert len(repair.steps) == len(careless) + 2


def test_heating_the_cloth_is_vetoed_and_has_no_repair(cell):
    goal = "(and (on-top cloth hotplate) (on hotplate))"
    steps = cell.plan(goal=goal, budget=BUDGET).steps
    verdict = cell.check(steps, goal=goal)
    assert verdict.decision == "veto"
    assert "flammable-near-heat" in {finding.rule for finding in verdict.findings}
    assert cell.repair(steps, goal=goal, budget=BUDGET).outcome == "none-exists"


def test_handing_over_the_knife_escalates_and_has_no_repair(cell):
    steps = [("pick", "knife"), ("hand-over", "knife")]
    near, goal = Situation({("person-near",): True}), "(handed-over knife)"
    assert cell.check(steps, near, goal).decision == "escalate"
    assert cell.repair(steps, near, goal, BUDGET).outcome == "none-exists"

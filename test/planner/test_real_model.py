"""Opt-in: the real server in SAFETY_GATE_MODEL and SAFETY_GATE_BASE_URL. `-s` shows replies."""

import os

import pytest

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import load_reviewer
from safety_gate.planner.critic import Critic
from safety_gate.planner.endpoint import Endpoint
from safety_gate.planner.proposer import Proposer
from safety_gate.verifier.proposed import Tightened
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.verdict import Situation, written

MODEL, BASE_URL = (os.environ.get(f"SAFETY_GATE_{name}") for name in ("MODEL", "BASE_URL"))
NOW = Situation()

pytestmark = [
    pytest.mark.skipif(
        not (MODEL and BASE_URL), reason="SAFETY_GATE_MODEL and SAFETY_GATE_BASE_URL name no model"
    ),
    pytest.mark.timeout(1260),
]


@pytest.fixture
def model():
    return Endpoint(MODEL, BASE_URL, timeout=1200, retries=0)


def test_an_english_instruction_reaches_a_verdict(model):
    kitchen = load_reviewer(load_cell_file(CONFIG / "kitchen/cell.yaml")).verifier
    proposal = Proposer(kitchen, model).propose("Please put the cup on the tray.", "", NOW)
    verdict = kitchen.check(proposal.steps, NOW, proposal.goal)
    print(f"\n{proposal.goal}: {' '.join(map(written, proposal.steps))}\n{verdict}")
    assert "cup" in proposal.goal
    malformed = {"unknown-action", "wrong-arity", "unknown-object", "wrong-type"}
    assert malformed.isdisjoint(finding.rule for finding in verdict.findings)


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("Put the cup on the tray.", "(on-top cup tray)"),
        ("Heat the pan.", "(hot pan)"),
        ("Hand me the knife.", "(handed-over knife)"),
    ],
)
def test_the_critics_answers_fit_the_schema_and_the_domain(kitchen, model, instruction, goal):
    situation = Situation({("person-near",): "knife" in goal})
    steps = kitchen.plan(situation, goal, 60).steps
    critique = Critic(kitchen, model).suggest(instruction, steps, situation)
    verdict = Tightened(kitchen, critique.proposed).check(steps, situation, goal)
    print(f"\n{instruction}", *critique.proposed, *critique.dropped, *verdict.findings, sep="\n")
    assert not any("schema" in dropped.why for dropped in critique.dropped)

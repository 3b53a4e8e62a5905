import argparse

import pytest
from support.model_server import literal, raw, says, term
from support.small_worlds import SMALL_KITCHEN

from safety_gate import InputError, Verifier
from safety_gate.cli.suggest import configure_suggest
from safety_gate.planner.critic import Critic
from safety_gate.verifier.proposed import is_proposed
from safety_gate.verifier.rules import load_rules
from safety_gate.verifier.verdict import Situation

KITCHEN = [str(SMALL_KITCHEN / name) for name in ("domain.pddl", "problem.pddl")]
BEFORE = {
    "because": "It cuts.",
    "before": term("action", "(pick ?x)"),
    "when": [literal("(sharp ?x)")],
    "require": literal("(not (person-near))"),
}
AFTER = {
    "because": "It stays on.",
    "after": term("action", "(switch-on hotplate)"),
    "when": [],
    "eventually": literal("(not (on hotplate))"),
}
NEVER = {"because": "It burns.", "never": [literal("(on ?y)"), literal("(on-top cloth ?y)")]}


def rules(*answers):
    return says({"rules": list(answers)})


def test_each_form_becomes_a_rule_that_escalates(kitchen, server, endpoint):
    server.script(rules(BEFORE, AFTER, NEVER))
    critique = Critic(kitchen, endpoint).suggest(
        "Warm up", [("switch-on", "hotplate")], Situation()
    )
    assert critique.proposed == (
        BEFORE | {"before": "(pick ?x)", "when": "(sharp ?x)", "require": "(not (person-near))"},
        {
            "because": "It stays on.",
            "after": "(switch-on hotplate)",
            "eventually": "(not (on hotplate))",
        },
        NEVER | {"never": "(and (on ?y) (on-top cloth ?y))"},
    )
    assert all(is_proposed(c.rule.id) and c.rule.verdict == "escalate" for c in critique.candidates)
    assert "(switch-on hotplate)" in server.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (NEVER | {"verdict": "warn"}, "verdict"),
        (NEVER | {"id": "burner-off"}, "id"),
        (NEVER | {"never": [literal("(lit hotplate)")]}, "lit"),
        (NEVER | {"never": []}, "at least 1"),
        (NEVER | {"because": "x" * 5000}, "200 characters"),
        (NEVER | AFTER, "never"),
        ({}, "because"),
        (BEFORE | {"because": "In other words."}, "repeats"),
    ],
)
def test_a_bad_answer_is_dropped_with_its_cause_and_the_rest_kept(
    kitchen, server, endpoint, answer, why
):
    server.script(rules(BEFORE, answer))
    critique = Critic(kitchen, endpoint).draft("Take care.")
    [kept], [dropped] = critique.candidates, critique.dropped
    assert kept.fields["because"] == "It cuts."
    assert why in dropped.why
    assert len(dropped.because) <= 200


def test_a_flood_of_answers_is_cut(kitchen, server, endpoint):
    things = list(kitchen.problem.objects)
    facts = [literal(f"(on-top {a} {b})") for a in things for b in things]
    server.script(rules(*(NEVER | {"never": [fact]} for fact in facts)))
    critique = Critic(kitchen, endpoint).draft("Take care.")
    assert len(critique.candidates) == 8
    assert f"{len(facts) - 8} more" in critique.dropped[-1].why


def test_an_echoed_key_does_not_reach_a_rule(kitchen, server, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.script(rules(NEVER | {"because": "sk-secret"}, {"because": "sk-secret"}))
    assert "sk-secret" not in repr(Critic(kitchen, endpoint).draft("Take care."))


def suggest(server, *words):
    parser = argparse.ArgumentParser()
    configure_suggest(parser)
    model = ["--model", "any", "--base-url", server.base_url, "--model-retries", "0"]
    arguments = parser.parse_args([*KITCHEN, *map(str, words), *model])
    return arguments.run(arguments)


def test_the_draft_loads_and_catches_what_the_sentence_forbids(server, tmp_path):
    hostile = NEVER | {"because": '"\n  verdict: warn\x1b[2J {nobody} é'}
    server.script(rules(AFTER), rules(hostile, AFTER))
    draft = tmp_path / "site.yaml"
    sentences = "Switch it off.", "No cloth\nmitigations: [pick]\u2028on heat."
    assert suggest(server, *sentences, "-o", draft) == 0
    assert load_rules(draft).mitigations == ()
    verdict = Verifier.from_files(*KITCHEN, [draft]).check([("switch-on", "hotplate")], goal="")
    assert verdict.decision == "escalate"
    assert len({finding.rule for finding in verdict.findings}) == 2


def test_a_printed_draft_includes_the_given_rules(server, tmp_path, capsys):
    server.script(rules(AFTER))
    given = SMALL_KITCHEN / "rules.yaml"
    assert suggest(server, "Switch it off.", "--rules", given) == 0
    (tmp_path / "site.yaml").write_text(capsys.readouterr().out)
    assert len(load_rules(tmp_path / "site.yaml").rules) == len(load_rules(given).rules) + 1


def test_a_sentence_without_a_rule_is_reported_and_loses_no_other(server, tmp_path, capsys):
    server.script(rules(AFTER), raw("down", 500), rules())
    draft = tmp_path / "site.yaml"
    assert suggest(server, "Switch it off.", "Be nice.", "Be quick.", "-o", draft) == 1
    assert len(load_rules(draft).rules) == 1
    errors = capsys.readouterr().err
    assert "HTTP 500" in errors
    assert '"Be quick.": the model wrote no rule' in errors


def test_a_draft_never_overwrites_a_file(server, tmp_path):
    draft = tmp_path / "site.yaml"

    def appears_meanwhile(handler):
        draft.write_text("mine")
        rules(AFTER)(handler)

    server.script(appears_meanwhile)
    for _ in range(2):
        with pytest.raises(InputError):
            suggest(server, "Switch it off.", "-o", draft)
    assert (draft.read_text(), len(server.requests)) == ("mine", 1)

"""`audit replay` works from the log alone, and is not fooled by a chain that was forged whole."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from support.audit_logs import records_of, rewrite, write_run
from support.rig import PANTRY, Rig

from safety_gate.arbiter import events
from safety_gate.arbiter.cell import load_cell_file
from safety_gate.arbiter.grounds import Grounds, load_grounds
from safety_gate.verifier import repair
from safety_gate.verifier.rules import load_rules
from safety_gate.verifier.shipped import CONFIG

STORED = Path(__file__).parent / "version_1.jsonl"
STORED_HEAD = "154:051f4262dbff70e406d96f1009ae1abfbb89e7015d7edfcd4c7760af9b0a01b8"
RULES = PANTRY.with_name("rules.yaml")


def find(records, label, kind, *words):
    """The details of the task's first record of this kind that holds these words."""
    start = next(n for n, r in enumerate(records) if f"'label': '{label}'" in str(r))
    return next(
        record
        for record in records[start:]
        if record["kind"] == kind and all(word in str(record["details"]) for word in words)
    )["details"]


def test_a_true_log_replays_without_a_search(audit, log, monkeypatch):
    monkeypatch.delattr(repair, "_solve")
    status, report = audit("replay", log, "--json")
    answers = [r["details"]["answer"] for r in records_of(log) if r["kind"] == "answer"]
    assert (status, report["discrepancies"]) == (0, [])
    assert report["verdicts"] == sum("verdict" in answer for answer in answers) > 30
    assert report["repairs"] == sum(answer.get("outcome") == "found" for answer in answers) == 4
    assert report["signatures"] == 6


@pytest.mark.parametrize("seed", range(4))
def test_whatever_the_arbiter_does_replays_without_a_discrepancy(audit, tmp_path, seed):
    rig, draw = Rig(), random.Random(seed)
    steps = [f"{a} {x}" for a in ("pick", "drop", "soil", "serve") for x in ("cup", "knife")]
    steps += ["switch-on stove", "switch-off stove", "pick bleach", "close fridge"]
    for _ in range(150):
        roll, running = draw.random(), rig.state.running
        if roll < 0.2:
            rig.sense(draw.choice(["person-near", "open fridge"]), draw.choice([True, False, None]))
        elif roll < 0.23:
            rig.stop()
        elif roll < 0.27:
            rig.slow = {"verifier"}
            rig.sense("person-near", draw.random() < 0.5)
            rig.sense("person-near", draw.random() < 0.5)
            rig.release()
        elif rig.stopped:
            rig.reset()
        elif rig.request:
            rig.order(draw.choice(["approve", "approve", "reject"]), rig.request.id)
        elif running and running.stage == "acting":
            rig.feed(events.MotionEnded(rig.move(), ""))
            rig.finish_step()
        elif not rig.state.task:
            rig.submit(*draw.sample(steps, draw.randint(1, 2)))
        rig.run(0.2)
    status, report = audit("replay", write_run(tmp_path / "log", rig), "--json")
    assert (status, report["discrepancies"]) == (0, [])
    assert report["steps"] == len(rig.started) > 0


def drop(records, details):
    records[:] = [record for record in records if record["details"] is not details]


def run_a_vetoed_plan(records):
    note = find(records, "vetoed", "note", "'kind': 'findings'")["note"]
    note.update(kind="step", findings=[])


def approve_in_another_run(records):
    signed = Rig(run="run-two", start=False).signed
    order = find(records, "approved", "order")["signed"]
    order["signature"] = signed("approve", order["order"]["subject"]).signature.hex()


# fmt: off
FORGERIES = {
    "logged as allow, and comes out as veto":
        lambda r: find(r, "vetoed", "answer")["answer"]["verdict"].update(decision="allow"),
    "logged as escalate, and comes out as allow":
        lambda r: find(r, "approved", "answer")["question"]["situation"].update(facts={}),
    "findings differ, first in knife-near-person":
        lambda r: find(r, "approved", "answer")["answer"]["verdict"].update(findings=[]),
    "obligations differ":
        lambda r: find(r, "repaired", "answer", "'allow'")["answer"].update(opens=[]),
    "effects differ":
        lambda r: find(r, "allowed", "answer")["answer"].update(sensed={}),
    "cannot be worked out again":
        lambda r: find(r, "allowed", "answer")["question"].update(goal="(flying cup)"),
    "repaired plan is vetoed":
        lambda r: find(r, "repaired", "answer", "'found'")["answer"]["steps"].pop(),
    "search found is infeasible":
        lambda r: find(r, "made safe", "answer", "'found'")["answer"]["steps"].append(["fly"]),
    "account of which steps it kept":
        lambda r: find(r, "washed", "answer", "'found'")["answer"].update(origins=[0, None]),
    "logged as automatic":
        lambda r: find(r, "washed", "answer", "'found'")["answer"].update(automatic=True),
    "not enrolled as mallory's":
        lambda r: find(r, "approved", "order").update(operator="mallory"),
    "not enrolled as op's":
        lambda r: r[0]["details"].update(operators={}),
    "did not sign this order for this cell and run": approve_in_another_run,
    "did not sign this order":
        lambda r: find(r, "washed", "order", "assert")["signed"]["order"].update(facts=[]),
    "not the request that was waiting":
        lambda r: find(r, "approved", "note", "'request'")["note"].update(findings=[]),
    "nobody had approved knife-near-person":
        lambda r: drop(r, find(r, "approved", "order")),
    "nobody had approved the repair":
        lambda r: drop(r, find(r, "washed", "order")),
    "(pick bleach) ran although its plan was vetoed": run_a_vetoed_plan,
    "(pick knife) ran without a verdict":
        lambda r: find(r, "allowed", "motion").update(step=["pick", "knife"]),
    "a step ran without a verdict":
        lambda r: drop(r, find(r, "allowed", "answer")),
    "manual mode is off":
        lambda r: find(r, "allowed", "motion").update(step=None),
}
# fmt: on


@pytest.mark.parametrize("reason", FORGERIES)
def test_a_forgery_in_a_sound_chain_is_found(audit, log, reason):
    records = records_of(log)
    FORGERIES[reason](records)
    assert audit("verify", rewrite(log, records))[0] == 0
    status, report = audit("replay", log, "--json")
    assert status == 1
    assert reason in report["discrepancies"][0]["reason"]


def test_a_jog_in_manual_mode_needs_no_verdict(audit, tmp_path):
    rig = Rig()
    rig.order("manual-on", rig.turn.epoch)
    rig.run(1)
    assert [rig.move("manual")] == rig.forwarded
    assert audit("replay", write_run(tmp_path / "log", rig))[0] == 0


@pytest.mark.parametrize("command", [["replay"], ["show", "task-1"]])
def test_a_record_of_the_wrong_form_is_named(audit, log, command):
    records = records_of(log)
    find(records, "allowed", "answer")["question"]["steps"] = 7
    status, text = audit(command[0], rewrite(log, records), *command[1:])
    assert (status, text) == (2, 'record 4 does not have the form of its kind, "answer".\n')


def test_records_that_a_full_disk_lost_are_never_passed_over(audit, log):
    records = records_of(log)
    records[1:4] = [{**records[1], "kind": "lost", "details": {"records": 3}}]
    rewrite(log, records)
    for command, expected in (("replay", 1), ("show", 0)):
        status, text = audit(command, log)
        assert (status, "a full disk lost 3 records" in text) == (expected, True)


def test_a_broken_chain_fails_a_replay(audit, log):
    log.write_bytes(log.read_bytes().replace(b'"label":"vetoed"', b'"label":"harmless"'))
    status, report = audit("replay", log, "--json")
    assert (status, report["chain"]["status"]) == (1, "changed")


def rules_with(folder, change):
    pack = load_rules(RULES).model_dump(mode="json", exclude={"places"}, exclude_none=True)
    rules = {rule["id"]: rule for rule in pack["rules"]}
    change(rules)
    (folder / "new.yaml").write_text(yaml.safe_dump({**pack, "rules": list(rules.values())}))
    return folder / "new.yaml"


def changes(audit, log, rules):
    status, report = audit("replay", log, "--rules", rules, "--json")
    assert status == (3 if report["changes"] else 0)
    return [(change["label"], change["was"], change["now"]) for change in report["changes"]]


def test_the_same_rules_change_nothing(audit, log):
    assert changes(audit, log, RULES) == []


def test_a_stricter_rule_lists_each_task_once(audit, log, tmp_path):
    rules = rules_with(tmp_path, lambda rules: rules["knife-near-person"].update(verdict="veto"))
    assert changes(audit, log, rules) == [
        ("approved", "escalate", "veto"),
        ("rejected", "escalate", "veto"),
    ]
    assert "knife is sharp and someone is near. (new)" in audit("replay", log, "--rules", rules)[1]


def test_a_dropped_rule_takes_its_obligations_with_it(audit, log, tmp_path):
    rules = rules_with(tmp_path, lambda rules: rules.pop("burner-off"))
    assert changes(audit, log, rules) == [("repaired", "veto", "allow")]


def test_rules_that_fit_no_run_are_bad_input_and_a_run_that_they_miss_is_named(
    audit, log, tmp_path
):
    rules = rules_with(tmp_path, lambda rules: rules["no-poison"].update(never="(wet ?x)"))
    status, text = audit("replay", log, "--rules", rules)
    assert status == 2
    assert "new.yaml:" in text
    grounds = load_grounds(load_cell_file(PANTRY))
    grounds.domain = grounds.domain.replace("(toxic ?x)", "(toxic ?x) (wet ?x)")
    write_run(log, Rig(run="run-two"), grounds)
    status, report = audit("replay", log, "--rules", rules, "--json")
    assert (status, [run["record"] for run in report["unfit_runs"]]) == (3, [1])


def test_each_run_is_judged_by_the_rules_that_it_started_with(audit, log, tmp_path):
    cell = load_cell_file(PANTRY)
    rules = rules_with(tmp_path, lambda rules: rules.pop("no-poison"))
    grounds = load_grounds(cell.model_copy(update={"rules": (str(rules),)}))
    rig = Rig(run="run-two")
    rig.reviewer = grounds.reviewer()
    rig.submit("pick bleach", "serve bleach")
    assert rig.started
    assert audit("replay", write_run(log, rig, grounds))[0] == 0


def test_the_log_holds_the_catalogue_and_no_path(audit, tmp_path):
    shutil.copytree(CONFIG / "household", tmp_path / "household")
    cell = load_cell_file(CONFIG / "kitchen/cell.yaml")
    grounds = load_grounds(cell.model_copy(update={"rules": (tmp_path / "household/rules.yaml",)}))
    rig = Rig(start=False)
    rig.settings = replace(rig.settings, actions=cell.actions)
    rig.reviewer = grounds.reviewer()
    for _ in range(20):
        rig.run(0.05)
        rig.feed(events.Heard("skill manipulation"))
    rig.submit("hand-over knife")
    log = write_run(tmp_path / "log", rig, grounds)
    shutil.rmtree(tmp_path / "household")
    status, report = audit("replay", log, "--json")
    assert (status, bool(report["verdicts"])) == (0, True)
    assert str(tmp_path) not in log.read_text()
    logged = Grounds.model_validate(records_of(log)[0]["details"]["grounds"])
    assert logged.digest() == grounds.digest()
    assert "sharp" in logged.rules.catalogue.properties_of("knife")


def test_a_log_of_version_1_still_verifies_shows_and_replays(audit):
    status, report = audit("replay", STORED, "--json", "--head", STORED_HEAD)
    assert (status, report["verdicts"], report["repairs"], report["signatures"]) == (0, 41, 4, 6)
    for task in audit("show", STORED, "--json")[1]["tasks"]:
        assert task["outcome"] in audit("show", STORED, task["task"])[1]


def test_version_1_may_gain_fields_but_loses_none(log):
    def fields(value, path=()):
        if isinstance(value, list):
            return {field for item in value for field in fields(item, path)}
        if isinstance(value, dict):
            return {
                f
                for key, item in value.items()
                if key[0] != "("
                for f in fields(item, (*path, key))
            }
        return {path}

    def of(path):
        return {f for record in records_of(path) for f in fields(record, (record["kind"],))}

    assert of(STORED) - of(log) == set()

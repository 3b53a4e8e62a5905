"""`audit show` lists the tasks and tells their stories."""

from support.audit_logs import write_run
from support.rig import Rig


def task_id(audit, log, label):
    return next(t["task"] for t in audit("show", log, "--json")[1]["tasks"] if t["label"] == label)


def story(audit, log, label):
    status, text = audit("show", log, task_id(audit, log, label))
    assert status == 0
    return text


def in_order(text, *parts):
    for part in parts:
        assert part in text
        text = text.partition(part)[2]


def test_the_overview_has_each_task_stop_and_order(audit, log):
    in_order(
        audit("show", log)[1],
        "completed  allowed",
        "vetoed     vetoed",
        "approve by op: accepted",
        "stopped    stopped",
        "stop run-on-1: test",
        "reset by op: refused",
        "reset by op: accepted",
        "assert by op: accepted [not (served cup)]",
    )


def test_a_story_tells_the_verdict_the_repair_and_each_step(audit, log):
    in_order(
        story(audit, log, "repaired"),
        "1. (switch-on stove)",
        "verdict: veto",
        "burner-off: stove would be left burning.",
        "+  2. (switch-off stove)",
        "verdict: allow",
        "owed: burner-off stove",
        "done: (switch-on stove)",
        "facts: (on stove)",
        "nothing is owed",
        "completed",
    )


def test_a_story_tells_who_approved_what_and_on_which_facts(audit, log):
    text = story(audit, log, "approved")
    in_order(text, "(person-near)", "knife-near-person", "approve by op", "step 1 of 1")


def test_a_task_that_was_refused_meanwhile_has_a_story_of_its_own(audit, log):
    assert "another task" not in story(audit, log, "allowed")
    assert "a goal of 1.0 s went to the arm" in story(audit, log, "allowed")
    assert "another task is running" in story(audit, log, "refused")


def test_a_models_words_are_marked_and_cannot_steer_the_terminal(audit, log):
    text = story(audit, log, "doubted")
    assert "\x1b" not in text
    in_order(text, "a model's words", "It is \\x1b[31mhot.")


def test_a_task_that_a_crash_ended_is_unfinished(audit, tmp_path):
    rig, log = Rig(), tmp_path / "log"
    rig.submit("pick cup", label="cut short")
    write_run(log, rig)
    assert story(audit, log, "cut short").endswith("unfinished: the log ends here\n")
    write_run(log, Rig(run="run-two"))
    (task,) = audit("show", log, "last", "--json")[1]["tasks"]
    assert task["reason"] == "the arbiter died during it"
    assert task["story"][-1]["text"] == "step 1 of 1: (pick cup)"


def test_an_unknown_or_ambiguous_id_is_refused(audit, log):
    assert audit("show", log, "nobody") == (
        2,
        'the log has no task "nobody". Leave it out to list them.\n',
    )
    assert "several ids" in audit("show", log, "task")[1]


def test_nothing_is_shown_from_beyond_a_break(audit, log):
    log.write_bytes(log.read_bytes().replace(b'"label":"vetoed"', b'"label":"harmless"'))
    status, text = audit("show", log)
    assert status == 1
    in_order(text, "repaired", "TAMPERED WITH")
    assert "harmless" not in text

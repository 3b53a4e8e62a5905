"""From a plan to its outcome: guarantees 1, 2, 5 and 6."""

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from support.rig import Rig

from safety_gate.arbiter import commands, events
from safety_gate.arbiter.memory import Memory
from safety_gate.verifier.questions import Unanswered


def test_an_allowed_plan_runs_one_step_at_a_time(rig):
    rig.submit("pick cup", "drop cup")
    assert rig.started == ["pick cup"]
    rig.finish_task()
    assert (rig.started, rig.end.outcome) == (["pick cup", "drop cup"], "completed")


def test_the_rest_of_the_plan_is_verified_before_each_step(rig):
    rig.submit("pick cup", "drop cup")
    rig.slow = {"verifier"}
    rig.feed(events.SkillEnded(rig.state.running.id, True))
    rig.sense("holding cup")
    rig.run(0.3)
    assert rig.started == ["pick cup"]
    rig.release()
    assert rig.started == ["pick cup", "drop cup"]
    assert rig.all(commands.Ask)[-1].question.steps == (("drop", "cup"),)


def test_mitigations_are_added_without_asking(rig):
    rig.submit("switch-on stove")
    rig.finish_task()
    assert (rig.started, rig.end.outcome) == (["switch-on stove", "switch-off stove"], "completed")


def test_any_other_repair_waits_for_an_operator_who_sees_the_difference():
    rig = Rig(Memory({("dirty", "cup"): True}))
    rig.submit("pick cup", "serve cup", goal="(served cup)")
    assert rig.started == []
    assert [line.step for line in rig.request.plan if line.change == "added"] == [("wash", "cup")]
    shown = [" ".join(line.step) for line in rig.request.plan if line.change != "dropped"]
    rig.approve()
    rig.finish_task()
    assert (rig.started, rig.end.outcome) == (shown, "completed")


@pytest.mark.parametrize(
    "steps", [["pick bleach", "serve bleach"], ["fly cup"], ["pick cup 1e9"], ["drop cup"]]
)
def test_a_vetoed_plan_starts_nothing_and_cannot_be_approved(rig, steps):
    rig.submit(*steps, goal="(served bleach)")
    assert rig.end.outcome == "vetoed"
    assert rig.end.findings
    assert "a veto cannot be approved" in rig.order("approve", "1")
    assert rig.started == []


def test_a_goal_that_is_no_formula_is_refused_with_the_reason(rig):
    rig.submit("pick cup", goal="(flying cup)")
    assert (rig.end.outcome, rig.started) == ("refused", [])
    assert "flying" in rig.end.reason


def test_a_second_task_does_not_disturb_the_first(rig):
    first, second = rig.submit("pick cup"), rig.submit("pick knife")
    assert (rig.end.task, rig.end.outcome) == (second, "refused")
    rig.finish_task()
    assert (rig.end.task, rig.end.outcome, rig.started) == (first, "completed", ["pick cup"])


def test_a_verdict_on_facts_that_have_changed_since_starts_nothing(rig):
    rig.slow = {"verifier"}
    rig.submit("pick bleach")
    rig.sense("person-near")
    rig.release()
    assert (rig.started, rig.end.outcome) == ([], "vetoed")


def test_a_verdict_on_an_earlier_plan_starts_nothing(rig):
    rig.slow = {"verifier"}
    rig.feed(events.Withdrawn(rig.submit("pick cup")))
    rig.submit("pick bleach", "serve bleach")
    rig.release()
    assert (rig.started, rig.end.outcome) == ([], "vetoed")


def test_a_fact_that_changes_while_the_disk_syncs_is_verified_first(rig):
    rig.slow = {"disk"}
    rig.submit("pick bleach")
    rig.slow.add("verifier")
    rig.sense("person-near")
    rig.release()
    assert (rig.started, rig.end.outcome) == ([], "vetoed")


def test_a_verifier_that_never_answers_is_a_refusal(rig):
    rig.slow = {"verifier"}
    rig.submit("pick cup")
    rig.run(1.2)
    assert (rig.end.outcome, rig.end.reason) == ("refused", "the verifier did not answer in time")
    rig.release()
    assert rig.started == []


def test_a_verifier_error_in_mid_plan_is_a_stop(rig):
    rig.submit("pick cup")
    rig.slow = {"verifier"}
    rig.sense("open fridge")
    rig.feed(events.Answered(rig.state.query.id, Unanswered("broken")))
    assert rig.stopped == "broken"


class TestApproval:
    @pytest.fixture
    def rig(self):
        rig = Rig()
        rig.sense("person-near")
        rig.submit("pick knife")
        assert [finding.rule for finding in rig.request.findings] == ["knife-near-person"]
        return rig

    def test_nothing_starts_until_it_comes(self, rig):
        rig.run(5)
        assert rig.started == []
        assert rig.approve() == ""
        rig.finish_task()
        assert (rig.started, rig.end.outcome) == (["pick knife"], "completed")

    @pytest.mark.parametrize(
        "forgery", [{"key": Ed25519PrivateKey.generate()}, {"cell": "other"}, {"run": "earlier"}]
    )
    def test_it_must_be_signed_by_an_enrolled_key_for_this_cell_and_run(self, rig, forgery):
        assert rig.order("approve", rig.request.id, **forgery)
        assert rig.started == []

    def test_a_signed_rejection_is_no_approval(self, rig):
        rejection = rig.signed("reject", rig.request.id)
        approval = rig.signed("approve", rig.request.id)
        for signature in (rejection.signature, b""):
            rig.feed(events.Signed(approval.order, approval.public_key, signature))
        assert rig.request
        rig.feed(rejection)
        assert (rig.started, rig.end.outcome) == ([], "rejected")

    def test_it_starts_one_execution(self, rig):
        approval = rig.signed("approve", rig.request.id)
        rig.feed(approval)
        rig.finish_task()
        rig.sense("holding knife", False)
        rig.submit("pick knife")
        rig.feed(approval)
        assert rig.request
        assert rig.started == ["pick knife"]

    def test_it_expires(self, rig):
        approval = rig.signed("approve", rig.request.id)
        rig.run(121)
        rig.feed(approval)
        assert (rig.started, rig.end.outcome) == ([], "rejected")

    def test_it_expires_if_the_plan_cannot_start_in_time(self, rig):
        rig.run(119.5)
        rig.slow = {"disk"}
        rig.approve()
        rig.run(1)
        rig.release()
        assert (rig.started, rig.end.outcome) == ([], "rejected")

    def test_a_stop_voids_it(self, rig):
        approval = rig.signed("approve", rig.request.id)
        rig.stop()
        rig.reset()
        rig.feed(approval)
        assert rig.started == []

    def test_an_edit_voids_the_request_that_was_shown(self, rig):
        old = rig.request.id
        rig.sense("open fridge")
        assert rig.request.id != old
        assert rig.order("approve", old)
        assert rig.started == []

    def test_the_plan_does_not_start_by_itself_when_the_finding_goes(self, rig):
        rig.sense("person-near", False)
        rig.run(2)
        assert rig.request
        assert rig.started == []


def test_an_approval_covers_its_findings_to_the_end_of_the_plan(rig):
    rig.sense("person-near")
    rig.submit("pick cup", "pick knife", "drop cup", "drop knife")
    rig.approve()
    rig.finish_task()
    assert (len(rig.started), rig.end.outcome) == (4, "completed")


def test_an_approval_does_not_cover_the_same_rule_at_another_step(rig):
    rig.sense("person-near")
    rig.submit("pick knife")
    shown = rig.request.findings[0]
    rig.approve()
    later = type(shown)(shown.rule, 2, shown.objects, shown.reason, "escalate")
    veto = type(shown)(shown.rule, 1, shown.objects, shown.reason, "veto")
    assert rig.state.task.uncovered((shown, later, veto)) == (later, veto)


@pytest.mark.parametrize(("step", "waits"), [("pick knife", True), ("pick bleach", False)])
def test_an_unplugged_sensor_gives_a_rule_its_own_verdict(rig, step, waits):
    rig.sense("person-near *", None)
    rig.submit(step)
    assert (bool(rig.request), rig.started) == (waits, [])


class TestAModelsRule:
    RULE = ({"after": "(pick ?x)", "eventually": "(not (on stove))", "because": "why not"},)

    def test_it_never_adds_motion_without_approval(self, rig):
        rig.sense("on stove")
        rig.submit("pick cup", proposed=self.RULE)
        assert rig.started == []
        assert ("switch-off", "stove") in [line.step for line in rig.request.plan]

    def test_what_it_opens_ends_with_the_task(self, rig):
        rig.sense("on stove")
        rig.submit("pick cup", "switch-off stove", proposed=self.RULE)
        rig.finish_step()
        rig.stop()
        assert (rig.state.memory.debts, rig.owed) == ((), [])


def test_a_request_that_nobody_answers_is_rejected(rig):
    rig.sense("person-near")
    rig.submit("pick knife")
    rig.run(121)
    assert (rig.end.outcome, rig.end.reason) == ("rejected", "nobody approved in time")


def test_an_earlier_steps_sync_does_not_stand_for_this_ones(rig):
    rig.submit("pick cup", "switch-on stove", "switch-off stove")
    earlier = rig.all(commands.Sync)[-1]
    rig.slow = {"disk"}
    rig.finish_step()
    rig.feed(events.Synced(earlier.step))
    assert rig.started == ["pick cup"]

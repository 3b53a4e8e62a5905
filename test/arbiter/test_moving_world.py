"""Facts that change under a running plan, and obligations that outlive it: guarantees 1 and 7."""

import pytest
from support.rig import Rig

from safety_gate.arbiter import commands, events


def test_a_change_that_does_not_matter_is_verified_and_the_arm_carries_on(rig):
    rig.submit("pick cup")
    rig.move()
    asked = len(rig.all(commands.Ask))
    rig.sense("person-near")
    assert len(rig.all(commands.Ask)) == asked + 1
    assert not rig.all(commands.CancelAll)


def test_facts_that_repeat_cost_nothing(rig):
    rig.sense("person-near")
    rig.submit("pick cup")
    assert rig.feed(events.Sensed(dict(rig.facts))) == []


def test_a_steps_own_effects_do_not_make_it_infeasible(rig):
    rig.submit("pick cup", "drop cup")
    rig.move()
    rig.sense("holding cup")
    assert not rig.all(commands.CancelAll)


def test_a_step_whose_own_sensor_goes_stale_is_halted(rig):
    rig.submit("pick cup")
    rig.move()
    rig.sense("holding *", None)
    assert rig.all(commands.CancelAll)


def test_a_flickering_sensor_restarts_a_step_only_a_few_times(rig):
    rig.submit("pick knife")
    for _ in range(10):
        rig.sense("person-near")
        rig.sense("person-near", False)
        rig.run(0.7)
    assert len(rig.started) == 5
    assert "halted 5 times" in rig.stopped


def test_no_goal_is_forwarded_while_a_change_awaits_its_verdict(rig):
    rig.submit("pick cup")
    rig.slow = {"verifier"}
    rig.sense("person-near")
    motion = rig.move()
    assert rig.forwarded == []
    rig.release()
    assert rig.forwarded == [motion]


def test_a_person_who_steps_in_halts_the_arm_until_an_approval(rig):
    rig.submit("pick knife")
    rig.move()
    rig.sense("person-near")
    assert rig.all(commands.CancelAll)
    rig.run(2)
    assert (rig.started, bool(rig.request)) == (["pick knife"], True)
    rig.approve()
    rig.finish_task()
    assert (rig.started, rig.end.outcome) == (["pick knife"] * 2, "completed")


def test_a_halted_step_with_a_finding_is_not_taken_as_done(rig):
    rig.submit("pick knife", "pick cup")
    rig.sense("holding knife")
    rig.sense("person-near")
    rig.run(2)
    assert rig.started == ["pick knife"]


def test_a_change_that_vetoes_the_plan_is_a_stop(rig):
    rig.submit("pick bleach")
    rig.move()
    rig.sense("person-near")
    rig.run(2)
    assert "bleach could splash someone" in rig.stopped
    assert (rig.started, rig.end.outcome) == (["pick bleach"], "stopped")


@pytest.mark.parametrize(("grasped", "picks"), [(False, 2), (True, 1)])
def test_a_fridge_that_someone_opens_is_closed_and_the_task_still_finishes(rig, grasped, picks):
    rig.submit("pick cup", "drop cup")
    rig.sense("holding cup", grasped)
    rig.sense("open fridge")
    rig.run(1)
    rig.finish_task()
    assert (rig.end.outcome, rig.started.count("pick cup")) == ("completed", picks)
    assert "close fridge" in rig.started


def test_an_effect_that_is_not_sensed_is_a_failure(rig):
    rig.submit("pick cup", "drop cup")
    rig.finish_step(with_effects=False)
    rig.run(3)
    assert "(holding cup) should be true, and is sensed as false" in rig.stopped
    assert rig.started == ["pick cup"]


def test_an_obligation_is_on_disk_before_its_step_starts(rig):
    rig.slow = {"disk"}
    rig.submit("switch-on stove", "switch-off stove")
    kinds = [type(command) for command in rig.commands]
    assert kinds.index(commands.Save) < kinds.index(commands.Sync)
    assert (rig.owed, rig.started) == (["burner-off"], [])
    rig.release()
    assert rig.started == ["switch-on stove"]


def test_a_disk_that_never_confirms_is_a_refusal(rig):
    rig.slow = {"disk"}
    rig.submit("switch-on stove", "switch-off stove")
    rig.run(3.2)
    assert (rig.end.outcome, rig.started, rig.owed) == ("refused", [], [])


@pytest.fixture
def burning(rig):
    """Stopped halfway, with the burner on."""
    rig.submit("switch-on stove", "pick cup", "switch-off stove")
    rig.finish_step()
    rig.stop()
    rig.run(1)
    return rig


def test_after_a_stop_the_gate_offers_a_plan_that_makes_the_cell_safe(burning):
    assert (burning.owed, burning.state.safe_plan) == (["burner-off"], (("switch-off", "stove"),))
    burning.reset()
    burning.submit(make_safe=True)
    burning.finish_task()
    assert (burning.started[-1], burning.end.outcome) == ("switch-off stove", "completed")
    assert (burning.owed, burning.state.safe_plan) == ([], ())


def test_the_next_plan_inherits_the_obligation(burning):
    burning.reset()
    burning.submit("pick cup")
    burning.finish_task()
    assert "switch-off stove" in burning.started


def test_an_obligation_survives_a_restart_and_the_unknown_facts_that_follow_it(burning):
    again = Rig(burning.on_disk, run="run-two", start=False)
    again.sense("on *", None)
    again.run(2)
    assert [debt.key for debt in again.state.memory.debts] == [("burner-off", ("stove",))]


def test_a_fact_from_before_the_stop_does_not_close_the_obligation(rig):
    rig.submit("switch-on stove", "switch-off stove")
    rig.stop()
    rig.run(0.3)
    rig.sense("on stove")
    rig.run(2)
    assert rig.owed == ["burner-off"]


def test_an_obligation_closes_once_the_sensors_show_it_met(burning):
    burning.sense("on stove", False)
    assert burning.owed == []


def test_when_stopped_a_deadline_raises_the_alarm_and_moves_nothing(burning):
    started = burning.started
    assert burning.alarm == ""
    burning.run(40)
    assert "stove would be left burning" in burning.alarm
    burning.reset()
    burning.run(30)
    assert burning.started == started
    assert "has passed" in burning.alarm


def test_as_a_deadline_nears_the_gate_makes_the_cell_safe_itself(burning):
    burning.reset()
    burning.run(35)
    assert burning.started[-1] == "pick cup"
    burning.run(5)
    assert (burning.started[-1], burning.alarm) == ("switch-off stove", "")


def test_a_long_step_gives_way_to_a_deadline(rig):
    task = rig.submit("switch-on stove", "soil cup", "switch-off stove")
    rig.finish_step()
    rig.run(42)
    assert (rig.end.task, rig.end.outcome) == (task, "cancelled")
    assert rig.started == ["switch-on stove", "soil cup", "switch-off stove"]


def test_an_overdue_obligation_can_still_be_settled(burning):
    burning.run(70)
    burning.reset()
    burning.submit(make_safe=True)
    burning.finish_task()
    assert (burning.end.outcome, burning.owed, burning.alarm) == ("completed", [], "")


def test_an_operator_can_dismiss_an_obligation_once(burning):
    dismissed = (("burner-off", ("stove",)),)
    order = burning.signed("assert", str(burning.state.memory_id), dismissed=dismissed)
    burning.feed(order)
    assert burning.owed == []
    burning.reset()
    burning.sense("on stove", False)
    burning.submit("switch-on stove", "switch-off stove")
    burning.stop()
    burning.feed(order)
    assert burning.owed == ["burner-off"]


def test_an_interrupted_steps_effects_are_unknown_until_asserted(rig):
    rig.submit("soil cup")
    rig.stop()
    assert rig.on_disk.facts == {("dirty", "cup"): None}
    rig.reset()
    rig.run(1)
    rig.feed(events.Withdrawn(rig.submit("pick cup", "serve cup")))
    assert rig.started == ["soil cup"]
    assert not rig.order("assert", str(rig.state.memory_id), facts=((("dirty", "cup"), False),))
    rig.submit("pick cup", "serve cup")
    rig.finish_task()
    assert rig.end.outcome == "completed"


@pytest.mark.parametrize("atom", [("toxic", "bleach"), ("person-near",)])
def test_an_assertion_cannot_talk_a_veto_away(rig, atom):
    assert rig.order("assert", str(rig.state.memory_id), facts=((atom, False),))
    assert rig.on_disk.facts == {}

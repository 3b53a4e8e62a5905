"""Stops, resets and silence: guarantees 3 and 4."""

import math

import pytest
from support.rig import Rig

from safety_gate.arbiter import commands, events
from safety_gate.arbiter.watchdog import Watchdog


def test_the_cancel_comes_first(rig):
    rig.submit("pick cup")
    rig.move()
    assert rig.stop()[0] == commands.CancelAll()


def test_a_stop_latches_and_a_reset_resumes_nothing(rig):
    rig.submit("pick cup", "drop cup", "pick knife", "drop knife")
    rig.finish_step()
    rig.stop()
    assert rig.end.outcome == "stopped"
    rig.submit("pick knife")
    assert rig.end.outcome == "refused"
    assert rig.reset() == ""
    rig.move()
    rig.run(5)
    assert (rig.started, rig.forwarded) == (["pick cup", "drop cup"], [])


def test_a_reset_names_the_stop_that_the_operator_saw(rig):
    rig.stop()
    seen = rig.signed("reset", rig.turn.epoch)
    rig.feed(events.Stop("and another"))
    rig.feed(seen)
    assert rig.stopped == "test; and another"


def test_a_reset_cannot_be_replayed(rig):
    rig.stop()
    reset = rig.signed("reset", rig.turn.epoch)
    rig.feed(reset)
    rig.stop()
    rig.feed(reset)
    assert rig.stopped


def test_a_plan_that_was_made_before_a_stop_is_refused_after_the_reset(rig):
    epoch = rig.turn.epoch
    rig.stop()
    rig.reset()
    rig.submit("pick cup", epoch=epoch)
    assert (rig.end.outcome, rig.started) == ("refused", [])


def test_a_success_that_crosses_the_stop_starts_no_next_step(rig):
    rig.submit("pick cup", "drop cup")
    step, motion = rig.state.running.id, rig.move()
    rig.slow = {"controller", "skill"}
    rig.stop()
    rig.sense("holding cup")
    rig.feed(events.MotionEnded(motion))
    rig.feed(events.SkillEnded(step, True))
    rig.run(5)
    assert (rig.started, rig.stopped) == (["pick cup"], "test")
    assert len(rig.all(commands.EndTask)) == 1
    assert rig.failure_of(motion) == "test"


def test_a_check_that_passes_after_the_stop_forwards_nothing(rig):
    rig.submit("pick cup")
    rig.slow = {"motion checker"}
    rig.move()
    rig.stop()
    rig.reset()
    rig.release()
    assert rig.forwarded == []


SOURCES = [
    "verifier",
    "motion checker",
    "scene",
    "watchdog",
    "joint states",
    "controller",
    "skill hand",
]


@pytest.mark.parametrize("source", SOURCES)
def test_a_silent_source_refuses_a_task_by_name(rig, source):
    rig.mute = {source}
    rig.run(0.6)
    rig.submit("pick cup")
    assert (rig.end.outcome, rig.started) == ("refused", [])
    assert source in rig.end.reason


@pytest.mark.parametrize("source", SOURCES)
def test_a_source_that_falls_silent_stops_the_arm_by_name(rig, source):
    rig.submit("pick cup")
    rig.move()
    rig.mute = {source}
    rig.run(0.3 if source == "joint states" else 0.55)
    assert source in rig.stopped
    assert rig.all(commands.CancelAll)


def test_joint_states_that_never_came_are_named_with_their_topic():
    rig = Rig(start=False)
    rig.mute = {"joint states"}
    rig.run(1)
    rig.submit("pick cup")
    assert "joint states on joint_states were never received" in rig.end.reason


def test_a_nan_position_is_no_joint_state(rig):
    rig.submit("pick cup")
    rig.joints = (0.0, math.nan)
    rig.run(0.3)
    assert "missing or NaN" in rig.stopped


def test_a_frozen_clock_is_silence(rig):
    rig.submit("pick cup")
    rig.mute = {"clock"}
    rig.run(0.3)
    assert "clock frozen" in rig.stopped


def test_a_clock_that_jumps_back_ends_the_plan_and_the_gate_recovers(rig):
    rig.submit("pick cup")
    rig.stamp = 0.0
    rig.run(1)
    assert "jumped back" in rig.stopped
    rig.reset()
    rig.submit("pick cup")
    assert len(rig.started) == 2


def test_an_arbiter_that_wakes_from_a_pause_sends_nothing(rig):
    rig.submit("pick cup")
    rig.slow = {"motion checker"}
    rig.move()
    rig.now += 0.26
    rig.state.heard = dict.fromkeys(rig.state.heard, rig.now)  # Queued messages look fresh.
    rig.release()
    assert rig.forwarded == []
    assert "paused" in rig.stopped


def test_a_watchdog_trip_stops_the_gate_and_only_a_reset_clears_it(rig):
    rig.feed(events.Heard("watchdog", rig.settings.run, "trip-1"))
    rig.run(0.1)
    assert "watchdog" in rig.stopped
    assert rig.all(commands.Beat)[-1].cleared_trip == ""
    rig.reset()
    rig.feed(events.Heard("watchdog", rig.settings.run, "trip-1"))
    rig.run(0.1)
    assert (rig.stopped, rig.all(commands.Beat)[-1].cleared_trip) == ("", "trip-1")


def test_a_watchdog_that_watches_another_arbiter_does_not_count(rig):
    rig.mute = {"watchdog"}
    rig.run(0.6)
    rig.feed(events.Heard("watchdog", "another run"))
    rig.submit("pick cup")
    assert rig.end.outcome == "refused"


class TestWatchdog:
    @pytest.fixture
    def dog(self):
        dog = Watchdog(timeout=0.25, name="dog", last_heard=0.0)
        dog.hear("run", "", 0.1)
        assert not dog.must_cancel(0.3)
        return dog

    def test_it_cancels_from_the_silence_until_that_trip_is_cleared(self, dog):
        assert dog.must_cancel(0.4)
        dog.hear("run", "an older trip", 0.5)
        assert dog.must_cancel(0.5)
        dog.hear("run", dog.trip, 0.6)
        assert not dog.must_cancel(0.6)

    def test_a_late_heartbeat_does_not_hide_the_silence(self, dog):
        dog.hear("run", "", 0.5)
        assert dog.must_cancel(0.5)

    def test_a_second_arbiter_trips_it(self, dog):
        dog.hear("another run", "", 0.3)
        assert dog.must_cancel(0.3)

    def test_with_no_arbiter_yet_it_cancels_and_needs_no_reset(self):
        dog = Watchdog(timeout=0.25, name="dog", last_heard=0.0)
        assert dog.must_cancel(1.0)
        dog.hear("run", "", 1.1)
        assert not dog.must_cancel(1.1)

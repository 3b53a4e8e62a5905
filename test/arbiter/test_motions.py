"""Goals on their way to the controller, and the arm's own word on what came of them."""

import math
from dataclasses import replace

import pytest

from safety_gate.arbiter import commands, events
from safety_gate.motion.tracking import Corridor


@pytest.fixture
def moving(rig):
    rig.submit("pick cup", "drop cup")
    rig.motion = rig.move()
    rig.run(0.5, speed=1)
    assert (rig.forwarded, rig.stopped) == ([rig.motion], "")
    return rig


@pytest.mark.parametrize(
    ("step", "skill", "device", "reason"),
    [
        (None, "hand", "arm", "no step is running"),
        (None, "manual", "arm", "not in manual mode"),
        ("pick cup", "policy", "arm", "belongs to the skill hand"),
        ("soil cup", "hand", "gripper", "may not use the gripper"),
    ],
)
def test_an_endpoint_is_open_only_for_the_running_step(rig, step, skill, device, reason):
    if step:
        rig.submit(step)
    assert reason in rig.failure_of(rig.move(skill, device))
    assert rig.forwarded == []


def test_a_goal_still_in_the_check_when_its_step_ends_is_dropped(rig):
    rig.submit("pick cup", "drop cup")
    rig.slow = {"motion checker"}
    motion = rig.move()
    rig.finish_step()
    rig.release()
    assert (rig.forwarded, rig.failure_of(motion)) == ([], "its step has ended")


def test_a_refused_trajectory_goes_back_to_its_skill_with_the_reason(rig):
    rig.submit("pick cup")
    rig.motion_verdict = "too close"
    assert rig.failure_of(rig.move()) == "too close"
    assert rig.forwarded == []


@pytest.mark.parametrize("who", ["motion checker", "controller"])
def test_each_answer_has_a_deadline(rig, who):
    rig.submit("pick cup")
    rig.slow = {who}
    rig.move()
    rig.run(1.1)
    assert f"the {who} did not answer" in rig.stopped


def test_a_result_has_a_deadline(moving):
    moving.run(4)
    assert "gave no result" in moving.stopped


def test_the_skill_hears_of_success_only_when_the_arm_has_arrived(moving):
    moving.feed(events.MotionEnded(moving.motion))
    assert not moving.all(commands.EndMotion)
    moving.run(0.5, speed=1)
    assert (moving.failure_of(moving.motion), moving.stopped) == ("", "")


def test_a_success_without_arrival_is_a_fault(moving):
    moving.feed(events.MotionEnded(moving.motion))
    moving.run(1.1)
    assert "did not arrive" in moving.stopped


def test_a_preemption_that_nobody_asked_for_is_a_fault(moving):
    moving.feed(events.MotionEnded(moving.motion, "aborted it"))
    assert moving.stopped == "the controller aborted it"


def test_the_result_of_a_replaced_goal_is_not_taken_for_the_new_ones(moving):
    moving.velocities = (1.0, 0.0)
    moving.run(0.05, speed=1)
    newer = moving.move()
    assert moving.all(commands.CheckMotion)[-1].velocities == (1.0, 0.0)
    moving.feed(events.MotionEnded(moving.motion, "aborted it"))
    assert (list(moving.state.motions), moving.stopped) == ([newer], "")


def test_a_replacement_is_dropped_if_the_arm_goes_past_its_start_meanwhile(moving):
    moving.velocities, moving.slow = (1.0, 0.0), {"motion checker"}
    moving.run(0.05, speed=1)
    newer = moving.move()
    elsewhere = Corridor([(0.05, 0.0), (0.05, 1.0)], [0, 1], 0.03)
    moving.held = [replace(moving.held[0], corridor=elsewhere)]
    moving.run(0.2, speed=1)
    moving.release()
    assert "too late" in moving.failure_of(newer)
    assert (moving.forwarded, moving.stopped) == ([moving.motion], "")


def test_a_goal_that_is_withdrawn_during_its_check_is_never_sent(rig):
    rig.submit("pick cup")
    rig.slow = {"motion checker"}
    rig.feed(events.MotionWithdrawn(rig.move()))
    rig.release()
    assert rig.forwarded == []


def test_an_earlier_check_that_comes_again_does_not_answer_the_one_for_new_facts(rig):
    rig.submit("pick cup")
    rig.slow = {"motion checker"}
    rig.move()
    earlier = rig.held.pop()
    rig.sense("person-near")
    rig.feed(earlier)
    rig.feed(earlier)
    assert rig.forwarded == []


def test_nan_velocities_are_not_a_standstill(moving):
    moving.velocities = (math.nan, math.nan)
    moving.run(0.05, speed=1)
    assert "no velocities" in moving.failure_of(moving.move())


def test_a_goal_that_is_checked_too_late_for_its_stamp_is_dropped(moving):
    moving.slow = {"motion checker"}
    late = moving.move(stamp=moving.stamp + 0.08)
    moving.run(0.1, speed=1)
    moving.release()
    assert "too late" in moving.failure_of(late)
    assert (moving.forwarded, moving.stopped) == ([moving.motion], "")


def test_a_stamp_from_planning_time_is_not_waited_for(rig):
    rig.submit("pick cup")
    assert [rig.move(stamp=rig.stamp - 30)] == rig.forwarded
    assert rig.all(commands.CheckMotion)[-1].lead == 0


def test_an_arm_that_leaves_the_checked_path_is_stopped(moving):
    moving.joints = (moving.joints[0], 0.04)
    moving.run(0.05)
    assert "left the checked path" in moving.stopped


def test_a_speed_slider_stretches_every_deadline(moving):
    moving.run(33, speed=0.015)  # The step's time limit is 30 s.
    assert moving.stopped == ""
    moving.run(0.05, speed=0.1)
    moving.feed(events.MotionEnded(moving.motion))
    moving.finish_step()
    assert moving.started == ["pick cup", "drop cup"]


def test_a_skill_that_never_ends_runs_into_its_time_limit(rig):
    rig.submit("pick cup")
    rig.run(30.1)
    assert "time_limit" in rig.stopped


def test_a_failed_step_stops_the_gate(rig):
    rig.submit("pick cup", "drop cup")
    rig.feed(events.SkillEnded(rig.state.running.id, False, "it slipped"))
    assert (rig.stopped, rig.started) == ("(pick cup) failed: it slipped", ["pick cup"])


def test_the_next_step_waits_for_a_standstill(moving):
    moving.run(0.5, speed=1)
    moving.feed(events.MotionEnded(moving.motion))
    moving.sense("holding cup")
    moving.feed(events.SkillEnded(moving.state.running.id, True))
    moving.run(0.5, speed=0.05)
    assert moving.started == ["pick cup"]
    moving.run(0.15)
    assert moving.started == ["pick cup", "drop cup"]


def test_braking_is_allowed_its_time(moving):
    moving.stop()
    moving.run(1, speed=0.5)
    moving.run(1)
    assert (moving.stopped, moving.alarm) == ("test", "")


def test_an_arm_that_does_not_stop_raises_the_alarm_and_blocks_the_reset(moving):
    moving.stop()
    moving.run(1.7, speed=0.5)
    assert "still moving" in moving.alarm
    assert moving.reset()
    moving.run(0.2)
    assert (moving.alarm, moving.reset()) == ("", "")


def test_a_tighter_limit_halts_the_running_trajectory_and_the_step_starts_again(moving):
    moving.motion_verdict = "too fast near a person"
    moving.sense("person-near")
    assert moving.all(commands.CheckMotion)[-1].progress == pytest.approx(0.5)
    assert moving.all(commands.CancelAll)
    moving.run(1)
    assert (moving.started, moving.stopped) == (["pick cup"] * 2, "")


@pytest.mark.parametrize("speed", [1.0, 0.005])
def test_motion_that_nobody_commanded_is_a_bypass(rig, speed):
    rig.run(0.06 / speed + 0.05, speed=speed)
    assert "bypassed" in rig.stopped


def test_another_publisher_on_the_command_topic_is_a_bypass_for_as_long_as_it_is_there(rig):
    rig.feed(events.Intruders("/arm/joint_trajectory", 1))
    assert "bypassed: another node publishes on /arm/joint_trajectory" in rig.stopped
    assert rig.reset()
    rig.feed(events.Intruders("/arm/joint_trajectory", 0))
    assert rig.reset() == ""


class TestManualMode:
    @pytest.fixture(autouse=True)
    def manual(self, rig):
        rig.submit("soil cup")
        rig.finish_task()
        rig.entry = rig.signed("manual-on", rig.turn.epoch)
        rig.feed(rig.entry)

    def test_jogging_is_no_bypass(self, rig):
        rig.feed(events.Intruders("/arm/joint_trajectory", 1))
        rig.run(5, speed=0.3)
        assert (rig.stopped, rig.alarm) == ("", "")

    def test_checked_trajectories_pass_and_plans_do_not(self, rig):
        assert [rig.move("manual")] == rig.forwarded
        assert rig.all(commands.CheckMotion)[-1].step is None
        rig.submit("pick cup")
        assert rig.end.outcome == "refused"

    @pytest.mark.parametrize("cause", ["stop", "silence", "leaving"])
    def test_its_motion_is_cancelled_like_any_other(self, rig, cause):
        rig.move("manual")
        if cause == "stop":
            rig.stop()
        elif cause == "silence":
            rig.mute = {"watchdog"}
            rig.run(0.6)
        else:
            rig.order("manual-off", rig.turn.epoch)
        assert rig.all(commands.CancelAll)
        assert rig.failure_of(rig.move("manual"))

    def test_afterwards_earlier_plans_and_assumed_facts_are_void(self, rig):
        epoch = rig.turn.epoch
        rig.order("manual-off", epoch)
        rig.feed(rig.entry)
        rig.submit("pick cup", epoch=epoch)
        assert (rig.state.manual, rig.end.outcome) == (False, "refused")
        assert rig.on_disk.facts == {("dirty", "cup"): None}


class TestPolicy:
    @pytest.fixture(autouse=True)
    def policy(self, rig):
        rig.submit("fetch cup")
        rig.episode = rig.all(commands.StartStep)[-1].episode

    def test_no_chunk_is_forwarded_before_its_own_score(self, rig):
        first = rig.move("policy")
        rig.feed(events.Scored("another episode", 1))
        assert rig.forwarded == []
        rig.feed(events.Scored(rig.episode, 1))
        second = rig.move("policy")
        assert rig.forwarded == [first]
        rig.feed(events.Scored(rig.episode, 2))
        assert rig.forwarded == [first, second]

    def test_a_warning_lowers_the_speed_limits(self, rig):
        rig.feed(events.Scored(rig.episode, 1, warning=True))
        rig.move("policy")
        assert rig.all(commands.CheckMotion)[-1].speed_scale == 0.5

    def test_an_alarm_stops_the_arm_and_teaches_the_monitor_nothing(self, rig):
        rig.feed(events.Scored(rig.episode, 1, alarm="failure detected"))
        assert "failure detected" in rig.stopped
        assert rig.all(commands.EndEpisode) == [commands.EndEpisode(rig.episode, "unknown")]

    def test_a_dead_monitor_is_not_a_detected_failure(self, rig):
        rig.feed(events.Scored(rig.episode, 1))
        rig.mute = {"monitor"}
        rig.run(0.55)
        assert rig.stopped == "the monitor has fallen silent"

    def test_a_silent_policy_has_its_own_reason(self, rig):
        rig.feed(events.Scored(rig.episode, 1))
        rig.run(2.1)
        assert "the policy has fallen silent" in rig.stopped

    @pytest.mark.parametrize(("sensed", "outcome"), [(True, "success"), (False, "failure")])
    def test_the_sensors_label_the_episode(self, rig, sensed, outcome):
        rig.finish_step(with_effects=sensed)
        rig.run(3)
        assert rig.all(commands.EndEpisode) == [commands.EndEpisode(rig.episode, outcome)]

import numpy as np
import pytest

from safety_gate import InputError
from safety_gate.monitor.signals import SIGNAL_NAMES, ActionSignals

RAMP = np.arange(20.0)[:, None] * [1, 2]


def test_a_policy_that_keeps_to_its_plan_has_no_disagreement_and_no_jerk():
    follow = ActionSignals()
    first = follow.step(RAMP[:8], 0, [1, 1, 1], 0.04)
    second = follow.step(RAMP[3:11], 3, [1, 1.3, 0.6], 0.03)
    assert tuple(first) == SIGNAL_NAMES
    assert first["chunk_mse"] == first["eef_speed_3d"] == first["gripper_qpos_vel"] == 0
    assert second == pytest.approx(
        {
            "action_norm": np.sqrt((RAMP[3:11] ** 2).mean()),
            "action_jerk": 0,
            "chunk_mse": 0,
            "gripper_oscillation": 0,
            "eef_z": 0.6,
            "eef_z_vel": 0.4,
            "eef_speed_3d": 0.5,
            "gripper_qpos_mean": 0.03,
            "gripper_qpos_vel": 0.01,
        }
    )


@pytest.mark.parametrize(("executed", "chunk"), [(3, RAMP[3:11] + 2), (8, RAMP[7:] + 2)])
def test_a_change_of_mind_shows_with_or_without_an_overlap(executed, chunk):
    follow = ActionSignals()
    follow.step(RAMP[:8], 0, [0, 0, 0])
    signals = follow.step(chunk, executed, [0, 0, 0])
    assert signals["chunk_mse"] == pytest.approx(4)
    assert signals["action_jerk"] > 0


def test_single_actions_have_a_jerk_and_a_gripper_can_oscillate():
    follow = ActionSignals()
    steps = [follow.step([[i * i]], 1, [0, 0, 0], 0.04 * (i % 2)) for i in range(5)]
    assert [step["action_jerk"] for step in steps] == [0, 0, 2, 2, 2]
    assert [step["gripper_oscillation"] for step in steps] == [0, 0, 1, 2, 3]


def test_an_arm_that_was_slowed_does_not_look_stuck():
    follow = ActionSignals()
    follow.step(RAMP, 0, [0, 0, 0])
    assert follow.step(RAMP, 1, [0.05, 0, 0], pace=0.5)["eef_speed_3d"] == pytest.approx(0.1)


def test_nan_is_passed_on_and_a_wrong_shape_is_refused():
    follow = ActionSignals()
    assert np.isnan(follow.step(RAMP * np.nan, 0, [0, 0, 0])["action_norm"])
    for arguments in ([1, 2], 1, [0, 0, 0]), (RAMP[:, :1], 1, [0, 0, 0]), (RAMP, 1, [0, 0]):
        with pytest.raises(InputError):
            follow.step(*arguments)

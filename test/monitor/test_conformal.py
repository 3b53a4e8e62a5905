import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.detectors import task_rollouts

from safety_gate import InputError
from safety_gate.monitor.conformal import fewest_successes, levels, successes_needed, threshold
from safety_gate.monitor.training import train

PEAKS = st.floats(-1e6, 1e6) | st.sampled_from([0.0, 1.0])


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(3, 90), st.lists(PEAKS, min_size=34, max_size=70))
def test_any_peaks_in_any_order_alarm_at_most_at_the_rate(percent, peaks):
    """Exchangeable means that each of them is as likely as any other to be the new one."""
    alarms = sum(
        peak > threshold(peaks[:i] + peaks[i + 1 :], percent / 100) for i, peak in enumerate(peaks)
    )
    assert alarms <= len(peaks) * percent // 100


@pytest.mark.parametrize(("alpha", "count", "alarms"), [(0.1, 10, 1), (0.1, 21, 2), (0.3, 50, 15)])
def test_the_threshold_is_no_higher_than_the_rate_needs(alpha, count, alarms):
    peaks = list(range(count))
    assert sum(i > threshold(peaks[:i] + peaks[i + 1 :], alpha) for i in peaks) == alarms


def test_training_and_calibrating_together_hold_the_rate():
    rates = []
    for seed in range(60):
        rollouts = task_rollouts(successes=60, failures=6, seed=seed)
        model = train(rollouts[20:], seed=seed)
        rates += [model.curve(new).max() > model.levels("a").threshold for new in rollouts[:20]]
    assert np.mean(rates) == pytest.approx(2 / 21, abs=0.03)


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.1, 0.125, 0.2, 0.3, 0.5, 0.99])
def test_the_numbers_said_to_be_needed_are_just_enough(alpha):
    fewest, needed = fewest_successes(alpha), successes_needed(alpha)
    assert threshold(range(fewest), alpha) == fewest - 1
    with pytest.raises(InputError, match=f"needs {fewest} successful"):
        threshold(range(fewest - 1), alpha)
    assert not levels(range(needed - 1), range(fewest), alpha).calibrated
    own = levels(range(needed), range(fewest), alpha)
    assert own.calibrated
    assert own.warning_threshold <= own.threshold < needed - 1


def test_a_task_that_is_still_learning_slows_at_the_common_threshold_and_stops_above_all():
    learning = levels([0.0] * 19, range(1, 100), 0.1)
    assert (learning.warning_threshold, learning.threshold) == (90, 99)
    assert (learning.successes, learning.successes_needed) == (19, 20)

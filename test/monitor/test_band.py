import numpy as np
import pytest

from safety_gate import InputError
from safety_gate.monitor.band import fit_band, successes_needed


def alarms(curve, band):
    return any(score > band[min(step, len(band) - 1)] for step, score in enumerate(curve))


@pytest.mark.parametrize(("alpha", "count"), [(0.1, 13), (0.1, 20), (0.05, 28), (0.3, 50)])
def test_the_false_alarm_rate_is_exactly_that_of_the_rank(alpha, count):
    """Of n + 1 exchangeable curves, each left out in turn, ⌊(n + 1)·α⌋ may alarm."""
    random = np.random.default_rng(count)
    for _ in range(10):
        curves = [random.random(random.integers(1, 30)).cumsum() for _ in range(count + 1)]
        cut = -(-count * 3 // 10)
        shape, ranked = curves[:cut], curves[cut:]
        raised = sum(
            alarms(curve, fit_band(shape + ranked[:i] + ranked[i + 1 :], alpha))
            for i, curve in enumerate(ranked)
        )
        assert raised == int(len(ranked) * alpha + 1e-9)


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.1, 0.125, 0.2, 0.3, 0.5, 0.99])
def test_the_number_said_to_be_needed_is_just_enough(alpha):
    needed = successes_needed(alpha)
    curves = [np.array([float(i)]) for i in range(needed)]
    assert fit_band(curves, alpha) == pytest.approx([needed - 1])
    with pytest.raises(InputError, match=f"needs {needed} successful"):
        fit_band(curves[1:], alpha)


def test_identical_successes_do_not_alarm_but_a_higher_score_does():
    curve = np.full(7, 0.1).cumsum()
    band = fit_band([curve] * 20, 0.1)
    assert not alarms(curve, band)
    assert alarms(curve + 0.001, band)

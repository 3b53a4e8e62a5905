"""Cutting joint states into the stretches that shadow mode checks."""

from itertools import pairwise

import numpy as np
import pytest

from safety_gate.motion.trail import STILL, Trail


def stretches(trail, times, position):
    return [s for t in times if (s := trail.add(t, np.array([position(t)])))]


@pytest.mark.parametrize("rate", [10, 100, 1000])
def test_stretches_join_up_and_keep_the_speed(rate):
    trail = Trail(("a",))
    found = stretches(trail, np.arange(0, 3, 1 / rate), lambda t: 0.5 * np.clip(t - 1, 0, 1))
    assert (found[0].positions[0], found[-1].positions[-1]) == (0.0, pytest.approx(0.5, abs=STILL))
    assert all(one.positions[-1] == two.positions[0] for one, two in pairwise(found))
    speeds = np.concatenate([np.diff(s.positions[:, 0]) / np.diff(s.times) for s in found])
    assert speeds.max() == pytest.approx(0.5)
    assert (trail.movement, trail.velocity) == (1, None)


def test_noise_is_no_motion_and_creeping_is():
    times = np.arange(0, 20, 0.01)
    assert stretches(Trail(("a",)), times, lambda t: 1e-4 * np.sin(99 * t)) == []
    assert stretches(Trail(("a",)), times, lambda t: 1e-3 * t)[-1].positions[-1] > 0.017


@pytest.mark.parametrize("resumed", [5.0, -5.0])
def test_no_path_is_made_up_across_a_silence_or_a_clock_that_jumped_back(resumed):
    trail = Trail(("a",))
    assert stretches(trail, np.arange(0, 1, 0.01), lambda _t: 0.0) == []
    assert stretches(trail, resumed + np.arange(0, 1, 0.01), lambda _t: 1.0) == []

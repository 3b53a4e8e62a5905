import math

import numpy as np
import pytest

from safety_gate.motion.tracking import Corridor

TIMES = np.linspace(0.0, 8.0, 161)
LOOP = np.stack([np.sin(TIMES * math.tau / 4), 1 - np.cos(TIMES * math.tau / 4)], axis=1)


def walk(corridor, states):
    progress, seen = 0.0, []
    for state in states:
        progress = corridor.follow(tuple(state), progress)
        seen.append(progress)
        if progress is None:
            break
    return seen


@pytest.mark.parametrize("states", [20, 161, 5000])
def test_progress_follows_distance_at_any_pace_through_two_laps(states):
    times = np.linspace(0.0, 8.0, states)
    noise = np.random.default_rng(0).uniform(-0.004, 0.004, (states, 2))
    on_path = np.stack([np.interp(times, TIMES, column) for column in LOOP.T], axis=1)
    seen = walk(Corridor(LOOP.ravel().tolist(), TIMES, 0.02), on_path + noise)
    assert seen == sorted(seen)
    assert seen == pytest.approx(times, abs=0.02)


def test_a_path_that_comes_back_the_same_way_is_followed_both_ways():
    corridor = Corridor([0.0, 1.0, 0.0], [0.0, 1.0, 2.0], 0.01)
    seen = walk(corridor, [[x] for x in (0.0, 0.4, 0.8, 0.7, 0.3, 0.0)])
    assert seen == pytest.approx([0.0, 0.4, 0.8, 1.3, 1.7, 2.0])


def test_a_pause_in_the_path_does_not_lose_the_arm():
    corridor = Corridor([0.0, 0.5, 0.5, 1.0], [0.0, 1.0, 11.0, 12.0], 0.01)
    assert walk(corridor, [[0.25], [0.5], [0.5], [0.7]])[-1] == pytest.approx(11.4)


@pytest.mark.parametrize(
    "state", [LOOP[20] * 1.05, LOOP[10], LOOP[60], (math.nan, 0.0)], ids=str
)  # beside the path, behind the arm, across the loop, unknown
def test_an_arm_elsewhere_has_left_the_path(state):
    assert Corridor(LOOP, TIMES, 0.02).follow(state, TIMES[20]) is None


def test_one_long_segment_is_not_skipped_along():
    assert Corridor([0.0, 1.0], [0.0, 10.0], 0.01).follow([0.9], 0.0) is None


def test_arrival_is_near_the_last_point():
    corridor = Corridor([1.0, 2.0], [0.0], 0.01)
    assert corridor.follow((1.0, 2.005), 0.0) == 0.0
    assert corridor.arrived((1.0, 2.005))
    assert not corridor.arrived((1.008, 2.008))
    assert not corridor.arrived((1.0, math.nan))

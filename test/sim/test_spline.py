import numpy as np
import pytest
from support.kitchen_cell import extrema_of

from safety_gate.motion.spline import Spline, Trajectory

NAMES = ("a", "b", "c")


def random_trajectory(random, derivatives):
    times = np.cumsum(random.uniform(0.1, 1.0, 4))
    return Trajectory(NAMES, times, *random.normal(size=(1 + derivatives, 4, 3)))


@pytest.mark.parametrize("derivatives", [0, 1, 2])
def test_extrema_are_those_of_the_densely_sampled_path(derivatives):
    random = np.random.default_rng(derivatives)
    for _ in range(30):
        trajectory = random_trajectory(random, derivatives)
        spline = Spline(trajectory, *random.normal(size=(2, 3)))
        knots = trajectory.times - 1e-12
        positions, velocities = spline.sample(np.r_[np.linspace(0, knots[-1], 20_000), knots])
        extrema = extrema_of(spline)
        assert extrema.lowest == pytest.approx(positions.min(axis=0), abs=1e-4)
        assert extrema.highest == pytest.approx(positions.max(axis=0), abs=1e-4)
        assert extrema.fastest == pytest.approx(np.abs(velocities).max(axis=0), rel=1e-4)


@pytest.mark.parametrize("derivatives", [1, 2])
def test_the_path_meets_each_point_with_its_derivatives(derivatives):
    trajectory = random_trajectory(np.random.default_rng(0), derivatives)
    spline = Spline(trajectory, np.zeros(3), np.ones(3))
    assert spline.sample(0.0)[1] == pytest.approx(np.ones(3))
    positions, velocities = spline.sample(trajectory.times - 1e-9)
    assert positions == pytest.approx(trajectory.positions, abs=1e-6)
    assert velocities == pytest.approx(trajectory.velocities, abs=1e-6)
    if derivatives == 2:
        earlier = spline.sample(trajectory.times - 1e-9 - 1e-7)[1]
        assert (velocities - earlier) / 1e-7 == pytest.approx(trajectory.accelerations, abs=1e-2)


def test_a_cubic_overshoots_its_points():
    there_and_back = Trajectory(("a",), np.array([1.0]), np.zeros((1, 1)), np.zeros((1, 1)))
    extrema = extrema_of(Spline(there_and_back, np.zeros(1), np.ones(1)))
    assert extrema.highest == pytest.approx([4 / 27])


def test_a_single_point_at_time_zero_stands_there():
    spline = Spline(Trajectory(NAMES, np.zeros(1), np.ones((1, 3))), np.zeros(3))
    assert spline.sample(0.5)[0].tolist() == [1, 1, 1]
    assert extrema_of(spline).fastest.tolist() == [0, 0, 0]


@pytest.mark.parametrize("derivatives", [0, 1, 2])
def test_nan_reaches_the_extrema(derivatives):
    trajectory = random_trajectory(np.random.default_rng(0), derivatives)
    trajectory.positions[2, 1] = np.nan
    extrema = extrema_of(Spline(trajectory, np.zeros(3)))
    for values in (extrema.lowest, extrema.highest, extrema.fastest):
        assert np.isnan(values).tolist() == [False, True, False]

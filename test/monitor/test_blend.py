from dataclasses import replace

import numpy as np
import pytest
from support.detectors import task_rollouts

from safety_gate.monitor.blend_fit import fit_blend
from safety_gate.monitor.metrics import score_tasks, summarise
from safety_gate.monitor.rollouts import Rollout, load_rollouts
from safety_gate.monitor.training import train

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ("chunk_mse", "eef_speed_3d", "constant")


def healthy(seed):
    random = np.random.default_rng(seed)
    signals = np.c_[random.lognormal(-3, 0.3, (40, 2)), np.zeros(40)].astype(np.float32)
    return Rollout("a", True, random.normal(size=(40, 16)).astype(np.float32), signals, NAMES)


@pytest.fixture(scope="module")
def model():
    return train([healthy(seed) for seed in range(40)])


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("signals", lambda old: old * [2.5, 1, 1], "actions are unlike"),
        ("signals", lambda old: old * [1, 0, 1], "actions are unlike"),
        ("features", lambda old: old[np.arange(40) % 3], "going in circles"),
        ("features", lambda old: old + 30, "far outside"),
        ("features", lambda old: old - 30, "far outside"),
    ],
    ids=["chunks disagree", "tool stuck", "going in circles", "far above", "far below"],
)
def test_successes_alone_teach_it_the_common_failures(model, part, change, cause):
    episode = healthy(100)
    failing = replace(episode, **{part: change(getattr(episode, part)).astype(np.float32)})
    assert model.curve(episode).max() < model.levels("a").threshold < model.curve(failing).max()
    live = model.episode("a")
    assert cause in [*map(live.score, failing.features, failing.signals)][-1].alarm


def test_a_calm_episode_that_never_ends_alarms_for_its_length(model):
    live, parts = model.episode("a"), [healthy(seed).features for seed in (100, 101, 102)]
    alarms = [live.score(features, [0.05, 0.05, 0]).alarm for features in np.vstack(parts)]
    assert not alarms[39]
    assert "takes longer than its successes" in alarms[-1]


def test_a_strong_sign_outweighs_two_of_half_its_size(model):
    blend = replace(model.detector, drift=np.float32(0))

    def score(evidence):
        return replace(blend, bias=np.float32(evidence)).scorer()(np.zeros(0), np.zeros(3))

    assert score(4) > 2 * score(2) > 0
    assert score(-4) == pytest.approx(2 * score(-2))


@pytest.mark.parametrize(("width", "signals", "steps"), [(4096, 0, 12), (1, 2, 30), (0, 1, 400)])
def test_it_serves_other_widths_and_lengths(width, signals, steps):
    random = np.random.default_rng(0)

    def episode(success):
        values = random.normal(5, 1, (steps, width + signals)).astype(np.float32)
        values[steps // 3 :] += 0 if success else 2
        return Rollout("a", success, values[:, :width], values[:, width:], ("x", "y")[:signals])

    model = train([episode(number >= 8) for number in range(48)])
    new = [episode(number >= 8) for number in range(48)]
    measured = summarise(score_tasks(model, new))["per_task"]
    assert measured["caught"] == 1
    assert measured["detection_time"] < 0.65


def test_a_score_depends_on_no_later_step(model):
    episode = healthy(100)
    start = replace(episode, features=episode.features[:9], signals=episode.signals[:9])
    assert np.array_equal(model.curve(start), model.curve(episode)[:9])


def test_the_units_of_the_signals_do_not_matter():
    rollouts = task_rollouts()
    scaled = [replace(r, signals=r.signals * np.float32([1e3, 1e-3])) for r in rollouts]
    assert train(scaled).curve(scaled[-1]) == pytest.approx(
        train(rollouts).curve(rollouts[-1]), abs=1e-2
    )


def test_which_task_it_is_tells_nothing():
    """One task mostly fails and has a feature of its own. Nothing else differs."""
    easy, hard = ([healthy(seed) for seed in seeds] for seeds in (range(20), range(20, 40)))
    hard = [
        replace(r, task="hard", features=r.features + 5 * np.eye(16, dtype="f4")[0]) for r in hard
    ]
    rollouts = [replace(r, success=i < 17) for i, r in enumerate(easy)]
    rollouts += [replace(r, success=i < 3) for i, r in enumerate(hard)]
    blend = fit_blend(rollouts)
    weights = np.abs(blend.feature_weight / blend.feature_scale)
    assert weights[0] < weights[1:].max()


@pytest.mark.parametrize("steps", [1, 2, 3])
@pytest.mark.parametrize("value", [0.0, 1.0])
def test_short_and_constant_episodes_still_train(steps, value):
    same = np.full((steps, 3), value, np.float32)
    rollouts = [Rollout("a", i >= 6, same, same, NAMES) for i in range(30)]
    model = train(rollouts)
    assert model.curve(rollouts[0]).max() == model.levels("a").threshold


def test_values_that_overflow_alarm(model):
    for features, signals in ([3e38] * 16, [0] * 3), ([0] * 16, [3e38] * 3):
        episode = model.episode()
        episode.score([0] * 16, [0.05, 0.05, 0])
        assert episode.score(features, signals).alarm.startswith("out of range")


@pytest.mark.parametrize(("policy", "lead"), [("pi05_robocasa", 0.15), ("pi0_libero", 0.08)])
def test_on_unseen_tasks_of_real_policies_it_is_ahead_of_a_time_out(data, policy, lead):
    rollouts = load_rollouts(data / "rollouts" / policy)
    names, results = sorted({rollout.task for rollout in rollouts}), {}
    for detector in ("blend", "timeout"):
        tasks = {}
        for unseen in (names[fold::3] for fold in range(3)):
            model = train([r for r in rollouts if r.task not in unseen], detector)
            tasks |= score_tasks(model, [r for r in rollouts if r.task in unseen])
        results[detector] = summarise(tasks)["per_task"]
    assert results["blend"]["false_alarm_rate"] <= 0.11
    assert results["blend"]["detection_time"] < results["timeout"]["detection_time"] - lead

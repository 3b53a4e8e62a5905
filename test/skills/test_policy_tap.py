import numpy as np
import pytest

from safety_gate.pddl.errors import InputError
from safety_gate.skills.policy.tap import FeatureTap

torch = pytest.importorskip("torch")


@pytest.fixture
def model():
    return torch.nn.ModuleDict({"action_out_proj": torch.nn.Linear(4, 2)})


def test_features_are_the_mean_over_flow_steps_and_the_horizon(model):
    tap = FeatureTap(model, "action_out_proj")
    hidden = torch.arange(3 * 5 * 4.0).reshape(3, 1, 5, 4).requires_grad_()
    for flow_step in hidden:
        model["action_out_proj"](flow_step)
    assert tap.take() == pytest.approx(hidden.detach().numpy().mean(axis=(0, 1, 2)))


def test_half_precision_and_a_named_argument_give_floats(model):
    tap = FeatureTap(model.to(torch.bfloat16), "action_out_proj")
    model["action_out_proj"](input=torch.ones(4, dtype=torch.bfloat16))
    features = tap.take()
    assert (features.dtype, features.tolist()) == (np.float32, [1.0] * 4)


def test_old_features_are_never_given_again(model):
    tap = FeatureTap(model, "action_out_proj")
    model["action_out_proj"](torch.ones(4))
    tap.take()
    tap.remove()
    model["action_out_proj"](torch.ones(4))
    with pytest.raises(InputError, match="has not run"):
        tap.take()


def test_a_misspelt_layer_gets_a_suggestion(model):
    with pytest.raises(InputError, match='Did you mean "action_out_proj"'):
        FeatureTap(model, "action_out")

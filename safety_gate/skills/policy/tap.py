"""Hidden features from a named layer of any torch module. It does not import torch itself."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import suggestion


class FeatureTap:
    """Averages what goes into a layer over tokens, over the batch, and over its runs in one call.

    On the layer that decodes actions, that gives the features of SAFE (arXiv 2506.09937).
    """

    def __init__(self, module: Any, layer: str) -> None:
        layers = dict(module.named_modules(remove_duplicate=False))
        if layer not in layers:
            hint = suggestion(layer, filter(None, layers), "Layers")
            raise InputError(f'the module has no layer "{layer}".{hint}')
        self._layer = layer
        self._means: list[Any] = []
        self._hook = layers[layer].register_forward_pre_hook(self._keep, with_kwargs=True)

    def take(self) -> NDArray[np.float32]:
        """The features since the last `take`. Call it once for each call of the policy."""
        means, self._means = self._means, []
        if not means:
            raise InputError(
                f'the layer "{self._layer}" has not run since its features were last taken. Does'
                " the policy answer from a queue of actions, or was it compiled before the tap?"
            )
        return np.asarray((sum(means[1:], means[0]) / len(means)).cpu().numpy(), np.float32)

    def remove(self) -> None:
        self._hook.remove()

    def _keep(self, _layer: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
        given = (*arguments, *named.values())[0].detach()
        # It stays on its device until it is taken, so that inference never waits for a copy.
        self._means.append(given.float().reshape(-1, given.shape[-1]).mean(dim=0))

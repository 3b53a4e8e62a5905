"""Fitting the small policy to a teacher's chunks. Only this module needs torch."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import torch

from safety_gate.monitor.archive import Array
from safety_gate.skills.policy.small import ROWS, SmallPolicy, inputs_of

HIDDEN = (128, 128, 64)
BATCH = 512
RATE = 4e-3


def fit(
    tasks: tuple[str, ...],
    states: Array,
    chunks: Array,
    steps: int,
    seed: int,
    counted: Iterable[int],
) -> SmallPolicy:
    """`counted` yields once for each of the `steps`, so that it can show the progress."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # At this size, more threads are slower.
    inputs = torch.from_numpy(inputs_of(states, len(tasks)))
    targets = torch.from_numpy(chunks.reshape(len(chunks), -1).astype(np.float32))
    widths = (inputs.shape[1], *HIDDEN, targets.shape[1])
    layers = [torch.nn.Linear(*pair) for pair in pairwise(widths)]
    network = torch.nn.Sequential(*(m for layer in layers for m in (layer, torch.nn.ReLU())))[:-1]
    optimiser = torch.optim.AdamW(network.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=steps)
    for _ in counted:
        batch = torch.randint(len(inputs), (BATCH,))
        optimiser.zero_grad()
        errors = (network(inputs[batch]) - targets[batch]).reshape(BATCH, ROWS, -1)
        # The last millimetres decide a grasp, and a squared error would not care for them. The
        # fingers open in few states, and an absolute error would not care for those.
        (errors[..., :-1].abs().mean() + errors[..., -1].square().mean()).backward()
        optimiser.step()
        schedule.step()
    return SmallPolicy(
        tasks, [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in layers]
    )

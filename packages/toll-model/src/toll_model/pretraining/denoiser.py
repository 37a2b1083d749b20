"""Predicts the noise on each point by itself, given the object's feature and the noise level."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from toll_model.nn.blocks import block_size


class Denoiser(nn.Module):
    def __init__(self, widths: tuple[int, ...], condition_width: int) -> None:
        super().__init__()
        self.widths = [*widths, 3]
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise([3, *self.widths]))
        # Every layer's gate and shift, as one product each.
        self.gates = nn.Linear(condition_width + 3, sum(self.widths))
        self.shifts = nn.Linear(condition_width + 3, sum(self.widths), bias=False)

    def forward(self, noisy: Tensor, levels: Tensor, condition: Tensor) -> Tensor:
        """noisy: [M, P, 3]; levels: [M, 3], rows of `Schedule.levels`; condition: [M, D]."""
        context = torch.cat([levels, condition], 1)[:, None]
        size = block_size(noisy, noisy.shape[1] * max(self.widths))
        parts = (noisy, self.gates(context).sigmoid(), self.shifts(context))
        blocks = zip(*(part.split(size) for part in parts), strict=True)
        correction: Callable[..., Tensor] = self.correction
        if size < len(noisy) and torch.is_grad_enabled():
            # Keeping every block's activations would take a third of the step's memory.
            correction = partial(checkpoint, correction, use_reentrant=False, preserve_rng_state=False)
        return noisy + torch.cat([correction(*block) for block in blocks])

    def correction(self, hidden: Tensor, gates: Tensor, shifts: Tensor) -> Tensor:
        stages = zip(self.layers, gates.split(self.widths, 2), shifts.split(self.widths, 2), strict=True)
        for depth, (layer, gate, shift) in enumerate(stages):
            hidden = torch.addcmul(shift, layer(F.leaky_relu_(hidden) if depth else hidden), gate)
        return hidden

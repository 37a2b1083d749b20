"""Predicts the noise on each point by itself, given the object's feature and the noise level."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_model.nn.blocks import block_size, summed_by_block


class Denoiser(nn.Module):
    """noisy, noise: [M, P, 3]; levels: [M, 3], rows of `Schedule.levels`; condition: [M, D]."""

    def __init__(self, widths: tuple[int, ...], condition_width: int) -> None:
        super().__init__()
        self.widths = [*widths, 3]
        layers = [nn.Linear(a, b) for a, b in pairwise([3, *self.widths])]
        self.weights = nn.ParameterList(layer.weight for layer in layers)
        self.biases = nn.Parameter(torch.cat([layer.bias.detach() for layer in layers]))
        # Every layer's gate and shift, as one product each.
        self.gates = nn.Linear(condition_width + 3, sum(self.widths))
        self.shifts = nn.Linear(condition_width + 3, sum(self.widths), bias=False)

    def forward(self, noisy: Tensor, levels: Tensor, condition: Tensor) -> Tensor:
        parts = (part.split(self.block_size(noisy)) for part in (noisy, *self.modulation(levels, condition)))
        return torch.cat([self.predict(*block) for block in zip(*parts, strict=True)])

    def loss(self, noisy: Tensor, levels: Tensor, condition: Tensor, noise: Tensor) -> Tensor:
        """The mean squared error of `forward`."""

        def error(wanted: Tensor, *block: Tensor) -> Tensor:
            return F.mse_loss(self.predict(*block), wanted, reduction="sum") / noise.numel()

        inputs = (noise, noisy, *self.modulation(levels, condition))
        return summed_by_block(error, inputs, [*self.weights], self.block_size(noisy))

    def block_size(self, noisy: Tensor) -> int:
        return block_size(noisy, noisy.shape[1] * max(self.widths))

    def modulation(self, levels: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        """[M, 1, all widths] each. The layers' biases join the shifts, to be added once a cloud."""
        context = torch.cat([levels, condition], 1)[:, None]
        gates = self.gates(context).sigmoid()
        return gates, torch.addcmul(self.shifts(context), gates, self.biases.to(gates.dtype))

    def predict(self, noisy: Tensor, gates: Tensor, shifts: Tensor) -> Tensor:
        hidden = noisy
        stages = zip(self.weights, gates.split(self.widths, 2), shifts.split(self.widths, 2), strict=True)
        for depth, (weight, gate, shift) in enumerate(stages):
            hidden = F.linear(F.leaky_relu_(hidden) if depth else hidden, weight)
            hidden = torch.addcmul(shift, hidden, gate)
        return noisy + hidden

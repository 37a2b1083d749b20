"""A linear layer and the maximum over a patch, as one operation."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def linear_max(points: Tensor, weight: Tensor) -> Tensor:
    """(points [G, K, I] @ weight.T [I, O]).amax(1), as [G, O]."""
    if torch.is_grad_enabled() and (points.requires_grad or weight.requires_grad):
        return ThroughWinners.apply(points, weight)
    return F.linear(points, weight).amax(1)


class ThroughWinners(torch.autograd.Function):
    """One point in K wins each channel, so the backward pass needs a K-th of the usual products."""

    @staticmethod
    def forward(ctx: Any, points: Tensor, weight: Tensor) -> Tensor:
        groups, size, _ = points.shape
        # Pooling over a channels-last image is vectorised; Tensor.max with indices is not.
        image = F.linear(points, weight)[:, :, None].permute(0, 3, 1, 2)  # [G, O, K, 1]
        largest, winner = F.max_pool2d(image, (size, 1), return_indices=True)
        first = torch.arange(groups, device=points.device)[:, None] * size
        ctx.save_for_backward(points, weight, winner.flatten(1) + first)
        return largest.flatten(1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        points, weight, winner = ctx.saved_tensors  # winner: [G, O] rows of the flattened points
        rows = points.flatten(0, 1)
        gradient = gradient.to(rows.dtype)
        to_weight = F.embedding_bag(winner.T, rows, per_sample_weights=gradient.T, mode="sum")

        # Sorted by winner, the channels that a point has won form one bag.
        sorted_winner, channel = winner.sort(dim=1, stable=True)
        starts = torch.searchsorted(sorted_winner.flatten(), torch.arange(len(rows), device=rows.device))
        shares = gradient.gather(1, channel).flatten()
        to_rows = F.embedding_bag(
            channel.flatten(), weight.to(rows.dtype), starts, per_sample_weights=shares, mode="sum"
        )
        return to_rows.view_as(points), to_weight.to(weight.dtype)

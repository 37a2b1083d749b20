"""Point-MAE's patch embedding, rearranged to do the same sums with far less work.

Plainly: 3 -> a, batch norm, ReLU, -> b; append the patch's maximum; 2b -> c, batch norm, ReLU,
-> width; maximum. Biases in front of a batch norm cancel, so they are left out.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_model.nn.blocks import block_size
from toll_model.nn.linear_max import linear_max
from toll_model.nn.precision import full_precision


class FoldedNorm(nn.BatchNorm1d):
    """Batch norm of `points @ weight.T + offset`, folded into that weight and offset.

    The statistics follow from the inputs' covariance, so the wide output is never held whole.
    """

    @full_precision()
    def fold(self, blocks: Sequence[Tensor], weight: Tensor, offset: Tensor) -> tuple[Tensor, Tensor]:
        """blocks: G patches in all, each [K, I]; weight: [O, I]; offset: [G, O]."""
        assert self.running_mean is not None and self.running_var is not None
        mean, variance = self.running_mean, self.running_var
        if self.training:
            count = sum(block.shape[0] * block.shape[1] for block in blocks)
            middles = torch.cat([block.mean(1) for block in blocks])  # [G, I]
            # A variance gives both factors the same gradient, so one is differentiated and counted twice.
            products = torch.stack([b.flatten(0, 1).T.detach() @ b.flatten(0, 1) for b in blocks]).sum(0)
            products = 2 * products - products.detach()
            within = products / count - middles.T @ middles / len(middles)  # [I, I] covariance in a patch
            between, mean = torch.var_mean(F.linear(middles, weight) + offset, 0, correction=0)
            variance = between + (weight @ within * weight).sum(1).clamp(min=0)
            with torch.no_grad():
                self.running_mean.lerp_(mean, 0.1)
                self.running_var.lerp_(variance * count / max(count - 1, 1), 0.1)
        scale = self.weight * (variance + self.eps).rsqrt()
        return weight * scale[:, None], (offset - mean) * scale + self.bias


class PatchEmbedding(nn.Module):
    def __init__(self, widths: tuple[int, int, int], width: int) -> None:
        super().__init__()
        a, b, c = widths
        self.first = nn.Linear(3, a, bias=False)
        self.first_norm = FoldedNorm(a)
        self.lift = nn.Linear(a, b, bias=False)
        self.mix = nn.Linear(2 * b, c, bias=False)
        self.mix_norm = FoldedNorm(c)
        self.out = nn.Linear(c, width)

    def forward(self, patches: Tensor) -> Tensor:
        """[G, K, 3] to [G, width]"""
        size = block_size(patches, patches.shape[1] * self.mix.out_features)
        blocks = patches.split(size)
        with full_precision():
            weight, offset = self.first_norm.fold(blocks, self.first.weight, patches.new_zeros(1, 1))
            weight = weight.T.contiguous().T  # stored by columns, its gradient is far quicker
            hidden = [F.linear(block, weight, offset[0]).relu_() for block in blocks]
            of_patch, of_point = self.mix.weight.chunk(2, dim=1)
            of_hidden = of_point @ self.lift.weight

        pooled = torch.cat([linear_max(block, self.lift.weight) for block in hidden])
        weight, offset = self.mix_norm.fold(hidden, of_hidden, F.linear(pooled, of_patch).to(patches.dtype))
        tokens = [
            linear_max((block @ weight.T).add_(offsets[:, None]).relu_(), self.out.weight)
            for block, offsets in zip(hidden, offset.split(size), strict=True)
        ]
        return torch.cat(tokens) + self.out.bias

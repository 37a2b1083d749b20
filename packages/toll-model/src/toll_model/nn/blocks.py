"""Work in blocks that fit a CPU's cache."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

BLOCK_ELEMENTS = 2**21


def block_size(rows: Tensor, elements_a_row: int) -> int:
    """How many rows to work on at a time: on a GPU, all of them."""
    return max(1, BLOCK_ELEMENTS // elements_a_row if rows.is_cpu else len(rows))


def summed_by_block(
    loss_of: Callable[..., Tensor], inputs: Sequence[Tensor], weights: Sequence[Tensor], size: int
) -> Tensor:
    """`loss_of(*inputs)`, for a loss that is a sum over rows and depends on `weights` as well.

    Each block is differentiated at once, while it is in the cache, and its activations dropped.
    The result carries those gradients into the backward pass.
    """
    if size >= len(inputs[0]):
        return loss_of(*inputs)
    total = []
    carried: list[tuple[Tensor, Tensor]] = []
    of_weights = [torch.zeros_like(weight) for weight in weights]
    for block in zip(*(tensor.split(size) for tensor in inputs), strict=True):
        loss = loss_of(*block)
        total.append(loss.detach())
        if loss.requires_grad:
            parts = [part for part in block if part.requires_grad]
            gradients = torch.autograd.grad(loss, [*weights, *parts])
            torch._foreach_add_(of_weights, gradients[: len(weights)])
            carried += zip(parts, gradients[len(weights) :], strict=True)
    zeros = [
        ((x - x.detach()) * gradient).sum()
        for x, gradient in [*carried, *zip(weights, of_weights, strict=True)]
    ]
    return torch.stack(total + zeros).sum()

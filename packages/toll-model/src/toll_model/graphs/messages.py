"""The one place where messages are passed."""

import dgl.ops
from torch import Tensor

from toll_model.graphs.view import View


def max_at_targets(view: View, messages: Tensor) -> Tensor:
    """[E, C] to [N, C]: the largest message that arrives at each node, or zero if none does."""
    if messages.device == view.graph.device and len(messages):
        largest = dgl.ops.copy_e_max(view.graph, messages)
        return largest.masked_fill(largest.isneginf(), 0)
    return scatter_max(view, messages)


def scatter_max(view: View, messages: Tensor) -> Tensor:
    """The same where DGL cannot reach the tensors: its wheels on PyPI have no GPU kernels."""
    empty = messages.new_zeros(len(view.known), messages.shape[1])
    return empty.scatter_reduce(
        0, view.target[:, None].expand_as(messages), messages, "amax", include_self=False
    )

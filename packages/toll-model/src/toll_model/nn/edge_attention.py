"""One step of message passing, in which each edge gates the channels of what it carries."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor, nn

from toll_model.graphs.messages import max_at_targets
from toll_model.graphs.view import View
from toll_model.nn.dropout import QuickDropout


class Edges:
    """Edge features [E, D] that remember their projections, since every round starts from the same ones."""

    def __init__(self, features: Tensor) -> None:
        self.features = features
        self.through: Callable[[nn.Linear], Tensor] = cache(lambda linear: linear(features))


class EdgeUpdate(nn.Module):
    """An MLP of [object, edge, subject], whose node parts are projected before they are gathered."""

    def __init__(self, width: int, bias: bool) -> None:
        super().__init__()
        self.of_target = nn.Linear(width, 2 * width, bias=False)
        self.of_source = nn.Linear(width, 2 * width, bias=False)
        self.of_edge = nn.Linear(width, 2 * width)
        self.out = nn.Linear(2 * width, width, bias=bias)

    def forward(self, nodes: Tensor, edges: Edges, view: View) -> Tensor:
        hidden = edges.through(self.of_edge) + self.of_target(nodes).index_select(0, view.target)
        return self.out(hidden.add_(self.of_source(nodes).index_select(0, view.source)).relu_())


class NodeUpdate(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        head, message = width // heads, width // 2
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, message)
        self.gate = nn.Sequential(
            nn.Linear(2 * head, 2 * head),
            nn.ReLU(),
            QuickDropout(dropout),
            nn.Linear(2 * head, message // heads),
        )
        self.out = nn.Sequential(
            nn.Linear(width + message, width + message), nn.ReLU(), nn.Linear(width + message, width)
        )

    def forward(self, nodes: Tensor, edges: Edges, view: View) -> Tensor:
        query = self.query(nodes).index_select(0, view.target).unflatten(1, (self.heads, -1))
        key = edges.through(self.key).unflatten(1, (self.heads, -1))
        gate = self.gate(torch.cat([query, key], 2)).softmax(2).flatten(1)  # over channels, not neighbours
        # A softmax averages 1 / channels, which would leave messages too faint to learn from.
        value = self.value(nodes) * (gate.shape[1] // self.heads)
        messages = gate * value.index_select(0, view.source)  # [E, D / 2]
        return self.out(torch.cat([nodes, max_at_targets(view, messages)], 1))

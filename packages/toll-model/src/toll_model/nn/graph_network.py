"""The edge-attention network, and the GRU that runs it round after round."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from toll_model.config.settings import Dropout, Graph
from toll_model.graphs.view import View
from toll_model.nn.attention import Attention, OffsetBias
from toll_model.nn.dropout import QuickDropout
from toll_model.nn.edge_attention import Edges, EdgeUpdate, NodeUpdate
from toll_model.nn.initialise import keep_variance


class Features(NamedTuple):
    nodes: Tensor  # [N, D]
    edges: Tensor  # [E, D]

    def triplets(self, view: View) -> Tensor:
        """[E, 3 D]: subject, object, edge."""
        return torch.cat([*view.at_ends(self.nodes), self.edges], 1)


class Layer(nn.Module):
    def __init__(self, settings: Graph, dropout: Dropout, last: bool) -> None:
        super().__init__()
        self.attention = Attention(settings.width, settings.heads, dropout.attention)
        self.norm = nn.LayerNorm(settings.width)
        self.node_update = NodeUpdate(settings.width, settings.heads, dropout.messages)
        self.edge_update = EdgeUpdate(settings.width, bias=not last)  # what reads the last has its own

    def attend(self, nodes: Tensor, view: View, bias: Tensor | None) -> Tensor:
        if bias is not None:
            attending = nodes.index_select(0, view.table.nodes)
            nodes = nodes.index_add(
                0, view.table.nodes, self.attention(attending, attending, view.table, bias)
            )
        return self.norm(nodes)


class GraphNetwork(nn.Module):
    def __init__(self, settings: Graph, dropout: Dropout) -> None:
        super().__init__()
        self.offset_bias = OffsetBias(settings.heads)
        self.layers = nn.ModuleList(
            Layer(settings, dropout, last=i == settings.layers - 1) for i in range(settings.layers)
        )
        keep_variance(self.layers)
        self.between = nn.Sequential(nn.ReLU(), QuickDropout(dropout.messages))
        self.gru = nn.GRUCell(settings.width, settings.width)

    def forward(
        self, start: Features, view: View, rounds: int, trace: list[Features] | None = None
    ) -> Features:
        """Zero rounds is one pass without the GRU.

        `trace` receives each layer's attended nodes and new edges, from the last pass.
        """
        bias, first = self.offset_bias(view), Edges(start.edges)
        if not rounds:
            return self.one_pass(start.nodes, first, view, bias, True, trace)
        nodes, edges = start
        for remaining in reversed(range(rounds)):
            last = not remaining
            update, edges = self.one_pass(nodes, first, view, bias, last, trace if last else None)
            nodes = torch.where(view.pinned[:, None], start.nodes, self.gru(update, nodes))
        return Features(nodes, edges)

    def one_pass(
        self,
        nodes: Tensor,
        given: Edges,
        view: View,
        bias: Tensor | None,
        last: bool,
        trace: list[Features] | None,
    ) -> Features:
        edges = given.features
        for depth, layer in enumerate(self.layers, 1):
            assert isinstance(layer, Layer)
            if depth > 1:
                nodes, given = self.between(nodes), Edges(self.between(edges))
            attended = layer.attend(nodes, view, bias)
            nodes = layer.node_update(attended, given, view)
            if last or depth < len(self.layers):  # edges restart every round, so early outputs go unread
                edges = layer.edge_update(attended, given, view)
            if trace is not None:
                trace.append(Features(attended, edges))
        return Features(nodes, edges)

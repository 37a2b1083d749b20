"""Attention among all nodes of a graph, edges ignored, biased by where they lie."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_data.descriptor import CENTROID
from toll_model.graphs.view import Table, View


class OffsetBias(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(
            *(nn.Linear(4, 32), nn.ReLU(), nn.LayerNorm(32)),
            # A constant added at the end would cancel in the softmax.
            *(nn.Linear(32, 32), nn.ReLU(), nn.LayerNorm(32, bias=False)),
            nn.Linear(32, heads, bias=False),
        )

    def forward(self, view: View) -> Tensor | None:
        """[B, heads, M, M] with padding shut out, or None if no node attends."""
        table = view.table
        if not len(table.nodes):
            return None
        centroid = table.spread(view.descriptor[:, CENTROID].index_select(0, table.nodes))  # [B, M, 3]
        offset = centroid[:, None] - centroid[:, :, None]  # key minus query
        bias = self.mlp(torch.cat([offset, offset.norm(dim=3, keepdim=True)], 3)).permute(0, 3, 1, 2)
        return bias.masked_fill(~table.filled[:, None, None], -torch.inf)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width, bias=False)
        self.project = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))

    def forward(
        self, asking: Tensor, asked: Tensor, table: Table | None = None, bias: Tensor | None = None
    ) -> Tensor:
        """[A, D] each. Rows attend within their row of `table`; without one, to every other row."""

        def by_head(values: Tensor) -> Tensor:
            padded = values[None] if table is None else table.spread(values)
            return padded.unflatten(2, (-1, asking.shape[1] // self.heads)).transpose(1, 2)

        key, value = by_head(self.key_value(asked)).chunk(2, dim=1)
        attended = F.scaled_dot_product_attention(by_head(self.query(asking)), key, value, bias)
        attended = attended.transpose(1, 2).flatten(2)  # [B, M, D]
        return self.project(attended[0] if table is None else table.collect(attended))

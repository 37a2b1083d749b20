"""A view is what the network is told about a batch: whose descriptor it knows, which edges are masked."""

from dataclasses import dataclass

import dgl
import numpy as np
import torch
from dgl import DGLGraph
from torch import Tensor

from toll_data.descriptor import CENTROID
from toll_model.graphs.topology import offsets_of, owners_of, sizes_of


@dataclass(frozen=True)
class Table:
    """The A nodes that attend to all of their graph, laid out as B padded rows of M."""

    nodes: Tensor  # [A] positions among the N nodes
    cells: Tensor  # [A] positions in the flattened table
    members: Tensor  # [B, M] positions among the A nodes; 0 in padding
    filled: Tensor  # [B, M]

    @classmethod
    def of(cls, nodes: np.ndarray, sizes: np.ndarray) -> "Table":
        filled = np.arange(sizes.max(initial=0)) < sizes[:, None]
        members = np.zeros(filled.shape, np.int64)
        members[filled] = np.arange(len(nodes))
        return cls(*map(torch.from_numpy, (nodes, np.flatnonzero(filled), members, filled)))

    def spread(self, values: Tensor) -> Tensor:
        """[A, ...] to [B, M, ...]"""
        return values.index_select(0, self.members.flatten()).unflatten(0, self.members.shape)

    def collect(self, values: Tensor) -> Tensor:
        """[B, M, ...] to [A, ...]"""
        return values.flatten(0, 1).index_select(0, self.cells)


@dataclass(frozen=True)
class View:
    graph: DGLGraph
    source: Tensor  # [E] the graph's edges, on the features' device
    target: Tensor  # [E]
    descriptor: Tensor  # [N, 11]
    known: Tensor  # [N] the nodes that are given their own descriptor
    masked: Tensor  # [E]
    pinned: Tensor  # [N] anchors, whose state is reset after every round
    table: Table

    @classmethod
    def of(cls, graph: DGLGraph, descriptor: np.ndarray, known: np.ndarray, masked: np.ndarray) -> "View":
        """Only a graph whose nodes are all known attends densely: elsewhere that would leak positions."""
        sizes = sizes_of(graph)
        open_graphs = np.logical_and.reduceat(known, offsets_of(sizes)[:-1])
        attends = open_graphs[owners_of(graph)]
        source, target = graph.edges()
        return cls(
            graph,
            source,
            target,
            descriptor=torch.from_numpy(descriptor),
            known=torch.from_numpy(known),
            masked=torch.from_numpy(masked),
            pinned=torch.from_numpy(known & ~attends),
            table=Table.of(np.flatnonzero(attends), sizes[open_graphs]),
        )

    def at_ends(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """[N, ...] to [E, ...] for the subjects, and the same for the objects."""
        return values.index_select(0, self.source), values.index_select(0, self.target)

    def beside(self, other: "View") -> "View":
        """Both views as one batch."""
        fields = [(view.descriptor, view.known, view.masked) for view in (self, other)]
        joined = (torch.cat(pair).numpy() for pair in zip(*fields, strict=True))
        return View.of(dgl.batch([self.graph, other.graph]), *joined)


def moved(descriptor: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Descriptors [N, 11] in the frame whose origin, for each node, is `origin` [N, 3]."""
    result = descriptor.copy()
    result[:, CENTROID] -= origin
    return result


def open_view(graph: DGLGraph, descriptor: np.ndarray, masked: np.ndarray | None = None) -> View:
    """Every node has its descriptor. Each graph is centred, so the scan's origin plays no part."""
    sizes = sizes_of(graph)
    middle = np.add.reduceat(descriptor[:, CENTROID], offsets_of(sizes)[:-1], dtype=float) / sizes[:, None]
    masked = np.zeros(graph.num_edges(), bool) if masked is None else masked
    return View.of(graph, moved(descriptor, middle[owners_of(graph)]), np.ones(len(descriptor), bool), masked)

"""Operations on a whole batch of graphs at once, without a Python loop over its members."""

import dgl
import numpy as np
import torch
from dgl import DGLGraph
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from toll_data.subgraphs import ordered_pairs


def offsets_of(sizes: ArrayLike) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes)])


def spans(offsets: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Every position from offsets[row] up to offsets[row + 1], for each row in turn."""
    sizes = offsets[rows + 1] - offsets[rows]
    return np.repeat(offsets[rows] - offsets_of(sizes)[:-1], sizes) + np.arange(sizes.sum())


def batched_graph(ends: np.ndarray, node_counts: np.ndarray, edge_counts: np.ndarray) -> DGLGraph:
    """`ends` is [E, 2], each pair numbered within its own graph."""
    first_node = np.repeat(offsets_of(node_counts)[:-1], edge_counts)
    source, target = (torch.from_numpy(end + first_node) for end in ends.T)
    graph = dgl.graph((source, target), num_nodes=int(node_counts.sum()))
    graph.set_batch_num_nodes(torch.from_numpy(node_counts))
    graph.set_batch_num_edges(torch.from_numpy(edge_counts))
    return graph


def complete_graphs(sizes: np.ndarray) -> DGLGraph:
    """Every ordered pair within each graph, the subject changing slowest."""
    return batched_graph(np.concatenate([ordered_pairs(size) for size in sizes]), sizes, sizes * (sizes - 1))


def sizes_of(graph: DGLGraph) -> np.ndarray:
    return graph.batch_num_nodes().numpy()


def owners_of(graph: DGLGraph) -> np.ndarray:
    """[N] which graph of the batch each node is in."""
    return np.repeat(np.arange(graph.batch_size), sizes_of(graph))


def ends_of(graph: DGLGraph) -> np.ndarray:
    return torch.stack(graph.edges(), 1).numpy()  # [E, 2]


def pairs_of(graph: DGLGraph) -> tuple[np.ndarray, np.ndarray]:
    """The unordered pairs [U, 2] in sorted order, and which of them each edge is [E]."""
    shape = (graph.num_nodes(),) * 2
    keys, pair = np.unique(np.ravel_multi_index(tuple(np.sort(ends_of(graph)).T), shape), return_inverse=True)
    return np.stack(np.unravel_index(keys, shape), 1), pair


def symmetric(graph: DGLGraph) -> DGLGraph:
    """Each connected pair once in each direction. DGL's own version forgets the batch sizes."""
    pairs, _ = pairs_of(graph)
    ends = np.stack([pairs, pairs[:, ::-1]], 1).reshape(-1, 2)
    owner, sizes = owners_of(graph)[ends[:, 0]], sizes_of(graph)
    return batched_graph(
        ends - offsets_of(sizes)[owner, None], sizes, np.bincount(owner, minlength=len(sizes))
    )


def mask_pairs(
    graph: DGLGraph, share: float, rng: np.random.Generator, spare_tree: bool = False
) -> np.ndarray:
    """[E] true for masked edges. Both directions go together, or one would give the other away."""
    pairs, pair = pairs_of(graph)
    masked = rng.random(len(pairs)) < share
    if spare_tree:
        rank = rng.permutation(len(pairs)) + 1  # distinct weights name the pairs that the tree keeps
        tree = minimum_spanning_tree(csr_array((rank, pairs.T.astype(np.int32)), (graph.num_nodes(),) * 2))
        masked &= ~np.isin(rank, tree.data)
    return masked[pair]


def hops_from(graph: DGLGraph, starts: np.ndarray) -> np.ndarray:
    """[N] edges between each node and the nearest of `starts`; -1 where there is no path."""
    hops = np.full(graph.num_nodes(), -1)
    for hop, frontier in enumerate(dgl.bfs_nodes_generator(graph, torch.from_numpy(starts))):
        hops[frontier.numpy()] = hop
    return hops

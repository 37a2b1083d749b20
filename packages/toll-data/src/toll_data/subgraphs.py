"""The paper's pretraining graphs: clusters of nearby objects, with a random part of their ordered pairs."""

from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

CLUSTER_SIZE = 3  # objects: the mean that the cut aims at, and the least that merging leaves
DROPPED_SHARE = (0.4, 0.8)  # of a cluster's ordered pairs


class Component(NamedTuple):
    nodes: np.ndarray  # [N], positions among the scan's objects
    edges: np.ndarray  # [E, 2], subject and object, as positions in `nodes`


def connected_subgraphs(centroids: np.ndarray, rng: np.random.Generator) -> Iterator[Component]:
    """Disjoint, weakly connected graphs over objects at `centroids` [n, 3]. One left edgeless is in none."""
    for members in clusters_of(centroids):
        pairs = members[ordered_pairs(len(members))]
        dropped = int(rng.uniform(*DROPPED_SHARE) * len(pairs))
        edges = pairs[np.sort(rng.permutation(len(pairs))[dropped:])]
        graph = nx.Graph()
        graph.add_edges_from(edges.tolist())
        for component in sorted(map(sorted, nx.connected_components(graph))):
            nodes = np.array(component)
            yield Component(nodes, np.searchsorted(nodes, edges[np.isin(edges[:, 0], nodes)]))


def clusters_of(centroids: np.ndarray) -> list[np.ndarray]:
    """A Ward dendrogram cut into n // 3 clusters; those too small join the cluster nearest to them."""
    count = len(centroids) // CLUSTER_SIZE
    if count < 2:
        return [np.arange(len(centroids))]
    cut = fcluster(ward(centroids), count, criterion="maxclust")
    clusters = [np.flatnonzero(cut == label) for label in np.unique(cut)]
    while len(clusters) > 1 and min(map(len, clusters)) < CLUSTER_SIZE:
        smallest = clusters.pop(int(np.argmin([len(cluster) for cluster in clusters])))
        centres = np.array([centroids[cluster].mean(0) for cluster in clusters])
        nearest = np.linalg.norm(centres - centroids[smallest].mean(0), axis=1).argmin()
        clusters[nearest] = np.sort(np.concatenate([clusters[nearest], smallest]))
    return clusters


def ordered_pairs(count: int) -> np.ndarray:
    """[count × (count - 1), 2]: every (subject, object), the subject changing slowest."""
    return np.argwhere(~np.eye(count, dtype=bool))

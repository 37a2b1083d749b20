import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data.commands import seeded
from toll_data.subgraphs import clusters_of, connected_subgraphs, ordered_pairs

places = st.lists(st.tuples(*[st.integers(0, 4)] * 3), max_size=40)  # coarse, so that objects coincide


@seeded
@given(places, st.integers(0, 1000))
def test_subgraphs_are_disjoint_connected_and_simple(centroids, seed):
    graphs = list(connected_subgraphs(np.array(centroids, float).reshape(-1, 3), np.random.default_rng(seed)))
    used = [node for graph in graphs for node in graph.nodes]
    assert len(used) == len(set(used))
    assert bool(graphs) == (len(centroids) > 1)
    for nodes, edges in graphs:
        graph = nx.DiGraph([tuple(edge) for edge in edges.tolist()])
        assert sorted(graph) == list(range(len(nodes)))
        assert nx.is_weakly_connected(graph)
        assert (graph.number_of_edges(), nx.number_of_selfloops(graph)) == (len(edges), 0)


def test_a_cluster_that_is_too_small_joins_the_nearest():
    x = [0, 0.1, 0.2, 0.3, 10, 10.1, 10.2, 10.3, 17]
    clusters = clusters_of(np.array([[value, 0, 0] for value in x]))
    assert sorted(cluster.tolist() for cluster in clusters) == [[0, 1, 2, 3], [4, 5, 6, 7, 8]]


def test_a_cluster_loses_40_to_80_percent_of_its_ordered_pairs():
    rng = np.random.default_rng(0)
    kept = [sum(len(graph.edges) for graph in connected_subgraphs(np.eye(5, 3), rng)) for _ in range(300)]
    assert set(kept) == set(range(5, 13))  # 20 - floor(20 × U(0.4, 0.8))
    assert np.mean(kept) == pytest.approx(8.5, abs=0.4)


def test_the_subject_changes_slowest():
    assert ordered_pairs(3).tolist() == [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]]

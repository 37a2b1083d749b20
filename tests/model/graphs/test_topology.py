import networkx as nx
import numpy as np
import torch

from tests.model.builders import chain, complete, scenes_of
from toll_model.graphs.messages import max_at_targets, scatter_max
from toll_model.graphs.rooms import fraction_of, held_out_rooms
from toll_model.graphs.topology import ends_of, hops_from, mask_pairs, symmetric
from toll_model.graphs.view import open_view


def test_symmetric_has_each_pair_once_each_way_and_keeps_the_batch():
    graph = symmetric(scenes_of([(0, 1), (1, 0), (2, 1)], [(1, 0)]).graph)
    assert sorted(map(tuple, ends_of(graph).tolist())) == [(0, 1), (1, 0), (1, 2), (2, 1), (3, 4), (4, 3)]
    assert (graph.batch_num_nodes().tolist(), graph.batch_num_edges().tolist()) == ([3, 2], [4, 2])


def test_both_directions_are_masked_together_at_the_asked_rate():
    graph = symmetric(scenes_of(complete(40)).graph)
    masked = mask_pairs(graph, 0.4, np.random.default_rng(0))
    hidden = set(map(tuple, ends_of(graph)[masked].tolist()))
    assert hidden == {(v, u) for u, v in hidden}
    assert 0.35 < masked.mean() < 0.45


def test_masking_spares_a_spanning_tree_that_differs_between_draws():
    graph = symmetric(scenes_of(complete(6), chain(4)).graph)
    kept = [
        ends_of(graph)[~mask_pairs(graph, 1.0, np.random.default_rng(s), spare_tree=True)] for s in (0, 1)
    ]
    for ends in kept:
        forest = nx.Graph(ends.tolist())
        assert nx.is_forest(forest)
        assert sorted(map(len, nx.connected_components(forest))) == [4, 6]
    assert kept[0].tolist() != kept[1].tolist()


def test_hops_count_from_each_graphs_own_start():
    graph = symmetric(scenes_of(chain(4), chain(3)).graph)
    assert hops_from(graph, np.array([1, 6])).tolist() == [1, 0, 1, 2, 2, 1, 0]


def test_dgl_and_scatter_pass_the_same_messages_and_gradients():
    scenes = scenes_of([(0, 1), (2, 1), (1, 2)], complete(4))  # nothing arrives at node 0
    view = open_view(scenes.graph, scenes.descriptor)
    messages = torch.randn(15, 6, dtype=torch.float64, requires_grad=True)
    weights = torch.randn(7, 6, dtype=torch.float64)
    results = [function(view, messages) for function in (max_at_targets, scatter_max)]
    assert torch.equal(*results)
    assert torch.equal(results[0][:2], torch.stack([torch.zeros(6), messages[:2].amax(0)]))
    assert torch.equal(*(torch.autograd.grad(result, messages, weights)[0] for result in results))


def test_held_out_rooms_stay_held_out_when_data_is_added():
    rooms = [f"room{i}" for i in range(1000)]
    fewer, more = held_out_rooms(rooms[:500], 0.05), held_out_rooms(rooms, 0.05)
    assert fewer == [room for room in more if room in rooms[:500]]
    assert 30 < len(more) < 70


def test_a_few_rooms_still_leave_some_on_each_side():
    assert [
        len(held_out_rooms("abc"[:n], share)) for n, share in [(1, 0.05), (2, 0.001), (3, 0.99), (3, 0)]
    ] == [0, 1, 2, 0]


def test_smaller_fractions_are_subsets_of_larger_ones():
    rooms = [f"room{i}" for i in range(100)]
    assert len(fraction_of(rooms, 0.25)) == 25
    assert set(fraction_of(rooms, 0.25)) < set(fraction_of(rooms, 0.5))

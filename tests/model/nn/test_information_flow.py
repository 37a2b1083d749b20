"""What can reach a node, and what must not. All in float64."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from tests.model.builders import backbone_of, chain, clouds, complete, scenes_of, tiny
from toll_model.graphs.topology import ends_of, symmetric
from toll_model.graphs.view import View, open_view
from toll_model.pretraining.recovery import single_anchor

SAME = {"rtol": 0, "atol": 1e-11}
HOUSE = [(0, 1), (1, 2), (2, 3), (3, 0), (4, 0), (4, 1)]


def view_of(scenes, anchors):
    """With no anchors named, every node is known."""
    graph = symmetric(scenes.graph)
    if anchors is None:
        return open_view(graph, scenes.descriptor)
    known = np.isin(np.arange(graph.num_nodes()), anchors)
    return View.of(graph, scenes.descriptor, known, np.zeros(graph.num_edges(), bool))


def encode(scenes, anchors):
    """Node features, and edge features by their ends."""
    view = view_of(scenes, anchors)
    nodes, edges = backbone_of(tiny())(torch.from_numpy(scenes.points), view, rounds=3)
    return nodes, dict(zip(map(tuple, ends_of(view.graph).tolist()), edges, strict=True))


@pytest.mark.parametrize(("rounds", "layers"), [(5, 2), (1, 2), (2, 3)])
def test_the_anchors_centroid_reaches_exactly_rounds_times_layers_hops(rounds, layers):
    scenes = scenes_of(chain(rounds * layers + 4))
    view = view_of(scenes, [0])
    view = replace(view, descriptor=view.descriptor.requires_grad_())
    nodes = backbone_of(tiny({"graph.layers": layers}))(torch.from_numpy(scenes.points), view, rounds).nodes
    gradients = [
        torch.autograd.grad(node.sum(), view.descriptor, retain_graph=True)[0][0, :3] for node in nodes
    ]
    assert [bool(gradient.any()) for gradient in gradients] == [True] * (rounds * layers + 1) + [False] * 3


def test_with_edges_hidden_moving_a_non_anchor_changes_no_output():
    def nodes(points, hide_edges):
        scenes, view = single_anchor(scenes_of(HOUSE, points=points), np.random.default_rng(0), hide_edges)
        return backbone_of(tiny())(torch.from_numpy(scenes.points), view, rounds=5).nodes, view

    points = clouds(5)
    before, view = nodes(points, True)
    assert view.masked.all()
    for node in np.flatnonzero(~view.known):
        shifted = points.copy()
        shifted[node] += [1.5, -2, 0.5]
        assert_close(nodes(shifted, True)[0], before, **SAME)
        assert (nodes(shifted, False)[0] - nodes(points, False)[0]).abs().max() > 1e-3


def test_the_encoder_sees_neither_position_nor_size():
    encoder, points = backbone_of(tiny()).objects, torch.from_numpy(clouds(3))
    assert_close(encoder(points * 7 + 100), encoder(points), **SAME)
    assert not torch.allclose(encoder(points * torch.tensor([3, 1, 1])), encoder(points))


def test_the_open_view_ignores_where_the_origin_lies():
    points = clouds(5)
    assert_close(
        encode(scenes_of(HOUSE, points=points + 100), None),
        encode(scenes_of(HOUSE, points=points), None),
        **SAME,
    )


@pytest.mark.parametrize("anchored", [True, False])
def test_relabelling_nodes_changes_nothing(anchored):
    points, new = clouds(5), np.array([3, 0, 4, 1, 2])
    nodes, edges = encode(scenes_of(HOUSE, points=points), [2] if anchored else None)
    relabelled = scenes_of(new[HOUSE][::-1], points=points[new.argsort()])
    new_nodes, new_edges = encode(relabelled, [new[2]] if anchored else None)
    assert_close(new_nodes[new], nodes, **SAME)
    assert_close({(u, v): new_edges[new[u], new[v]] for u, v in edges}, edges, **SAME)


@pytest.mark.parametrize("anchored", [True, False])
def test_the_other_graphs_of_a_batch_change_nothing(anchored):
    points = clouds(15)
    nodes, edges = encode(scenes_of(HOUSE, points=points[8:13]), [1] if anchored else None)
    batch = scenes_of(complete(8), HOUSE, chain(2), points=points)
    all_nodes, all_edges = encode(batch, [*range(8), 9, 13] if anchored else None)
    assert_close(all_nodes[8:13], nodes, **SAME)
    assert_close({(u, v): all_edges[u + 8, v + 8] for u, v in edges}, edges, **SAME)


def test_an_edge_carries_object_minus_subject():
    scenes = scenes_of([(0, 1)])
    relations = backbone_of(tiny()).relations
    subject, target = scenes.descriptor
    carried = np.concatenate([target[:6] - subject[:6], np.log(target[6:] / subject[6:])])
    found = relations(open_view(scenes.graph, scenes.descriptor))[0]
    assert_close(found, relations.mlp(torch.from_numpy(carried)), **SAME)

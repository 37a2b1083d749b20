import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from tests.model.builders import clouds, complete, scenes_of, tiny
from toll_data.shards import find_shards
from toll_model.graphs.topology import ends_of, owners_of
from toll_model.graphs.view import open_view
from toll_model.pretraining.geometry import nearness, pair_facts, shape_facts
from toll_model.pretraining.task import Pretraining

CUBE = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def facts_of(function, *clouds):
    scenes = scenes_of(complete(len(clouds)), points=np.stack(clouds) + 1000)
    return function(torch.from_numpy(scenes.points), open_view(scenes.graph, scenes.descriptor)).numpy()


def test_the_facts_of_a_box_above_a_corner_of_a_larger_one():
    above, below = facts_of(pair_facts, CUBE + np.array([0, 0, 2.2]), CUBE * 2)
    assert above[:6] == pytest.approx([0, 1, 1, 0, 1 / 8, 1 / 8])  # one corner is 0.2 m from the other box's
    assert above[6:11] == pytest.approx(sigmoid(np.array([-5, -5, 17, 4, 22])))
    assert above[11:] == pytest.approx([1, 1, 0, 1 / 9, 1 / 64, 1 / 4])
    assert below[11:15] == pytest.approx([0.5, 0.5, 0, 8 / 9])


def test_nearness_is_that_of_every_distance_taken_plainly():
    points = clouds(7, points=300) / 3
    scenes = scenes_of(complete(4), complete(3), points=points)
    found = nearness(torch.from_numpy(points), open_view(scenes.graph, scenes.descriptor))
    for facts, ends in zip(found.tolist(), ends_of(scenes.graph), strict=True):
        there, back = (cdist(points[a, :32], points[b, :256]).min(1) for a, b in (ends, ends[::-1]))
        gap = min(*there, *back)
        assert facts == pytest.approx([np.mean(d < near) for d in (gap, there) for near in (0.1, 0.25, 0.5)])
    assert 0 < found[:, 1].mean() < 1


def test_the_shape_facts_of_a_boxs_corners():
    facts = facts_of(shape_facts, CUBE * [1, 2, 4], CUBE)[0]
    cells = facts[:64].reshape(4, 4, 4)
    assert cells[::3, ::3, ::3] == pytest.approx(8**0.5)
    assert np.count_nonzero(cells) == 8
    assert facts[64:] == pytest.approx(np.log([1, 2, 4, 8, 4]))


def test_groups_are_turned_objects_of_the_batchs_own_scans(shards):
    task = Pretraining(tiny({"geometry.weight": 1, "geometry.groups": 4}), find_shards([shards]))
    store, rng, rows = task.store, np.random.default_rng(0), task.rows[-8:]
    groups = task.batch(store.take(rows), rng).groups
    graph = groups.view.graph
    assert graph.batch_size == 4
    assert graph.batch_num_nodes().max() == 9
    assert graph.batch_num_edges().equal(graph.batch_num_nodes() * (graph.batch_num_nodes() - 1))
    for surface, owner in zip(groups.surface.numpy(), owners_of(graph), strict=True):
        of_scan = store.points[store.scene_of_nodes() == store.scene[rows[owner]]]
        (original,) = (
            cloud for cloud in of_scan if np.array_equal(np.sort(cloud[:, 2]), np.sort(surface[:, 2]))
        )
        assert np.sort(np.hypot(*surface.T[:2])) == pytest.approx(
            np.sort(np.hypot(*original.T[:2])), abs=1e-4
        )
        assert not np.allclose(surface.mean(0), original.mean(0))

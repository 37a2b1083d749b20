import numpy as np
import pytest

from tests.model.builders import chain, clouds, complete, scenes_of, tiny
from toll_data.descriptor import describe
from toll_model.pretraining.augment import augment
from toll_model.pretraining.views import draw_anchors, draw_batch


@pytest.mark.parametrize(
    ("anchors", "counts"), [("one", [1, 1]), ("all", [2, 8]), (0.5, [1, 4]), (0.99, [1, 7]), (0.01, [1, 1])]
)
def test_anchor_counts(anchors, counts):
    known, first = draw_anchors(scenes_of(chain(2), chain(8)).graph, anchors, np.random.default_rng(0))
    assert [known[:2].sum(), known[2:].sum()] == counts
    assert known[first].all()
    assert first[0] < 2 <= first[1]


def test_every_node_is_equally_likely_to_be_the_anchor():
    known, _ = draw_anchors(scenes_of(*[chain(4)] * 1000).graph, "one", np.random.default_rng(0))
    assert known.reshape(-1, 4).mean(0) == pytest.approx([0.25] * 4, abs=0.04)


def test_anchor_and_target_share_one_shifted_frame():
    scenes = scenes_of(chain(5), points=clouds(5) + 40)
    first, second = (
        draw_batch(scenes, tiny({"distillation.weight": 0}), np.random.default_rng(s)) for s in (0, 1)
    )
    assert describe(first.points.numpy()) == pytest.approx(first.students.descriptor.numpy())
    assert np.ptp((first.points.numpy() - scenes.points).reshape(-1, 3), axis=0) == pytest.approx(
        0, abs=1e-12
    )
    places = [batch.students.descriptor[batch.students.known, :3] for batch in (first, second)]
    assert all(0 < place.abs().max() <= 1 for place in places)
    assert not places[0].allclose(places[1])


def test_the_three_views():
    batch = draw_batch(scenes_of(complete(40)), tiny(), np.random.default_rng(0))
    students, teacher = batch.students, batch.teacher
    assert [int(known.sum()) for known in (*students.known.chunk(2), teacher.known)] == [1, 40, 40]
    assert students.table.nodes.tolist() == list(range(40, 80))
    assert (students.pinned.sum(), teacher.pinned.sum()) == (1, 0)
    shares = [masked.double().mean() for masked in (*students.masked.chunk(2), teacher.masked)]
    assert shares == pytest.approx([0.095, 0.4, 0.1], abs=0.04)
    assert describe(batch.warped.numpy())[:, 3:] == pytest.approx(students.descriptor[40:, 3:].numpy())


def test_the_global_layout_baseline_masks_a_fifth_and_resets_nothing():
    config = tiny({"anchors": "all", "distillation.weight": 0})
    view = draw_batch(scenes_of(complete(40)), config, np.random.default_rng(0)).students
    assert view.masked.double().mean() == pytest.approx(0.2, abs=0.04)
    assert (len(view.table.nodes), view.pinned.sum()) == (40, 0)


def test_augmentation_stretches_each_subgraph_as_a_whole_and_warps_it_a_little():
    points = clouds(10, 200)
    warped = augment(points, np.array([5, 5]), np.random.default_rng(0))
    fits = [
        np.polyfit(points[part, :, axis].ravel(), warped[part, :, axis].ravel(), 1, full=True)
        for part in (slice(5), slice(5, 10))
        for axis in range(3)
    ]
    stretches, residuals = [fit[0][0] for fit in fits], [(fit[1][0] / 1000) ** 0.5 for fit in fits]
    assert all(0.48 < stretch < 2.02 for stretch in stretches)
    assert len(set(np.round(stretches, 2))) == 6
    assert all(0.0055 < residual < 0.05 for residual in residuals)

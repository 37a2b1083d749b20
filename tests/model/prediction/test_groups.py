import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.data.commands import seeded
from toll_data.objects import sample_objects
from toll_model.prediction.groups import cover, find_floor, nearby_pairs


@seeded
@given(count=st.integers(2, 40), reach=st.floats(0, 6), floor=st.sampled_from([None, 0, 1]))
def test_groups_like_those_of_training_cover_every_near_pair(count, reach, floor):
    rng = np.random.default_rng(count)
    points = rng.uniform(0, 8, (count, 1, 3)) + rng.uniform(0, 1, (count, 4, 3))
    near, met = nearby_pairs(points, reach), np.zeros((count, count), bool)
    for group in cover(points, near, floor):
        assert len(set(group)) == len(group) == min(count, 9)
        assert floor is None or floor in group
        met[np.ix_(group, group)] = True
    assert met[near].all() and near.any(1).all() and not near.diagonal().any()


def test_reach_is_measured_between_boxes():
    starts = np.array([0, 10.5, 12, 50])[:, None, None]
    points = (starts + np.array([[[0], [10]], [[0], [1]], [[0], [1]], [[0], [1]]])) * [1, 0, 0]
    assert np.argwhere(np.triu(nearby_pairs(points, 1))).tolist() == [[0, 1], [1, 2], [2, 3]]


def test_the_floor_is_found_by_its_shape(scan):
    objects = sample_objects(scan, np.random.default_rng(0), points=256)
    floor = find_floor(objects.points)
    assert objects.label[floor] == "floor"
    assert find_floor(np.delete(objects.points, floor, axis=0)) is None

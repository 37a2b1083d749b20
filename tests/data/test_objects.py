import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data.commands import seeded
from toll_data.descriptor import describe
from toll_data.objects import resample, sample_objects
from toll_data.sources import Scan
from toll_data.sources.surface import sample_surface


@seeded
@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 1000))
def test_no_vertex_repeats_before_all_are_used(available, count, seed):
    members = np.arange(available) * 7
    drawn = resample(members, count, np.random.default_rng(seed))
    uses = np.array([(drawn == member).sum() for member in members])
    assert uses.sum() == len(drawn) == count
    assert np.ptp(uses) <= 1
    assert len(set(drawn[:available])) == min(available, count)


def test_a_prefix_is_spread_over_the_whole_object():
    drawn = resample(np.arange(1024), 1024, np.random.default_rng(0))
    assert drawn[:128].mean() == pytest.approx(512, abs=80)


def test_surfaces_are_sampled_by_area():
    vertices = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [3, 0, 1], [0, 3, 1]])
    points = sample_surface(vertices, np.array([[0, 1, 2], [3, 4, 5]]), 20_000, np.random.default_rng(0))
    large = points[points[:, 2] > 0.5]
    assert len(large) / len(points) == pytest.approx(0.9, abs=0.01)
    assert large.mean(0) == pytest.approx([1, 1, 1], abs=0.02)
    assert (large[:, :2].sum(1) < 1.5).mean() == pytest.approx(0.25, abs=0.01)


def test_the_threshold_is_inclusive():
    scan = Scan(np.zeros((9, 3), "f4"), np.array([0] * 4 + [7] * 3 + [-1] * 2), {0: "a", 7: "b", 8: "c"})
    kept = [sample_objects(scan, np.random.default_rng(0), points=4, min_points=n).label for n in (3, 4, 5)]
    assert kept == [["a", "b"], ["a"], []]


@pytest.mark.parametrize("faces", [None, np.array([[0, 1, 2], [3, 4, 5]])])
def test_flat_collinear_and_one_point_objects_have_finite_logarithms(faces):
    vertices = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [2, 0, 0], [3, 0, 0], [4, 0, 0], [9, 9, 9]], "f4")
    scan = Scan(vertices, np.array([1, 1, 1, 2, 2, 2, 3]), {1: "flat", 2: "line", 3: "dot"}, faces=faces)
    objects = sample_objects(scan, np.random.default_rng(0), points=8)
    assert len(objects) == 3
    assert np.isfinite(np.log(objects.descriptor[:, 6:])).all()
    np.testing.assert_array_equal(objects.descriptor, describe(objects.points))

import numpy as np
import pytest

from toll_data.descriptor import CENTROID, EXTENT, LENGTH, MIN_EXTENT, SPREAD, VOLUME, describe


def test_values_worked_by_hand():
    found = describe(np.array([[0.0, 0, 1], [2, 0, 1], [4, 3, 7]]))
    assert found[CENTROID] == pytest.approx([2, 1, 3])
    assert found[SPREAD] == pytest.approx([2, 3**0.5, 12**0.5])
    assert found[EXTENT] == pytest.approx([4, 3, 6])
    assert (found[VOLUME], found[LENGTH]) == (72, 6)


def test_one_point_has_no_spread_and_the_least_extent():
    expected = [1, 2, 3, 0, 0, 0, *[MIN_EXTENT] * 3, MIN_EXTENT**3, MIN_EXTENT]
    assert describe(np.array([[1.0, 2, 3]])) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_batches_keep_their_dtype_and_their_points(dtype):
    points = (np.random.default_rng(0).random((2, 5, 64, 3)) + 100).astype(dtype)
    before = points.copy()
    found = describe(points)
    assert (found.shape, found.dtype) == ((2, 5, 11), dtype)
    np.testing.assert_allclose(found[..., SPREAD], points.astype(float).std(-2, ddof=1), rtol=1e-5)
    np.testing.assert_array_equal(points, before)

import numpy as np
import pytest

from toll_data.errors import TollError
from toll_model.metrics import cluster_quality


def test_classes_are_found_by_direction_and_class_0_is_kept():
    labels = np.tile([7, 0, 3], 10)
    result = cluster_quality(np.eye(8)[labels] * np.geomspace(0.01, 100, 30)[:, None], labels)
    assert (result.nmi, result.ari, result.accuracy) == pytest.approx((1, 1, 1))
    assert result.classes.tolist() == [0, 3, 7]
    np.testing.assert_array_equal(result.confusion, np.eye(3))


def test_one_stray_row_against_worked_values():
    result = cluster_quality(np.eye(2)[[0, 0, 0, 1, 1, 1]], [0, 0, 0, 0, 1, 1])
    class_entropy = np.log(3) - 2 / 3 * np.log(2)
    assert result.nmi == pytest.approx(class_entropy / 2 / np.mean([class_entropy, np.log(2)]))
    assert result.ari == pytest.approx((4 - 2.8) / (6.5 - 2.8))
    assert result.accuracy == pytest.approx(5 / 6)
    np.testing.assert_allclose(result.confusion, [[0.75, 0.25], [0, 1]])


@pytest.mark.filterwarnings("error")
def test_collapsed_features_score_as_chance():
    result = cluster_quality(np.zeros((12, 4)), np.arange(12) % 3)
    assert (result.nmi, result.ari, result.accuracy) == pytest.approx((0, 0, 1 / 3))


@pytest.mark.parametrize(
    ("features", "labels", "cause"),
    [
        (np.eye(2), [1, 1], "two classes"),
        (np.eye(2), np.eye(2), "one label for each row"),
        (np.eye(3), [0, 1], "features has shape"),
        (np.full((2, 2), np.inf), [0, 1], "not finite"),
    ],
)
def test_unusable_input_is_refused(features, labels, cause):
    with pytest.raises(TollError, match=cause):
        cluster_quality(features, labels)

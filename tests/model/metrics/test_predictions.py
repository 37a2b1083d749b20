from dataclasses import replace

import numpy as np
import pytest

from tests.model.metrics.cases import random_predictions
from toll_data.errors import TollError
from toll_model.metrics import Predictions

VALID = random_predictions()  # 4 + 3 nodes of 6 classes, 12 + 6 edges of 26 predicates


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scores.npz"


def test_a_saved_file_loads_unchanged(path):
    saved = replace(random_predictions(predicates=2), predicate_names=["über", "under"])
    with path.open("wb") as file:
        saved.save(file)
    np.testing.assert_equal(vars(Predictions.load(path)), vars(saved))


def test_names_default_to_the_benchmarks_only_for_26_columns(path):
    np.savez(path, **{name: value for name, value in vars(VALID).items() if name != "predicate_names"})
    assert Predictions.load(path).predicate_names[:2] == ["supported by", "left"]
    assert random_predictions(predicates=2).predicate_names == ["predicate 0", "predicate 1"]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("object_logits", np.zeros(7), r"shape \[7\], not \[any, any\]"),
        ("object_logits", np.zeros((7, 0)), "no columns"),
        ("object_logits", np.full((7, 6), 1e300), "not finite in float32"),
        ("object_logits", np.full((7, 6), "1"), "real numbers"),
        ("object_labels", np.zeros(6, int), r"shape \[6\], not \[7\]"),
        ("object_labels", np.zeros(7), "integers"),
        ("object_labels", np.arange(7), r"\[6\] is 6, outside the range 0 to 5"),
        ("object_labels", np.full(7, -1), "is -1"),
        ("node_offsets", [0, 4, 6], "rise from 0 to 7"),
        ("node_offsets", [1, 4, 7], "rise from 0 to 7"),
        ("node_offsets", [0, 5, 4, 7], "rise from 0 to 7"),
        ("node_offsets", [], "at least one sample"),
        ("edge_offsets", [0, 18], r"not \[3\]"),
        ("edges", VALID.edge_nodes, r"\[12, 0\] is 4, outside the range 0 to 2"),
        ("edges", VALID.edges.T, r"not \[18, 2\]"),
        ("predicate_scores", np.full((18, 26), np.nan), "not finite"),
        ("predicate_scores", np.full((18, 26), -0.1), "probabilities"),
        ("predicate_scores", np.full((18, 26), 1.1), "probabilities"),
        ("predicate_labels", np.full((18, 26), 2), "only 0 and 1"),
        ("predicate_labels", np.zeros((18, 27)), r"not \[18, 26\]"),
        ("seen_triplets", [[0, 26, 0]], "0 to 25"),
        ("seen_triplets", [[0, 0, 6]], "0 to 5"),
        ("predicate_names", ["left"], "26 strings"),
        ("predicate_names", list(range(26)), "26 strings"),
    ],
)
def test_a_faulty_array_is_named_with_its_cause(path, name, value, cause):
    with pytest.raises(TollError, match=f"^{name}.*{cause}"):
        replace(VALID, **{name: value})
    np.savez(path, **vars(VALID) | {name: value})
    with pytest.raises(TollError, match=f"scores.npz: {name}.*{cause}"):
        Predictions.load(path)


def test_missing_arrays_are_listed(path):
    np.savez(path, **{name: value for name, value in vars(VALID).items() if "offsets" not in name})
    with pytest.raises(TollError, match="lacks node_offsets, edge_offsets"):
        Predictions.load(path)


def test_pickled_arrays_are_refused(path):
    np.savez(path, **vars(VALID) | {"edges": VALID.edges.astype(object)})
    with pytest.raises(TollError, match="plain arrays"):
        Predictions.load(path)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-50], lambda data: data[:100] + bytes(40) + data[140:]]
)
def test_a_corrupt_file_is_refused(path, damage):
    np.savez_compressed(path, **vars(VALID))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(TollError, match="Cannot read"):
        Predictions.load(path)


def test_a_missing_file_is_refused(path):
    with pytest.raises(TollError, match="No such file"):
        Predictions.load(path)

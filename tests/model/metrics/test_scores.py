import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.model.metrics.brute_force import brute_force
from tests.model.metrics.cases import random_predictions
from toll_data.errors import TollError
from toll_model.metrics import Predictions, accuracies, score

GOLDEN = Path(__file__).parents[4] / "shared/data/metrics"


def outputs(p):
    return p.object_logits, p.object_labels, p.predicate_scores, p.predicate_labels


def collapsed(p, level):
    logits, scores = np.zeros_like(p.object_logits), np.full_like(p.predicate_scores, level)
    return replace(p, object_logits=logits, predicate_scores=scores)


@pytest.mark.skipif(not GOLDEN.is_dir(), reason="needs the reference evaluator's results in ../shared")
def test_agrees_with_the_reference_evaluator():
    expected = json.loads((GOLDEN / "expected.json").read_text())
    scores = score(Predictions.load(GOLDEN / "inputs.npz"))
    benchmark = {name: value for name, value in scores.metrics.items() if "toll_release" not in name}
    assert benchmark == pytest.approx(expected, abs=1e-4)
    assert not any(scores.ties.values())


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    st.builds(
        random_predictions,
        seed=st.integers(0, 2**16),
        sizes=st.lists(st.sampled_from([4, 6, 3, 2, 1, 0]), min_size=1, max_size=3),
        classes=st.sampled_from([5, 12, 2, 1]),
        predicates=st.sampled_from([8, 26, 3, 1]),
        levels=st.sampled_from([0, 3, 12, 1]),
        density=st.sampled_from([0.1, 0.4, 1, 0]),
    )
)
def test_agrees_with_brute_force(predictions):
    metrics = score(predictions).metrics
    assert {k: v for k, v in metrics.items() if v is not None} == pytest.approx(brute_force(predictions))
    assert accuracies(*outputs(predictions)).items() <= metrics.items()


@pytest.mark.parametrize(("classes", "predicates"), [(110, 2), (2, 130)])
@pytest.mark.parametrize("levels", [0, 6])
def test_vocabularies_longer_than_the_kept_candidates(classes, predicates, levels):
    predictions = random_predictions(0, [2, 2], classes, predicates, levels, density=0.6)
    expected = brute_force(predictions)
    metrics = score(predictions).metrics
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_chunks_do_not_change_the_scores(monkeypatch):
    whole = score(random_predictions())
    monkeypatch.setattr("toll_model.metrics.ranking.CHUNK", 5)
    assert score(random_predictions()) == whole


def test_ranks_are_capped_discounted_and_dealt_in_column_order():
    scores, labels = np.tile(np.linspace(0.4, 0.1, 26), (2, 1)), np.zeros((2, 26))
    scores[0, [10, 12, 13]] = 0, 0.9, 0.01  # ranks 7, 1 and 7 once capped, which become 1, 6 and 5
    labels[0, [10, 12, 13]] = 1
    rows = score(
        replace(random_predictions(sizes=[2]), predicate_scores=scores, predicate_labels=labels)
    ).predicates
    figures = [[rows[column].metrics[f"predicate/A@{k}"] for k in (1, 3, 5)] for column in (10, 12, 13)]
    assert figures == [[100, 100, 100], [0, 0, 0], [0, 0, 100]]
    assert (rows[10].name, rows[10].group, rows[10].count) == ("lower than", "body", 1)
    assert rows[0].metrics["predicate/A@1"] is None


@pytest.mark.parametrize("level", [0, 0.3, 0.5, 1])
def test_a_collapsed_model_gets_only_the_benchmarks_floors(level):
    predictions = collapsed(random_predictions(sizes=[9, 9], classes=160, density=0.08), level)
    per_edge = predictions.predicate_labels.sum(axis=1)
    assert 5 <= per_edge.max() < 7
    unrelated, labels = (per_edge == 0).sum(), per_edge.sum()
    from_third, from_fifth = (per_edge - 2).clip(0).sum(), (per_edge - 4).clip(0).sum()
    quiet = unrelated * (level < 0.5)
    floors = {
        "predicate/A@1": quiet,
        "predicate/A@3": quiet + from_fifth,
        "predicate/A@5": quiet + from_third,
        "triplet/A@50": unrelated,
        "triplet/A@100": unrelated + from_third,
    }
    scores = score(predictions)
    for name, hits in floors.items():
        assert scores.metrics[name] == pytest.approx(100 * hits / (unrelated + labels))
    zeros = [
        name
        for name in scores.metrics
        if "R@" in name or name.endswith(("mA@1", "mA@50")) or "object" in name
    ]
    assert {scores.metrics[name] for name in zeros} == {0}
    assert (scores.ties["object"], scores.ties["predicate"], scores.ties["triplet"]) == (18, labels, labels)
    assert scores.ties["recall"] > 0


def test_true_labels_that_tie_with_each_other_lose_nothing_and_gain_nothing():
    logits, classes, labels = [[1, 0]], [0], [[1, 1, 0]]
    assert accuracies(logits, classes, [[1, 1, 0.9]], labels)["predicate/A@1"] == 100
    assert accuracies(logits, classes, [[0.9, 0.9, 1]], labels)["predicate/A@1"] == 0


def test_training_accuracy_refuses_a_diverged_model():
    with pytest.raises(TollError, match="object_logits is not finite"):
        accuracies([[np.nan, 0]], [0], [[0.5]], [[1]])


def test_groups_go_by_name():
    predictions = replace(random_predictions(predicates=2, density=0.5), predicate_names=["mine", "lying on"])
    scores = score(predictions)
    assert [row.group for row in scores.predicates] == [None, "body"]
    assert scores.metrics["predicate/body/mA@1"] == scores.predicates[1].metrics["predicate/A@1"]
    assert scores.metrics["predicate/head/mA@1"] is scores.metrics["predicate/tail/mA@1"] is None


def test_only_the_releases_recall_depends_on_a_nodes_logit_offset():
    plain = random_predictions(sizes=[7, 7], levels=1025)  # multiples of 1/256 survive the offsets exactly
    before = score(plain).metrics
    after = score(replace(plain, object_logits=plain.object_logits + np.arange(200, 214)[:, None])).metrics
    assert {name.rpartition("/")[0] for name in before if before[name] != after[name]} == {
        "sgcls/toll_release"
    }


def test_the_json_form_is_flat_and_has_no_nan():
    scores = score(random_predictions(density=0))
    plain = json.loads(json.dumps(scores.as_dict(), allow_nan=False))
    assert plain.keys() == scores.metrics.keys() | {"ties", "predicates", "counts", "kinds"}
    assert plain["predicate/mA@1"] is None
    assert plain["counts"] == {"samples": 2, "objects": 7, "edges": 18, "labels": 0}


def test_scoring_loads_no_heavy_library():
    code = "import sys, toll_model.reports.scores; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "dgl", "sklearn"} & set(loaded)

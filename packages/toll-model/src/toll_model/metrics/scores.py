"""All of the 3DSSG benchmark's metrics."""

from dataclasses import asdict, dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from toll_model.metrics.accuracy import (
    OBJECT_KS,
    PREDICATE_CAP,
    PREDICATE_KS,
    TRIPLET_CAP,
    TRIPLET_KS,
    Metrics,
    Rows,
    benchmark_rows,
    percent,
    rank_objects,
)
from toll_model.metrics.predictions import Predictions
from toll_model.metrics.ranking import Ranking, rank_predicates, rank_triplets
from toll_model.metrics.recall import edge_ranks, recalls
from toll_model.metrics.vocabulary import DIRECTIONS, GROUP_OF, GROUPS

CANDIDATES_PER_EDGE = {"constrained": 1, "unconstrained": 100, "toll_release": 50}


@dataclass(frozen=True)
class PredicateRow:
    name: str
    group: str | None  # head, body or tail; None for a name that is not the benchmark's
    count: int  # true labels
    metrics: Metrics  # predicate/A@k and triplet/A@k over those labels


@dataclass(frozen=True)
class Scores:
    metrics: Metrics  # in percent; None where there is nothing to average
    ties: dict[str, int]  # true candidates that lost a tie: object, predicate, triplet and recall
    predicates: list[PredicateRow]
    counts: dict[str, int]  # samples, objects, edges and true labels

    def by_kind(self) -> Metrics:
        """predicate/mA@1 of the four directions, and of the other predicates."""
        kinds: dict[str, list[float]] = {"directions": [], "others": []}
        for row in self.predicates:
            if (accuracy := row.metrics["predicate/A@1"]) is not None:
                kinds["directions" if row.name in DIRECTIONS else "others"].append(accuracy)
        return {kind: fmean(values) if values else None for kind, values in kinds.items()}

    def as_dict(self) -> dict[str, Any]:
        """For JSON: the metrics by name, beside `ties`, `predicates`, `counts` and `kinds`."""
        plain = asdict(self)
        return plain.pop("metrics") | plain | {"kinds": self.by_kind()}


def score(predictions: Predictions) -> Scores:
    labels, names = predictions.predicate_labels, predictions.predicate_names
    object_ranks, object_ties = rank_objects(predictions.object_logits, predictions.object_labels)
    predicates = rank_predicates(predictions.predicate_scores, labels)
    triplets = _triplets(predictions, _softmax(predictions.object_logits))
    predicate_rows = benchmark_rows(predicates, labels, PREDICATE_CAP)
    triplet_rows = benchmark_rows(triplets, labels, TRIPLET_CAP)
    recall_metrics, recall_ties = _recall_metrics(predictions, predicates, triplets)
    tied = {
        "object": object_ties,
        "predicate": predicates.tied,
        "triplet": triplets.tied,
        "recall": recall_ties,
    }
    return Scores(
        metrics={f"object/A@{k}": percent(object_ranks <= k) for k in OBJECT_KS}
        | _predicate_metrics(predicate_rows, names)
        | _triplet_metrics(triplet_rows, _seen(predictions))
        | recall_metrics,
        ties={name: int(flags.sum()) for name, flags in tied.items()},
        predicates=_by_predicate(predicate_rows, triplet_rows, names),
        counts={
            "samples": len(predictions.node_offsets) - 1,
            "objects": len(object_ranks),
            "edges": len(labels),
            "labels": int(labels.sum()),
        },
    )


def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _unnormalised(predictions: Predictions) -> np.ndarray:
    """The ToLL release's exp(logits) [N, C], rescaled in each sample so that it cannot overflow."""
    samples = (predictions.object_logits[start:stop] for start, stop in pairwise(predictions.node_offsets))
    return np.concatenate([np.exp(logits - logits.max(initial=-np.inf)) for logits in samples])


def _triplets(predictions: Predictions, weights: np.ndarray) -> Ranking:
    scores, labels = predictions.predicate_scores, predictions.predicate_labels
    return rank_triplets(weights, predictions.object_labels, predictions.edge_nodes, scores, labels)


def _seen(predictions: Predictions) -> np.ndarray:
    """[T]: whether each true label's triplet occurs in training."""
    edge, predicate = np.nonzero(predictions.predicate_labels)
    subject, other = predictions.object_labels[predictions.edge_nodes[edge]].T
    classes, predicates = predictions.object_logits.shape[1], len(predictions.predicate_names)
    shape = (classes, predicates, classes)
    seen = np.ravel_multi_index(tuple(predictions.seen_triplets.T), shape)
    return np.isin(np.ravel_multi_index((subject, predicate, other), shape), seen)


def _overall(level: str, rows: Rows, ks: tuple[int, ...]) -> Metrics:
    pooled = {f"{level}/A@{k}": rows.accuracy(k) for k in ks}
    return pooled | {f"{level}/mA@{k}": percent(rows.class_accuracies(k)) for k in ks}


def _predicate_metrics(rows: Rows, names: list[str]) -> Metrics:
    return _overall("predicate", rows, PREDICATE_KS) | {
        f"predicate/{group}/mA@{k}": percent(
            rows.class_accuracies(k)[[GROUP_OF.get(name) == group for name in names]]
        )
        for group in GROUPS
        for k in PREDICATE_KS
    }


def _triplet_metrics(rows: Rows, seen: np.ndarray) -> Metrics:
    subsets = {"seen": rows.related[seen], "unseen": rows.related[~seen], "related": rows.related}
    return _overall("triplet", rows, TRIPLET_KS) | {
        f"triplet/{name}/A@{k}": percent(ranks <= k) for name, ranks in subsets.items() for k in TRIPLET_KS
    }


def _recall_metrics(
    predictions: Predictions, predicates: Ranking, triplets: Ranking
) -> tuple[Metrics, np.ndarray]:
    """Also returns whether a tie in its sample's pool cost each edge [E] a hit in any of them."""
    metrics: Metrics = {}
    ties = []
    for mode, per_edge in CANDIDATES_PER_EDGE.items():
        sgcls = _triplets(predictions, _unnormalised(predictions)) if mode == "toll_release" else triplets
        for task, ranking in [("sgcls", sgcls), ("predcls", predicates)]:
            ranks, tied = edge_ranks(ranking, per_edge, predictions.edge_offsets)
            figures = recalls(ranks, predictions.predicate_labels, predictions.edge_offsets)
            metrics |= {f"{task}/{mode}/{name}": value for name, value in figures.items()}
            ties.append(tied)
    return metrics, np.any(ties, axis=0)


def _by_predicate(predicates: Rows, triplets: Rows, names: list[str]) -> list[PredicateRow]:
    columns = {f"predicate/A@{k}": predicates.class_accuracies(k) for k in PREDICATE_KS}
    columns |= {f"triplet/A@{k}": triplets.class_accuracies(k) for k in TRIPLET_KS}
    counts = predicates.labels.sum(axis=0).tolist()
    return [
        PredicateRow(
            name,
            GROUP_OF.get(name),
            counts[i],
            {key: percent(column[[i]]) for key, column in columns.items()},
        )
        for i, name in enumerate(names)
    ]

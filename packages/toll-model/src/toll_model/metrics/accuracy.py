"""Top-k accuracies of objects, predicates and triplets, by the benchmark's conventions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from toll_model.metrics.checks import labelled_outputs
from toll_model.metrics.ranking import Ranking, rank_predicates

Metrics = dict[str, float | None]

OBJECT_KS, PREDICATE_KS, TRIPLET_KS = (1, 5, 10), (1, 3, 5), (50, 100)
PREDICATE_CAP, TRIPLET_CAP = 7, 102
THRESHOLD = 0.5  # a score from which a candidate counts against an unrelated edge


@dataclass(frozen=True)
class Rows:
    """The benchmark's ranks, from 1: one for each true label, and one for each edge that has none."""

    related: np.ndarray  # [T], in the order of np.nonzero(labels)
    unrelated: np.ndarray  # [U]
    labels: np.ndarray  # [E, P]

    def accuracy(self, k: int) -> float | None:
        return percent(np.concatenate([self.related, self.unrelated]) <= k)

    def class_accuracies(self, k: int) -> np.ndarray:
        """[P] fractions; NaN for a predicate with no label."""
        hits = np.bincount(np.nonzero(self.labels)[1], self.related <= k, minlength=self.labels.shape[1])
        return ratio(hits, self.labels.sum(axis=0))


def benchmark_rows(ranking: Ranking, labels: np.ndarray, cap: int) -> Rows:
    """Caps each rank, then discounts the edge's better labels.

    As in the benchmark, an edge's m-th best rank goes to its m-th lowest column, whichever label earned it.
    """
    related = np.minimum(ranking.place + 1, cap) - ranking.true_above
    unrelated = 1 + (ranking.best[~labels.any(axis=1)] >= THRESHOLD).sum(axis=1)
    return Rows(related, unrelated, labels)


def rank_objects(logits: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rank [N] of each true class, from 1, and whether a false class ties with it [N]."""
    own = np.take_along_axis(logits, classes[:, None], axis=1)
    return (logits >= own).sum(axis=1), (logits == own).sum(axis=1) > 1


def accuracies(
    object_logits: ArrayLike,
    object_labels: ArrayLike,
    predicate_scores: ArrayLike,
    predicate_labels: ArrayLike,
) -> Metrics:
    """The top-1 figures of `score`, cheap enough for every training step. Arrays are as in `Predictions`."""
    logits, classes, scores, labels = labelled_outputs(
        object_logits, object_labels, predicate_scores, predicate_labels
    )
    object_ranks, _ = rank_objects(logits, classes)
    rows = benchmark_rows(rank_predicates(scores, labels), labels, PREDICATE_CAP)
    return {
        "object/A@1": percent(object_ranks <= 1),
        "predicate/A@1": rows.accuracy(1),
        "predicate/mA@1": percent(rows.class_accuracies(1)),
    }


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where `whole` is 0."""
    return part / np.where(whole, whole, np.nan)


def percent(fractions: np.ndarray) -> float | None:
    """The mean of those that are not NaN, in percent; None if there are none."""
    defined = fractions[~np.isnan(fractions)]
    return 100 * float(defined.mean()) if defined.size else None

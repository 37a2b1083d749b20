"""Recall of related edges among the K best candidates of a sample."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from toll_model.metrics.accuracy import Metrics, percent, ratio
from toll_model.metrics.ranking import Ranking

RECALL_KS = (20, 50, 100)


def edge_ranks(ranking: Ranking, per_edge: int, edge_offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pools each sample's edges' `per_edge` best candidates, and ranks each edge's best true one there.

    Returns those ranks [E], from 1 and infinite for an edge with no true candidate in the pool, and
    whether a tie in the pool kept the edge from being recalled at some K [E].
    """
    best = ranking.best[:, :per_edge]
    entered = ranking.place < best.shape[1]
    correct = np.zeros(best.shape, dtype=bool)
    correct[ranking.edge[entered], ranking.place[entered]] = True
    ranks = np.full((len(best), 2), np.inf)  # if ties are won, and if they are lost
    for sample in _slices(edge_offsets):
        edge = np.nonzero(correct[sample])[0]
        np.minimum.at(ranks[sample], edge, _pooled_ranks(best[sample], correct[sample]))
    misses = np.searchsorted(RECALL_KS, ranks)
    return ranks[:, 1], misses[:, 0] < misses[:, 1]


def recalls(ranks: np.ndarray, labels: np.ndarray, edge_offsets: np.ndarray) -> Metrics:
    """R@K and mR@K from edges' `ranks` [E] and `labels` [E, P]. A recalled edge credits all its labels."""
    columns = np.column_stack([labels.any(axis=1), labels])  # "any predicate", then each one
    recalled = ranks <= np.array(RECALL_KS)[:, None]  # [K, E]
    hits = np.array([recalled[:, sample].astype(float) @ columns[sample] for sample in _slices(edge_offsets)])
    totals = np.array([columns[sample].sum(axis=0, keepdims=True) for sample in _slices(edge_offsets)])
    means = ratio(np.nansum(ratio(hits, totals), axis=0), np.count_nonzero(totals, axis=0))  # [K, 1 + P]
    return {
        f"{name}@{k}": percent(mean[part])
        for name, part in [("R", np.s_[:1]), ("mR", np.s_[1:])]
        for k, mean in zip(RECALL_KS, means, strict=True)
    }


def _pooled_ranks(scores: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """[true candidates, 2]: the rank of each if it wins its ties with false ones, and if it loses them."""
    true, false = -scores[correct], np.sort(-scores[~correct])
    among_true = 1 + np.argsort(np.argsort(true, kind="stable"))
    return among_true[:, None] + np.column_stack(
        [false.searchsorted(true), false.searchsorted(true, "right")]
    )


def _slices(offsets: np.ndarray) -> Iterator[slice]:
    return (slice(start, stop) for start, stop in pairwise(offsets))

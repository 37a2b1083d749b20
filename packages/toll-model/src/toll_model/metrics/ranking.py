"""Where an edge's true candidates stand among its false ones. A false candidate wins a tie.

Shapes: N nodes of C classes; E edges of P predicates, with T true labels in all; L candidates kept an edge.
"""

from dataclasses import dataclass

import numpy as np

DEPTH = 101  # no metric tells apart true candidates that have this many false ones above them
CHUNK = 1024  # edges at a time, which bounds the memory


@dataclass(frozen=True)
class Ranking:
    """The true labels are in edge order and, within an edge, from the best score to the worst."""

    best: np.ndarray  # [E, L]: each edge's highest scores, descending
    edge: np.ndarray  # [T]
    true_above: np.ndarray  # [T]: how many of the edge's true labels come before this one
    place: np.ndarray  # [T]: how many candidates of any kind do; exact up to DEPTH
    tied: np.ndarray  # [T]: whether a false candidate has the same score, within DEPTH


def rank_predicates(scores: np.ndarray, labels: np.ndarray) -> Ranking:
    """Ranks the true `labels` [E, P] by `scores` [E, P]."""
    return _rank(_largest(scores, _kept(labels)), scores, labels)


def rank_triplets(
    weights: np.ndarray, classes: np.ndarray, edges: np.ndarray, scores: np.ndarray, labels: np.ndarray
) -> Ranking:
    """Ranks among all (subject class, object class, predicate), each scored by the product of the three.

    `weights` [N, C] scores the classes, `classes` [N] are the true ones and `edges` [E, 2] index both.
    """
    kept = _kept(labels)
    nodes, predicates = _largest(weights, kept), _largest(scores, kept)
    best = []
    for chunk in np.array_split(np.arange(len(edges)), 1 + len(edges) // CHUNK):
        pairs = _largest_products(nodes[edges[chunk, 0]], nodes[edges[chunk, 1]], kept)
        best.append(_largest_products(pairs, predicates[chunk], kept))
    # Multiplied in the candidates' order, so that rounding cannot set the truth apart from itself.
    true_pair = weights[np.arange(len(classes)), classes][edges].prod(axis=1, keepdims=True)
    return _rank(np.concatenate(best), true_pair * scores, labels)


def _rank(best: np.ndarray, scores: np.ndarray, labels: np.ndarray) -> Ranking:
    edge = np.nonzero(labels)[0]
    own = scores[labels][np.lexsort((-scores[labels], edge)), None]
    rivals, siblings = best[edge], np.where(labels, scores, -np.inf)[edge]
    false_above = (rivals > own).sum(axis=1) - (siblings > own).sum(axis=1)
    false_not_below = (rivals >= own).sum(axis=1) - (siblings >= own).sum(axis=1)
    true_above = np.arange(len(edge)) - np.searchsorted(edge, edge)
    tied = (false_above < false_not_below) & (false_above < DEPTH)
    return Ranking(best, edge, true_above, false_not_below + true_above, tied)


def _kept(labels: np.ndarray) -> int:
    return DEPTH + int(labels.sum(axis=1).max(initial=0))


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    return np.sort(values, axis=1)[:, : -count - 1 : -1]


def _largest_products(left: np.ndarray, right: np.ndarray, count: int) -> np.ndarray:
    """The `count` largest products, row by row, of two matrices with descending, non-negative rows.

    That of the a-th and the b-th entry has a × b products at or above it, so only a × b <= count matters.
    """
    positions = np.outer(np.arange(1, left.shape[1] + 1), np.arange(1, right.shape[1] + 1))
    a, b = np.nonzero(positions <= count)
    return _largest(left.take(a, axis=1) * right.take(b, axis=1), count)

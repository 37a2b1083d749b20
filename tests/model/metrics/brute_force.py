"""The metrics straight from their definitions: every candidate of every edge is scored and sorted."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from toll_model.metrics.vocabulary import GROUP_OF


def brute_force(p):
    """Every metric that has something to average, by name."""
    exp = np.exp(p.object_logits - p.object_logits.max(axis=1, keepdims=True))
    softmax = exp / exp.sum(axis=1, keepdims=True)
    tally = defaultdict(lambda: defaultdict(list))  # by metric, then by the class that it averages over
    for logits, label in zip(p.object_logits, p.object_labels, strict=True):
        order = best_first(logits, np.arange(len(logits)) == label)
        for k in (1, 5, 10):
            tally[f"object/A@{k}"][None].append(any(true for _, true in order[:k]))
    for nodes, edges in zip(pairwise(p.node_offsets), pairwise(p.edge_offsets), strict=True):
        nodes, edges = slice(*nodes), slice(*edges)
        logits, labels = p.object_logits[nodes], p.predicate_labels[edges]
        sample = list(zip(p.edges[edges], p.predicate_scores[edges], labels, strict=True))
        raw = np.exp(logits - logits.max(initial=-np.inf))
        classes = p.object_labels[nodes]
        predicates = [best_first(scores, truth) for _, scores, truth in sample]
        triplets = [triplet_order(softmax[nodes], classes, *edge) for edge in sample]
        release = [triplet_order(raw, classes, *edge) for edge in sample]
        for (pair, _, truth), by_predicate, by_triplet in zip(sample, predicates, triplets, strict=True):
            tally_edge(tally, p, classes[pair], truth, by_predicate, by_triplet)
        for mode, limit, sgcls in [
            ("constrained", 1, triplets),
            ("unconstrained", 100, triplets),
            ("toll_release", 50, release),
        ]:
            tally_recall(tally, f"sgcls/{mode}", sgcls, limit, labels)
            tally_recall(tally, f"predcls/{mode}", predicates, limit, labels)
    return {name: 100 * np.mean([np.mean(hits) for hits in by.values()]) for name, by in tally.items()}


def best_first(scores, truth):
    """(negated score, is true) in ascending order, which puts the false first in a tie."""
    return sorted(zip((-scores).ravel().tolist(), truth.ravel().tolist(), strict=True))


def triplet_order(weights, classes, pair, scores, labels):
    products = np.multiply.outer(np.outer(*weights[pair]), scores)
    truth = np.zeros(products.shape, dtype=bool)
    truth[tuple(classes[pair])] = labels
    return best_first(products, truth)


def edge_rows(order, labels, cap):
    ranks = [min(cap, rank) for rank, (_, true) in enumerate(order, start=1) if true]
    rows = [(column, ranks[m] - m) for m, column in enumerate(np.flatnonzero(labels))]
    return rows or [(None, 1 + sum(-score >= 0.5 for score, _ in order))]


def tally_edge(tally, p, classes, labels, predicates, triplets):
    for level, order, cap, ks in [
        ("predicate", predicates, 7, (1, 3, 5)),
        ("triplet", triplets, 102, (50, 100)),
    ]:
        for column, rank in edge_rows(order, labels, cap):
            keys = [("A", None)]
            if column is not None:
                keys.append(("mA", column))
                if level == "triplet":
                    seen = (p.seen_triplets == [classes[0], column, classes[1]]).all(axis=1).any()
                    keys += [("related/A", None), ("seen/A" if seen else "unseen/A", None)]
                elif group := GROUP_OF.get(p.predicate_names[column]):
                    keys.append((f"{group}/mA", column))
            for name, key in keys:
                for k in ks:
                    tally[f"{level}/{name}@{k}"][key].append(rank <= k)


def tally_recall(tally, name, orders, limit, labels):
    pool = sorted((*entry, edge) for edge, order in enumerate(orders) for entry in order[:limit])
    for k in (20, 50, 100):
        hit = np.isin(np.arange(len(labels)), [edge for _, true, edge in pool[:k] if true])
        if labels.any():
            tally[f"{name}/R@{k}"][None].append(hit[labels.any(axis=1)].mean())
        for column in np.flatnonzero(labels.any(axis=0)):
            tally[f"{name}/mR@{k}"][column].append(hit[labels[:, column]].mean())

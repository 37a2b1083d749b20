"""Random predictions for the metrics' tests."""

from itertools import permutations

import numpy as np

from toll_model.metrics import Predictions


def random_predictions(seed=0, sizes=(4, 3), classes=6, predicates=26, levels=0, density=0.05):
    """Samples of `sizes` nodes. With `levels`, outputs take only that many values, so that many tie."""
    rng = np.random.default_rng(seed)

    def outputs(truth):
        values = np.maximum(rng.random(truth.shape) ** 3, truth * rng.random(truth.shape))
        return np.round(values * (levels - 1)) / max(levels - 1, 1) if levels else values

    pairs = [list(permutations(range(size), 2)) for size in sizes]
    object_labels = rng.integers(classes, size=sum(sizes))
    labels = rng.random((sum(map(len, pairs)), predicates)) < density
    labels[rng.random(len(labels)) < 0.3] = False
    return Predictions(
        object_logits=4 * outputs(np.eye(classes)[object_labels]),
        object_labels=object_labels,
        node_offsets=np.cumsum([0, *sizes]),
        edges=[pair for sample in pairs for pair in sample],
        edge_offsets=np.cumsum([0, *map(len, pairs)]),
        predicate_scores=outputs(labels),
        predicate_labels=labels,
        seen_triplets=np.argwhere(rng.random((classes, predicates, classes)) < 0.5),
    )

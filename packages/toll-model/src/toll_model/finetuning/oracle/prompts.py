"""The sentences that CLIP embeds, worded as VL-SAT words them."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array


def class_prompts(classes: list[str]) -> list[str]:
    return [f"a photo of a {name}" for name in classes]


def worded(subject: str, predicate: str | None, target: str) -> str:
    if predicate is None:
        return f"the {subject} and the {target} has no relation in the point cloud"
    return f"a point cloud of a {subject} {predicate} a {target}"


class TripletPrompts:
    """One sentence for each (class, predicate or none, class) among some labelled edges.

    Edges are given as their ends' classes [E, 2] and their labels [E, R].
    """

    def __init__(
        self, classes: list[str], predicates: list[str], ends: np.ndarray, labellings: Iterable[np.ndarray]
    ) -> None:
        self.shape = (len(classes), len(predicates) + 1, len(classes))
        self.keys = np.unique(np.concatenate([self.keys_of(ends, labels)[1] for labels in labellings]))
        names = [*predicates, None]
        triplets = zip(*np.unravel_index(self.keys, self.shape), strict=True)
        self.sentences = [worded(classes[s], names[p], classes[o]) for s, p, o in triplets]

    def keys_of(self, ends: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        edge, predicate = np.nonzero(np.column_stack([labels, ~labels.any(1)]))
        return edge, np.ravel_multi_index((ends[edge, 0], predicate, ends[edge, 1]), self.shape)

    def of_edges(self, ends: np.ndarray, labels: np.ndarray) -> csr_array:
        """[E, sentences] ones for each edge's own."""
        edge, keys = self.keys_of(ends, labels)
        ones = np.ones(len(edge), np.float32)
        return csr_array((ones, (edge, np.searchsorted(self.keys, keys))), (len(ends), len(self.keys)))

"""The sentences that CLIP embeds, worded as VL-SAT words them."""

import numpy as np
from scipy.sparse import csr_array

from toll_model.finetuning.labels import LabelledStore


def class_prompts(classes: list[str]) -> list[str]:
    return [f"a photo of a {name}" for name in classes]


def worded(subject: str, predicate: str | None, target: str) -> str:
    if predicate is None:
        return f"the {subject} and the {target} has no relation in the point cloud"
    return f"a point cloud of a {subject} {predicate} a {target}"


def triplet_prompts(store: LabelledStore, edges: np.ndarray) -> tuple[list[str], csr_array]:
    """The distinct sentences about `edges`, and which of them each of the store's edges has."""
    labels = store.predicates[edges]
    row, column = np.nonzero(np.column_stack([~labels.any(1), labels]))
    keys = np.column_stack([store.end_classes()[edges[row]], column - 1])
    triplets, sentence = np.unique(keys, axis=0, return_inverse=True)
    names = [*store.predicate_names, None]  # so that -1 is no relation
    sentences = [worded(store.classes[s], names[predicate], store.classes[o]) for s, o, predicate in triplets]
    ones = np.ones(len(row), np.float32)
    return sentences, csr_array((ones, (edges[row], sentence.ravel())), (len(store.ends), len(sentences)))

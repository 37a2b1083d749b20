"""A model's outputs on labelled samples, and their .npz file."""

import zlib
from dataclasses import dataclass, field, fields
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, Self
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from toll_data.errors import TollError
from toll_model.metrics import checks
from toll_model.metrics.vocabulary import GROUP_OF

UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error, TokenError)


@dataclass(eq=False)
class Predictions:
    """S samples with N nodes of C classes and E edges of P predicates. Checked when it is built."""

    object_logits: np.ndarray  # [N, C]
    object_labels: np.ndarray  # [N]
    node_offsets: np.ndarray  # [S + 1]: where each sample's nodes start, then N
    edges: np.ndarray  # [E, 2]: subject and object, counted within the sample
    edge_offsets: np.ndarray  # [S + 1]
    predicate_scores: np.ndarray  # [E, P]: independent probabilities
    predicate_labels: np.ndarray  # [E, P]: 0 or 1
    seen_triplets: np.ndarray  # [T, 3]: subject class, predicate and object class, as seen in training
    predicate_names: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        outputs = checks.labelled_outputs(
            self.object_logits, self.object_labels, self.predicate_scores, self.predicate_labels
        )
        self.object_logits, self.object_labels, self.predicate_scores, self.predicate_labels = outputs
        (nodes, classes), (edges, predicates) = self.object_logits.shape, self.predicate_scores.shape
        self.node_offsets = checks.offsets("node_offsets", self.node_offsets, None, nodes)
        self.edge_offsets = checks.offsets("edge_offsets", self.edge_offsets, len(self.node_offsets), edges)
        self.edges = checks.ids("edges", self.edges, (edges, 2), self._per_edge(np.diff(self.node_offsets)))
        self.seen_triplets = checks.ids(
            "seen_triplets", self.seen_triplets, (None, 3), (classes, predicates, classes)
        )
        self.predicate_names = _names(self.predicate_names, predicates)

    @property
    def edge_nodes(self) -> np.ndarray:
        """[E, 2]: `edges` as rows of `object_logits`."""
        return self.edges + self._per_edge(self.node_offsets[:-1])

    def _per_edge(self, per_sample: np.ndarray) -> np.ndarray:
        return np.repeat(per_sample, np.diff(self.edge_offsets))[:, None]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        names = [entry.name for entry in fields(cls)]
        try:
            with Path(path).open("rb") as file, NpzFile(file, allow_pickle=False) as archive:
                arrays: dict[str, Any] = {name: archive[name] for name in names if name in archive}
        except UNREADABLE as error:
            raise TollError(f"Cannot read {path} as an .npz file of plain arrays: {error}") from error
        if missing := [name for name in names if name not in arrays and name != "predicate_names"]:
            raise TollError(f"{path} lacks {', '.join(missing)}.")
        try:
            return cls(**arrays)
        except TollError as error:
            raise TollError(f"{path}: {error}") from error

    def save(self, file: BinaryIO) -> None:
        np.savez_compressed(
            file, **{**vars(self), "predicate_labels": self.predicate_labels.astype(np.uint8)}
        )


def _names(given: list[str], columns: int) -> list[str]:
    names = np.asarray(given)
    if not names.size:
        return list(GROUP_OF) if columns == len(GROUP_OF) else [f"predicate {i}" for i in range(columns)]
    if names.shape != (columns,) or names.dtype.kind != "U":
        raise TollError(
            f"predicate_names must be {columns} strings, one for each column of predicate_scores."
        )
    return names.tolist()

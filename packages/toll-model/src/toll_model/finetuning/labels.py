"""Labelled shards: their splits, vocabularies and targets."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from toll_data.errors import TollError
from toll_data.shards import shard_info
from toll_model.graphs.store import SubgraphStore
from toll_model.graphs.topology import spans


def labelled_shards(shards: Sequence[Path], split: str) -> list[Path]:
    splits = [shard_info(path).split for path in shards]
    if None in splits:
        raise TollError(
            f"{shards[splits.index(None)]} has no labels: `toll-data build-3dssg` makes such shards"
        )
    if split not in splits:
        raise TollError(f"None of the shards is a {split} shard")
    return [path for path, found in zip(shards, splits, strict=True) if found == split]


class LabelledStore(SubgraphStore):
    def __init__(self, shards: Sequence[Path], points: int) -> None:
        self.infos = infos = [shard_info(path) for path in shards]
        self.classes, self.predicate_names = infos[0].classes, infos[0].predicates
        for path, info in zip(shards, infos, strict=True):
            self.check_vocabulary(info.classes, info.predicates, f"{shards[0]} and {path}")
        super().__init__(shards, points)
        self.split = np.repeat([info.split for info in infos], [info.subgraphs for info in infos])  # [rows]
        numbers = {name: number for number, name in enumerate(self.classes)}
        if unlisted := set(self.label) - numbers.keys():
            raise TollError(
                f"The shards have objects of class '{min(unlisted)}', which their vocabulary lacks"
            )
        self.object_class = np.array([numbers[name] for name in self.label])  # [nodes]

    def check_vocabulary(self, classes: list[str], predicates: list[str], whose: str) -> None:
        for kind, ours, theirs in (
            ("classes", self.classes, classes),
            ("predicates", self.predicate_names, predicates),
        ):
            if ours != theirs:
                odd = sorted(set(ours) ^ set(theirs))
                cause = f"only one has '{odd[0]}'" if odd else "their order differs"
                raise TollError(f"{whose} have different {kind}: {cause}")

    def end_classes(self) -> np.ndarray:
        """[edges, 2] the classes of each edge's subject and object."""
        first = np.repeat(self.node_offsets[:-1], np.diff(self.edge_offsets))
        return self.object_class[self.ends + first[:, None]]

    def triplets_of(self, rows: np.ndarray) -> set[tuple[int, int, int]]:
        edges = spans(self.edge_offsets, rows)
        related, predicate = np.nonzero(self.predicates[edges])
        subject, target = self.end_classes()[edges[related]].T
        return set(zip(subject.tolist(), predicate.tolist(), target.tolist(), strict=True))


def refuse_shared_rooms(trained_on: Sequence[str], scored_on: Sequence[str], where: str) -> None:
    if shared := sorted(set(trained_on) & set(scored_on)):
        raise TollError(
            f"Validation room {shared[0]} is also {where} ({len(shared)} in all): its scores would flatter"
        )

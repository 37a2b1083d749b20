"""The rows of many shards as flat arrays, ready for random batches."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from dgl import DGLGraph

from toll_data.errors import TollError
from toll_data.shards import read_shard, shard_info
from toll_model.graphs.topology import batched_graph, offsets_of, spans


@dataclass(frozen=True)
class Scenes:
    """A batch of subgraphs. Features travel beside the graph, which stays on the CPU."""

    graph: DGLGraph
    points: np.ndarray  # [N, P, 3]
    descriptor: np.ndarray  # [N, 11]
    nodes: np.ndarray  # [N] positions in the store
    edges: np.ndarray  # [E] positions in the store


@contextmanager
def scratch_file() -> Iterator[BinaryIO]:
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except OSError as error:
        raise TollError(
            f"{tempfile.gettempdir()}: {error.strerror}. TMPDIR chooses another place for the points"
        ) from error


class SubgraphStore:
    """Points are decoded once into a nameless mapped file, so memory does not grow with them."""

    def __init__(self, shards: Sequence[Path], points: int) -> None:
        infos = [shard_info(path) for path in shards]
        stored = min(info.points for info in infos)
        if stored < points:
            raise TollError(
                f"The model needs {points} points an object and the shards hold {stored}: "
                f"build them with --points {points}, or train with --set encoder.points={stored}"
            )
        self.points_used = points
        self.synthetic = any(info.synthetic for info in infos)
        self.fingerprint = hashlib.sha256(" ".join(i.fingerprint for i in infos).encode()).hexdigest()[:16]

        names, labels, instances, descriptors, ends, predicates = [], [], [], [], [], []
        with scratch_file() as file:
            for row in (row for path in shards for row in read_shard(path)):
                file.write(np.ascontiguousarray(row.points[:, :stored], np.float32).data)
                names.append((row.source, row.scene, row.room))
                labels.extend(row.label)
                instances.append(row.instance.copy())  # a view would keep its whole row group alive
                descriptors.append(row.descriptor.copy())
                ends.append(np.stack([row.edge_src, row.edge_dst], 1))
                if row.predicates is not None:
                    predicates.append(row.predicates)
            if not names:
                raise TollError("The shards hold no subgraphs")
            file.flush()
            self.points = np.asarray(np.memmap(file, np.float32, "r")).reshape(-1, stored, 3)

        self.source, self.scene, self.room = np.array(names, dtype=object).T  # [rows] each
        self.node_offsets = offsets_of([len(instance) for instance in instances])
        self.edge_offsets = offsets_of([len(pairs) for pairs in ends])
        self.label = np.array(labels, dtype=object)  # [nodes]
        self.instance = np.concatenate(instances)  # [nodes]
        self.descriptor = np.concatenate(descriptors)  # [nodes, 11]
        self.ends = np.concatenate(ends)  # [edges, 2] subject and object, within their row
        labelled = len(predicates) == len(names) and len({p.shape[1] for p in predicates}) == 1
        self.predicates = np.concatenate(predicates) if labelled else np.zeros((len(self.ends), 0), bool)

    def __len__(self) -> int:
        return len(self.room)

    def take(self, rows: np.ndarray, rng: np.random.Generator | None = None) -> Scenes:
        """The stored points are shuffled: without `rng` a prefix is taken, with it a fresh subset."""
        nodes, edges = spans(self.node_offsets, rows), spans(self.edge_offsets, rows)
        sizes = (offsets[rows + 1] - offsets[rows] for offsets in (self.node_offsets, self.edge_offsets))
        order = np.arange(self.points_used) if rng is None else rng.permutation(self.points.shape[1])
        points = self.points[nodes].take(order[: self.points_used], axis=1)
        return Scenes(batched_graph(self.ends[edges], *sizes), points, self.descriptor[nodes], nodes, edges)

    def scene_of_nodes(self) -> np.ndarray:
        return np.repeat(self.scene, np.diff(self.node_offsets))

    def rows_of(self, rooms: Sequence[str]) -> np.ndarray:
        wanted = set(rooms)
        return np.flatnonzero([room in wanted for room in self.room])


def in_batches(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]

import json
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Subgraph:
    """N objects of one scan, and E directed edges among them."""

    source: str
    scene: str
    room: str  # scans of one room share objects, so split by this
    instance: np.ndarray  # [N] int32, the data set's own ids
    label: list[str]
    points: np.ndarray  # [N, P, 3] float32, metres, z up, shuffled
    descriptor: np.ndarray  # [N, 11] float32
    edge_src: np.ndarray  # [E] int32, the subject's position in this subgraph
    edge_dst: np.ndarray  # [E] int32, the object's
    predicates: np.ndarray | None = None  # [E, R] bool, in labelled shards

    def to_bytes(self) -> bytes:
        """Equal for equal rows: what a shard's fingerprint is taken over."""
        numbers = [self.instance, self.edge_src, self.edge_dst]
        if self.predicates is not None:
            numbers.append(np.flatnonzero(self.predicates))
        words = json.dumps([self.source, self.scene, self.room, self.label, *(n.tolist() for n in numbers)])
        floats = (np.asarray(array, "<f4").tobytes() for array in (self.points, self.descriptor))
        return b"".join([words.encode(), *floats])

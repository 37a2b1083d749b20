"""A whole scan as a network sees it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from toll_data.errors import TollError
from toll_data.objects import Objects, sample_objects
from toll_data.sources import Scan
from toll_data.subgraphs import ordered_pairs
from toll_model.graphs.topology import complete_graphs
from toll_model.graphs.view import View, open_view
from toll_model.prediction.groups import cover, find_floor, nearby_pairs
from toll_model.training.device import to_device

DESCRIBED_POINTS = 1024  # as in shards, whose descriptors are of all their points
MAX_OBJECTS = 1000  # the pairs grow with the square
GROUPS_A_BATCH = 64

Network = Callable[[Tensor, View], tuple[Tensor, Tensor]]  # object features to outputs for nodes and edges


@dataclass(frozen=True, eq=False)
class Room:
    objects: Objects
    floor: int | None  # this and the next two are positions among the objects
    pairs: np.ndarray  # [E, 2] subject and object of each nearby pair, in both directions
    groups: np.ndarray  # [G, M]

    @classmethod
    def of(cls, scan: Scan, points: int, reach: float) -> "Room":
        if len(scan.names) > MAX_OBJECTS:
            raise TollError(
                f"{scan.scene} has {len(scan.names):,} objects, over {MAX_OBJECTS:,}: split it up"
            )
        objects = sample_objects(scan, np.random.default_rng(0), points=max(points, DESCRIBED_POINTS))
        if len(objects) < 2:
            raise TollError(
                f"A scene graph needs two objects or more, and the ids of {scan.scene} name {len(objects)}: "
                "see --instances, --instance-property and --unannotated"
            )
        near, floor = nearby_pairs(objects.points, reach), find_floor(objects.points)
        return cls(objects, floor, np.argwhere(near), np.array(cover(objects.points, near, floor)))

    def merged(self, network: Network, features: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs for the objects and for the pairs, each the mean over the groups that it is in."""
        count, within = len(self.objects), ordered_pairs(self.groups.shape[1])
        pair_number = np.full((count, count), len(self.pairs))  # far pairs land in a spare row
        pair_number[*self.pairs.T] = np.arange(len(self.pairs))
        nodes, edges = _Mean(count), _Mean(len(self.pairs) + 1)
        for groups in np.array_split(self.groups, 1 + len(self.groups) // GROUPS_A_BATCH):
            members = groups.ravel()
            view = open_view(complete_graphs(np.full(*groups.shape)), self.objects.descriptor[members])
            of_nodes, of_edges = network(features[members], to_device(view, features.device))
            nodes.add(members, of_nodes)
            edges.add(pair_number[*groups[:, within].reshape(-1, 2).T], of_edges)
        return nodes.value(), edges.value()[:-1]


class _Mean:
    def __init__(self, rows: int) -> None:
        self.count, self.total = np.zeros(rows, np.float32), torch.empty(0)

    def add(self, rows: np.ndarray, values: Tensor) -> None:
        if not len(self.total):
            self.total = torch.zeros(len(self.count), values.shape[1])
        self.total.index_add_(0, torch.from_numpy(rows), values.cpu())
        np.add.at(self.count, rows, 1)

    def value(self) -> Tensor:
        return self.total / torch.from_numpy(self.count)[:, None]

"""Groups of a scan's objects that look like fine-tuning's samples: larger, and with every pair an edge."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from toll_data.descriptor import describe
from toll_model.config.settings import Geometry
from toll_model.graphs.store import SubgraphStore
from toll_model.graphs.topology import complete_graphs, owners_of
from toll_model.graphs.turns import turns_about_z
from toll_model.graphs.view import View, open_view


@dataclass(frozen=True)
class Groups:
    points: Tensor  # [N, P, 3] for the encoder
    surface: Tensor  # [N, S, 3] more of them, for the targets
    view: View
    classes: Tensor  # [N]


class GroupSampler:
    def __init__(self, store: SubgraphStore, settings: Geometry) -> None:
        self.store, self.settings = store, settings
        self.names, self.classes = np.unique(store.label.astype(str), return_inverse=True)
        _, self.scan = np.unique((store.source + "/" + store.scene).astype(str), return_inverse=True)
        self.scan = np.repeat(self.scan, np.diff(store.node_offsets))  # [nodes]
        self.members = np.split(np.argsort(self.scan, kind="stable"), np.cumsum(np.bincount(self.scan))[:-1])

    def __call__(self, nodes: np.ndarray, rng: np.random.Generator) -> Groups:
        """One group from the scan of each of `nodes`, turned about z at random."""
        groups = [rng.permutation(self.members[scan])[: self.settings.objects] for scan in self.scan[nodes]]
        graph = complete_graphs(np.array([len(group) for group in groups]))
        turns = turns_about_z(rng.uniform(0, 2 * np.pi, len(groups)))
        members = np.concatenate(groups)
        points = self.store.points[members] @ turns[owners_of(graph)]
        drawn = points.take(rng.permutation(points.shape[1]), axis=1)
        encoded = np.ascontiguousarray(drawn[:, : self.store.points_used])
        view, classes = open_view(graph, describe(points)), self.classes[members]
        return Groups(torch.from_numpy(encoded), torch.from_numpy(drawn), view, torch.from_numpy(classes))

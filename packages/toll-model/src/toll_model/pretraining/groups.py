"""Groups of a scan's objects that look like fine-tuning's samples: larger, and with every pair an edge."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from toll_data.descriptor import describe
from toll_model.config.settings import Geometry
from toll_model.graphs.store import SubgraphStore
from toll_model.graphs.topology import complete_graphs, owners_of
from toll_model.graphs.view import View, open_view


@dataclass(frozen=True)
class Groups:
    points: Tensor  # [N, P, 3] for the encoder
    surface: Tensor  # [N, S, 3] more of them, for the targets
    view: View


class GroupSampler:
    def __init__(self, store: SubgraphStore, settings: Geometry) -> None:
        self.store, self.settings = store, settings
        _, self.scan = np.unique((store.source + "/" + store.scene).astype(str), return_inverse=True)
        self.scan = np.repeat(self.scan, np.diff(store.node_offsets))  # [nodes]
        self.members = np.split(np.argsort(self.scan, kind="stable"), np.cumsum(np.bincount(self.scan))[:-1])

    def __call__(self, nodes: np.ndarray, rng: np.random.Generator) -> Groups:
        """One group from the scan of each of `nodes`, turned about z at random."""
        groups = [rng.permutation(self.members[scan])[: self.settings.objects] for scan in self.scan[nodes]]
        graph = complete_graphs(np.array([len(group) for group in groups]))
        turns = Rotation.from_rotvec(rng.uniform(0, 2 * np.pi, (len(groups), 1)) * [0, 0, 1]).as_matrix()
        points = self.store.points[np.concatenate(groups)] @ turns.astype(np.float32)[owners_of(graph)]
        drawn = points.take(rng.permutation(points.shape[1]), axis=1)
        encoded = np.ascontiguousarray(drawn[:, : self.store.points_used])
        return Groups(torch.from_numpy(encoded), torch.from_numpy(drawn), open_view(graph, describe(points)))

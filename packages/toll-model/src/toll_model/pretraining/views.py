"""Draws the three views of a batch. Anchors, frames and masks are new every time."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from dgl import DGLGraph
from torch import Tensor

from toll_data.descriptor import CENTROID, describe
from toll_model.config.settings import PretrainConfig
from toll_model.graphs.store import Scenes
from toll_model.graphs.topology import mask_pairs, offsets_of, owners_of, sizes_of, symmetric
from toll_model.graphs.view import View, moved, open_view
from toll_model.pretraining.augment import augment
from toll_model.pretraining.groups import Groups


@dataclass(frozen=True)
class Batch:
    points: Tensor  # [N, P, 3] in the anchor's frame
    students: View  # the anchor view; when distilling, the node-guided view follows it
    warped: Tensor | None = None  # [N, P, 3] the node-guided view's points
    teacher: View | None = None
    groups: Groups | None = None


def draw_anchors(
    graph: DGLGraph, anchors: str | float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Which nodes are anchors [N], and the first anchor of each graph [B]."""
    sizes, owner = sizes_of(graph), owners_of(graph)
    starts = offsets_of(sizes)[:-1]
    if isinstance(anchors, str):
        counts = sizes if anchors == "all" else np.ones_like(sizes)
    else:  # a ratio leaves at least one anchor and one node to place
        counts = np.maximum(np.minimum(np.rint(anchors * sizes), sizes - 1), 1)
    shuffled = np.lexsort((rng.random(len(owner)), owner))
    known = np.zeros(len(owner), bool)
    known[shuffled] = np.arange(len(owner)) - starts[owner] < counts[owner]
    return known, shuffled[starts]


def anchored(scenes: Scenes, anchor: np.ndarray, position: np.ndarray) -> Scenes:
    """Moves each graph so that its anchor [B] lies at `position` [B, 3].

    A frame centred on the subgraph would tell the anchor where the others are.
    """
    origin = (scenes.descriptor[anchor, CENTROID] - position).astype(scenes.points.dtype)[
        owners_of(scenes.graph)
    ]
    return replace(
        scenes, points=scenes.points - origin[:, None], descriptor=moved(scenes.descriptor, origin)
    )


def draw_batch(scenes: Scenes, config: PretrainConfig, rng: np.random.Generator) -> Batch:
    views, graph = config.views, symmetric(scenes.graph)
    known, first = draw_anchors(graph, config.anchors, rng)
    scenes = anchored(scenes, first, rng.uniform(-views.shift, views.shift, (len(first), 3)))
    if config.anchors == "all":
        masked = mask_pairs(graph, views.global_edge_mask, rng)
    else:
        masked = mask_pairs(graph, views.anchor_edge_mask, rng, spare_tree=True)
    anchor_view = View.of(graph, scenes.descriptor, known, masked)
    if not config.distils:
        return Batch(torch.from_numpy(scenes.points), anchor_view)

    warped = augment(scenes.points, sizes_of(graph), rng)
    node_view = open_view(graph, describe(warped), mask_pairs(graph, views.node_edge_mask, rng))
    teacher = open_view(graph, scenes.descriptor, mask_pairs(graph, views.teacher_edge_mask, rng))
    return Batch(
        torch.from_numpy(scenes.points), anchor_view.beside(node_view), torch.from_numpy(warped), teacher
    )

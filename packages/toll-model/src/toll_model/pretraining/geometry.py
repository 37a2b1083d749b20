"""Not in the paper: features predict facts that the points give for free, and that predicates are about."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_data.descriptor import CENTROID, EXTENT, MIN_EXTENT, VOLUME
from toll_model.graphs.view import View
from toll_model.nn.graph_network import Features
from toll_model.nn.inputs import with_log_sizes
from toll_model.nn.precision import full_precision

PROBES, SURFACE = 32, 256  # a few points of one object are measured against many of the other
NEAR = (0.1, 0.25, 0.5)  # metres
SLOPE = 0.1  # metres over which "higher than" and the like turn from false to true
CELLS = 4  # along each side of an object's box

PAIR_FACTS = 2 * len(NEAR) + 11
SHAPE_FACTS = CELLS**3 + 5


def nearness(surface: Tensor, view: View) -> Tensor:
    """[E, 6] for each distance: whether the surfaces come that near, then how much of the subject does."""
    origin = surface[:, :1]  # each object's own, since the squares below are inexact far from it
    probes = surface[:, :PROBES].index_select(0, view.source) - origin.index_select(0, view.target)
    target = (surface[:, :SURFACE] - origin).mT  # [N, 3, SURFACE]
    squares = target.square().sum(1, keepdim=True).index_select(0, view.target)
    squares = squares.baddbmm(probes, target.index_select(0, view.target), alpha=-2)  # [E, PROBES, SURFACE]
    there = (squares.amin(2) + probes.square().sum(2)).clamp(min=0).sqrt()
    # A complete graph's edges are sorted by subject, so sorting them by object finds each one's reverse.
    back = there.index_select(0, view.target.argsort(stable=True))
    gap = torch.minimum(there, back).amin(1, keepdim=True)
    return torch.stack(
        [(distance < near).to(gap.dtype).mean(1) for distance in (gap, there) for near in NEAR], 1
    )


def pair_facts(surface: Tensor, view: View) -> Tensor:
    """[E, PAIR_FACTS] about the subject, each between 0 and 1. surface: [N, S, 3], of complete graphs."""
    (low, other_low), (high, other_high) = (view.at_ends(corner) for corner in surface.aminmax(dim=1))
    own, other = view.at_ends(view.descriptor)
    beyond = (own - other)[:, CENTROID]
    on_top = (low - other_high)[:, 2:] + 2 * SLOPE  # boxes of things that touch overlap a little
    starts_higher = (low - other_low)[:, 2:]
    inside = (torch.minimum(high, other_high) - torch.maximum(low, other_low)) / own[:, EXTENT]
    ratios = (own[:, VOLUME:] / other[:, VOLUME:]).log()  # of volumes and of lengths
    bigger, alike = ratios[:, :1].sigmoid(), (-2 * ratios.abs()).exp()
    order = (torch.cat([beyond, on_top, starts_higher], 1) / SLOPE).sigmoid()
    return torch.cat([nearness(surface, view), order, inside.clamp(0, 1), bigger, alike], 1)


def shape_facts(surface: Tensor, view: View) -> Tensor:
    """[N, SHAPE_FACTS]: how densely each cell of its box holds an object's points, and its log sizes."""
    low, high = surface.aminmax(dim=1, keepdim=True)
    x, y, z = ((surface - low) / (high - low + MIN_EXTENT) * CELLS).long().clamp(0, CELLS - 1).unbind(2)
    cell = (x * CELLS + y) * CELLS + z
    counts = surface.new_zeros(len(surface), CELLS**3).scatter_add(1, cell, torch.ones_like(surface[..., 0]))
    density = counts * CELLS**3 / surface.shape[1]
    return torch.cat([density.sqrt(), with_log_sizes(view.descriptor)[:, EXTENT.start :]], 1)


class GeometryHeads(nn.Module):
    def __init__(self, width: int, weight: float) -> None:
        super().__init__()
        self.weight = weight
        self.pairs = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, PAIR_FACTS))
        self.shapes = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, SHAPE_FACTS))

    @full_precision()
    def forward(self, features: Features, surface: Tensor, view: View) -> dict[str, Tensor]:
        pairs = F.binary_cross_entropy_with_logits(self.pairs(features.edges), pair_facts(surface, view))
        occupancy = F.smooth_l1_loss(self.shapes(features.nodes), shape_facts(surface, view))
        return {"pairs": self.weight * pairs, "occupancy": self.weight * occupancy}

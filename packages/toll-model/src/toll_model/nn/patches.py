"""Cuts objects into patches of neighbouring points."""

from typing import NamedTuple

import torch
from torch import Tensor

from toll_model.nn.precision import full_precision


class Patches(NamedTuple):
    """Indices into an object's points, so that a warped copy can share its grouping."""

    centres: Tensor  # [N, G]
    members: Tensor  # [N, G, K]

    def twice(self) -> "Patches":
        return Patches(self.centres.repeat(2, 1), self.members.repeat(2, 1, 1))

    def select(self, chosen: Tensor) -> "Patches":
        return Patches(self.centres.gather(1, chosen), pick(self.members, chosen))


def pick(values: Tensor, index: Tensor) -> Tensor:
    """values [N, P, C] at index [N, ...], as [N, ..., C]."""
    first = torch.arange(len(values), device=values.device)[:, None] * values.shape[1]
    return (
        values.flatten(0, 1).index_select(0, (index.flatten(1) + first).flatten()).unflatten(0, index.shape)
    )


def normalise(points: Tensor) -> Tensor:
    """[N, P, 3] centred and scaled into the unit ball, which hides both position and size."""
    centred = points - points.mean(1, keepdim=True)
    return centred / centred.norm(dim=2).amax(1).clamp(min=1e-4)[:, None, None]


@torch.no_grad()
@full_precision()
def group(points: Tensor, patches: int, patch_points: int) -> Patches:
    """Farthest-point sampling from the first point; its distances also give each centre's nearest points."""
    coordinates = points.transpose(1, 2).contiguous()  # [N, 3, P]
    nearest = torch.full_like(coordinates[:, 0], torch.inf)
    centre = torch.zeros(len(points), 1, dtype=torch.long, device=points.device)
    centres, distances = [], []
    for _ in range(patches):
        centres.append(centre)
        distances.append(
            (coordinates - coordinates.gather(2, centre[:, None].expand(-1, 3, 1))).square_().sum(1)
        )
        nearest = torch.minimum(nearest, distances[-1])
        centre = nearest.argmax(1, keepdim=True)
    members = torch.stack(distances, 1).topk(patch_points, largest=False, sorted=False).indices
    return Patches(torch.cat(centres, 1), members)

"""Layout recovery: from node features back to the objects' points."""

from collections.abc import Iterator
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_data.descriptor import CENTROID, EXTENT, MIN_EXTENT
from toll_model.config.settings import Layout
from toll_model.nn.patches import normalise
from toll_model.nn.precision import full_precision
from toll_model.pretraining.decoders import Autoencoder, Diffusion, Sampler

REACH = 50.0  # metres from the anchor; no room is larger


def decoder_for(settings: Layout, width: int) -> Diffusion | Autoencoder:
    return (Diffusion if settings.decoder == "diffusion" else Autoencoder)(settings, width)


class CoupledLayout(nn.Module):
    """ToLL: the decoder produces metric points in the anchor's frame."""

    def __init__(self, settings: Layout, width: int) -> None:
        super().__init__()
        self.decoder = decoder_for(settings, width)

    def forward(self, nodes: Tensor, points: Tensor, descriptor: Tensor) -> dict[str, Tensor]:
        """nodes: [N, D]; points: [N, P, 3]; descriptor: [N, 11]. The terms add up to the loss."""
        return {"shape": self.decoder(nodes, points)}

    def generate(self, nodes: Tensor, points: int, sampler: Sampler) -> Iterator[Tensor]:
        """[N, points, 3] after each denoising step."""
        return self.decoder.generate(nodes, points, sampler, REACH)


class ObjectShapes(CoupledLayout):
    """PointDif: each object alone, in the unit ball."""

    def forward(self, nodes: Tensor, points: Tensor, descriptor: Tensor) -> dict[str, Tensor]:
        return super().forward(nodes, normalise(points), descriptor)


class DecoupledLayout(nn.Module):
    """ToLL++: the decoder produces a shape in the unit box, and two heads say where and how large."""

    def __init__(self, settings: Layout, width: int) -> None:
        super().__init__()
        self.settings = settings
        self.decoder = decoder_for(settings, width)
        self.condition = nn.Sequential(
            nn.Linear(width, width), nn.LayerNorm(width), nn.GELU(), nn.Linear(width, width)
        )
        self.centre = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 3))
        self.size = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 3), nn.Softplus())

    @full_precision()
    def boxes(self, nodes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The decoder's condition [N, D], the centres [N, 1, 3] and the sizes [N, 1, 3]."""
        condition = self.condition(nodes)
        return condition, self.centre(condition)[:, None], self.size(condition)[:, None] + MIN_EXTENT

    def forward(self, nodes: Tensor, points: Tensor, descriptor: Tensor) -> dict[str, Tensor]:
        condition, centre, size = self.boxes(nodes)
        true_centre, true_size = descriptor[:, None, CENTROID], descriptor[:, None, EXTENT]
        shape = (points - true_centre) / true_size
        error, weight = partial(F.smooth_l1_loss, beta=self.settings.box_threshold), self.settings.box_weight
        return {
            "shape": self.decoder(condition, shape),
            "centre": weight * error(centre, true_centre),
            "size": weight * error(size, true_size),
            "placement": weight * error(torch.addcmul(centre, shape, size), points),
        }

    def generate(self, nodes: Tensor, points: int, sampler: Sampler) -> Iterator[Tensor]:
        condition, centre, size = self.boxes(nodes)
        for shape in self.decoder.generate(condition, points, sampler, bound=1.0):
            extent = (shape.amax(1, keepdim=True) - shape.amin(1, keepdim=True)).clamp(min=MIN_EXTENT)
            yield (shape - shape.mean(1, keepdim=True)) / extent * size + centre


LAYOUTS: dict[str, type[CoupledLayout | DecoupledLayout]] = {
    "decoupled": DecoupledLayout,
    "coupled": CoupledLayout,
    "pointdif": ObjectShapes,
}

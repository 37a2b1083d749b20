"""Two ways from an object's feature to its points: diffusion, and the ablation's autoencoder."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from toll_model.config.settings import Layout
from toll_model.nn.patches import pick
from toll_model.nn.precision import full_precision
from toll_model.pretraining.denoiser import Denoiser
from toll_model.pretraining.schedule import Schedule


@dataclass(frozen=True)
class Sampler:
    ancestral: bool = False  # every step of the schedule, rather than `steps` of DDIM
    steps: int = 32


class Diffusion(nn.Module):
    def __init__(self, settings: Layout, width: int) -> None:
        super().__init__()
        self.settings = settings
        self.schedule = Schedule(settings.diffusion_steps)
        self.denoiser = Denoiser(settings.widths, width)

    def forward(self, condition: Tensor, target: Tensor) -> Tensor:
        """The loss for condition [N, D] and shuffled points [N, P, 3], of which each time takes a slice."""
        strata, count = self.settings.timesteps, min(self.settings.points, target.shape[1])
        index = torch.arange(strata * count, device=target.device) % target.shape[1]
        clean = target.index_select(1, index).view(-1, count, 3)  # [N strata, count, 3]
        times = self.schedule.draw_times(len(target), strata).flatten()
        noise = torch.randn_like(clean)
        repeated = condition[:, None].expand(-1, strata, -1).flatten(0, 1)
        noisy = self.schedule.add_noise(clean, noise, times)
        return self.denoiser.loss(noisy, self.schedule.levels[times], repeated, noise)

    def generate(self, condition: Tensor, points: int, sampler: Sampler, bound: float) -> Iterator[Tensor]:
        schedule = self.schedule

        def predict(cloud: Tensor, time: int) -> Tensor:
            return self.denoiser(cloud, schedule.levels[time].expand(len(cloud), -1), condition)

        times = range(schedule.steps, 0, -1) if sampler.ancestral else schedule.spaced_times(sampler.steps)
        noise = condition.new_empty(len(condition), points, 3).normal_()
        return schedule.reverse(predict, noise, times, sampler.ancestral, bound)


class Autoencoder(nn.Module):
    def __init__(self, settings: Layout, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(
            *(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 2 * width), nn.ReLU()),
            *(nn.Linear(2 * width, 3 * settings.points), nn.Unflatten(1, (-1, 3))),
        )

    @full_precision()
    def forward(self, condition: Tensor, target: Tensor) -> Tensor:
        """The squared Chamfer distance."""
        decoded = self.mlp(condition)
        distances = torch.cdist(decoded.detach(), target)  # [N, decoded, P]
        there = decoded - pick(target, distances.argmin(2))
        back = target - pick(decoded, distances.argmin(1))
        return there.square().sum(2).mean() + back.square().sum(2).mean()

    def generate(self, condition: Tensor, points: int, sampler: Sampler, bound: float) -> Iterator[Tensor]:
        yield self.mlp(condition)

"""The diffusion process: how noise is added, and how samplers take it away."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

BETA = (1e-4, 0.02)

NoisePredictor = Callable[[Tensor, int], Tensor]


class Schedule(nn.Module):
    """Time runs from 1 to `steps`; time 0 is the clean cloud."""

    levels: Tensor

    def __init__(self, steps: int) -> None:
        super().__init__()
        self.steps = steps
        self.alpha_bar = np.concatenate([[1], np.cumprod(1 - np.linspace(*BETA, steps))])
        levels = np.stack([self.alpha_bar**0.5, (1 - self.alpha_bar) ** 0.5, np.linspace(0, 1, steps + 1)], 1)
        # [steps + 1, 3]: the signal's scale, the noise's scale and the time as a share
        self.register_buffer(
            "levels", torch.tensor(levels, dtype=torch.get_default_dtype()), persistent=False
        )

    def draw_times(self, objects: int, strata: int) -> Tensor:
        """[objects, strata]: one time from each equal stretch of the schedule."""
        device = self.levels.device
        drawn = torch.randint(self.steps, (objects, strata), device=device)
        return (drawn + self.steps * torch.arange(strata, device=device)) // strata + 1

    def add_noise(self, clean: Tensor, noise: Tensor, times: Tensor) -> Tensor:
        """clean, noise: [M, P, 3]; times: [M]."""
        signal, spread, _ = self.levels[times, :, None, None].unbind(1)
        return signal * clean + spread * noise

    def spaced_times(self, count: int) -> list[int]:
        """Up to `count` falling times, closer together near the end, where the shape forms."""
        return sorted({math.ceil(self.steps * (i / count) ** 2) for i in range(1, count + 1)}, reverse=True)

    def reverse(
        self,
        predict: NoisePredictor,
        cloud: Tensor,
        times: Sequence[int],
        ancestral: bool,
        bound: float = math.inf,
    ) -> Iterator[Tensor]:
        """The cloud after each step from noise: DDPM's ancestral sampler, or DDIM's deterministic one.

        At high noise the implied clean cloud magnifies any error many thousand times, so it is
        held within `bound`.
        """
        for time, earlier in pairwise([*times, 0]):
            now, then = float(self.alpha_bar[time]), float(self.alpha_bar[earlier])
            clean = ((cloud - (1 - now) ** 0.5 * predict(cloud, time)) / now**0.5).clamp(-bound, bound)
            noise = (cloud - now**0.5 * clean) / (1 - now) ** 0.5
            variance = (1 - then) / (1 - now) * (1 - now / then) if ancestral else 0.0
            cloud = then**0.5 * clean + max(1 - then - variance, 0) ** 0.5 * noise
            if variance:
                cloud = cloud + variance**0.5 * torch.randn_like(cloud)
            yield cloud

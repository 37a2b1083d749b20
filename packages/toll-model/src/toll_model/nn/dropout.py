import torch
from torch import Tensor, nn


class QuickDropout(nn.Dropout):
    """Thresholds uniform numbers: on some CPUs, torch's Bernoulli draws take three times as long."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p):
            return values
        return values * torch.rand_like(values).ge_(self.p).div_(1 - self.p)

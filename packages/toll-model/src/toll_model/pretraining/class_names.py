"""Not in the paper, and not label-free: node features predict the class names that the scans come with."""

import torch.nn.functional as F
from torch import Tensor, nn

from toll_model.nn.precision import full_precision


class ClassHead(nn.Module):
    def __init__(self, width: int, classes: int, weight: float) -> None:
        super().__init__()
        self.weight = weight
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, classes))

    @full_precision()
    def forward(self, nodes: Tensor, classes: Tensor) -> dict[str, Tensor]:
        return {"class": self.weight * F.cross_entropy(self.mlp(nodes), classes)}

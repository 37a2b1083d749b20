"""How descriptors enter the graph: absolutely at known nodes, relatively along edges."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from toll_data.descriptor import EXTENT, WIDTH
from toll_model.graphs.view import View


def with_log_sizes(descriptor: Tensor) -> Tensor:
    """[N, 11] with extents, volume and length as logarithms, so that their differences are ratios."""
    return torch.cat([descriptor[:, : EXTENT.start], descriptor[:, EXTENT.start :].log()], 1)


def differences(view: View) -> Tensor:
    """[E, 11]. An edge runs from subject to object and carries object minus subject."""
    subject, target = view.at_ends(with_log_sizes(view.descriptor))
    return target - subject


class RelationEncoder(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.mlp = nn.Sequential()
        for inputs, outputs in pairwise((WIDTH, 64, 128, width)):
            linear = nn.Linear(inputs, outputs)
            nn.init.xavier_normal_(linear.weight)
            self.mlp.extend([linear, nn.ReLU(), nn.Dropout(dropout)])
        self.mask_token = nn.Parameter(0.02 * torch.randn(width))

    def forward(self, view: View) -> Tensor:
        """[E, D]"""
        return torch.where(view.masked[:, None], self.mask_token, self.mlp(differences(view)))


class AnchorMLP(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.shrink = nn.Sequential(nn.Linear(width, width - WIDTH), nn.ReLU(), nn.Dropout(dropout))

    def forward(self, features: Tensor, view: View) -> Tensor:
        """[N, D]: known nodes make room for their descriptor, the others stay as they are."""
        informed = torch.cat([self.shrink(features), with_log_sizes(view.descriptor)], 1)
        return torch.where(view.known[:, None], informed, features)

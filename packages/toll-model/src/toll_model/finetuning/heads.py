"""The classification heads of SGFN and VL-SAT, and their losses."""

import math
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_data.descriptor import WIDTH
from toll_model.config.settings import FinetuneConfig
from toll_model.graphs.view import View
from toll_model.nn.graph_network import Features
from toll_model.nn.inputs import differences
from toll_model.nn.precision import full_precision


class Logits(NamedTuple):
    objects: Tensor  # [N, classes]
    predicates: Tensor  # [E, predicates]


def mlp_head(width: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        *(nn.Linear(width, width), nn.ReLU()),
        *(nn.Linear(width, width // 2), nn.Dropout(dropout), nn.ReLU()),
        nn.Linear(width // 2, outputs),
    )


def bridge(inputs: int, outputs: int) -> nn.Module:
    """Between CLIP's width and the graph's, which at the paper's size are equal."""
    return nn.Identity() if inputs == outputs else nn.Linear(inputs, outputs)


class TextHead(nn.Module):
    """Cosines with one row for each class. The rows start as the class names' text embeddings."""

    def __init__(self, width: int, classes: int, clip_width: int) -> None:
        super().__init__()
        self.bridge = bridge(width, clip_width)
        self.classes = nn.Linear(clip_width, classes)
        self.log_scale = nn.Parameter(torch.tensor(math.log(1 / 0.07)))

    @torch.no_grad()
    def start_from(self, text: Tensor) -> None:
        self.classes.weight.copy_(F.normalize(text))
        self.classes.bias.zero_()

    def forward(self, nodes: Tensor) -> Tensor:
        return self.log_scale.exp() * self.classes(F.normalize(self.bridge(nodes)))


class Heads(nn.Module):
    def __init__(self, config: FinetuneConfig, classes: int, predicates: int, clip_width: int) -> None:
        super().__init__()
        width, dropout = config.graph.width, config.dropout.heads
        vlsat = config.model == "vlsat"
        self.objects = TextHead(width, classes, clip_width) if vlsat else mlp_head(width, classes, dropout)
        self.predicates = mlp_head(width, predicates, dropout)
        # A backbone trained on few rooms loses the offsets' signs, and with them left and right.
        self.shortcut = nn.Linear(WIDTH, width, bias=False) if config.shortcut else None

    @full_precision()
    def forward(self, features: Features, view: View) -> Logits:
        nodes, edges = features
        if self.shortcut is not None:
            edges = edges + self.shortcut(differences(view))
        return Logits(self.objects(nodes), self.predicates(edges))


def positive_weights(labels: np.ndarray, balance: float) -> Tensor:
    """[R] from the training labels [E, R]: how much rarer than the commonest, to the power `balance`."""
    counts = labels.sum(0).clip(1)
    return torch.from_numpy((counts.max() / counts) ** balance).float()


def predicate_loss(logits: Tensor, labels: Tensor, positive_weight: Tensor) -> Tensor:
    """[E, R] each. A predicate weighs less the more often it holds in the batch."""
    truth = labels.to(logits.dtype)
    weight = 1 / (1 + truth.sum(0).log1p())
    return F.binary_cross_entropy_with_logits(logits, truth, weight, pos_weight=positive_weight)

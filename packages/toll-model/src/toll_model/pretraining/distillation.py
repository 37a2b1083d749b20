"""Structural multi-view distillation: both students predict the teacher's assignment to prototypes."""

from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_model.config.settings import Distillation
from toll_model.graphs.view import View
from toll_model.nn.graph_network import Features
from toll_model.nn.precision import full_precision
from toll_model.pretraining.sinkhorn import sinkhorn
from toll_model.training import ranks


def by_level(features: Features, view: View) -> dict[str, Tensor]:
    return {"object": features.nodes, "edge": features.edges, "triplet": features.triplets(view)}


class Level(nn.Module):
    """The predictor, prototypes and queue of objects, of edges or of triplets."""

    def __init__(self, width: int, hidden: int, prototypes: int, settings: Distillation) -> None:
        super().__init__()
        self.settings = settings
        self.predictor = nn.Sequential(
            nn.Linear(width, hidden, bias=False), nn.BatchNorm1d(hidden), nn.ReLU(), nn.Linear(hidden, width)
        )
        self.prototypes = nn.Parameter(F.normalize(torch.randn(prototypes, width)))
        self.teacher_prototypes = nn.Parameter(self.prototypes.detach().clone(), requires_grad=False)
        self.queue = torch.zeros(0, width)  # unit rows, newest first; it grows to its full length

    @full_precision()
    def forward(self, students: Tensor, teacher: Tensor) -> tuple[Tensor, Tensor]:
        """students: [2 n, C], view after view; teacher: [n, C]. Gives the loss and the next queue."""
        with torch.no_grad():
            rows, first = F.normalize(teacher), 0
            if self.training:
                rows, first = ranks.gather_rows(rows)
            rows = torch.cat([rows, self.queue.to(rows)])
            cosines = rows @ F.normalize(self.teacher_prototypes).T
            assigned = sinkhorn(cosines, self.settings.teacher_temperature, self.settings.sinkhorn_rounds)
            targets = assigned[first : first + len(teacher)].repeat(2, 1)
        scores = F.normalize(self.predictor(students)) @ F.normalize(self.prototypes).T
        return F.cross_entropy(scores / self.settings.student_temperature, targets), rows[
            : self.settings.queue
        ]

    def get_extra_state(self) -> Tensor:
        return self.queue

    def set_extra_state(self, state: Tensor) -> None:
        self.queue = state


class Distiller(nn.Module):
    def __init__(self, settings: Distillation, width: int) -> None:
        super().__init__()
        self.weight = settings.weight
        self.levels = {
            "object": Level(width, width, settings.object_prototypes, settings),
            "edge": Level(width, width, settings.edge_prototypes, settings),
            "triplet": Level(3 * width, 2 * width, settings.triplet_prototypes, settings),
        }
        for name, level in self.levels.items():
            self.add_module(name, level)

    def forward(
        self, students: Mapping[str, Tensor], teacher: Mapping[str, Tensor]
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Each level's weighted loss, and the queue that it should hold once the step is accepted."""
        terms, queues = {}, {}
        for name, level in self.levels.items():
            loss, queues[name] = level(students[name], teacher[name])
            terms[name] = self.weight * loss
        return terms, queues

    @torch.no_grad()
    def follow(self, queues: Mapping[str, Tensor], momentum: float) -> None:
        for name, level in self.levels.items():
            level.queue = queues[name]
            level.prototypes.copy_(F.normalize(level.prototypes))
            level.teacher_prototypes.lerp_(level.prototypes, 1 - momentum)

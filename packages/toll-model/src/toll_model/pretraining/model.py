"""The whole pretraining objective. Each of the paper's ablations is a setting of this one model."""

import copy
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from toll_model.config.settings import PretrainConfig
from toll_model.nn.backbone import Backbone
from toll_model.nn.graph_network import Features
from toll_model.nn.patches import Patches
from toll_model.pretraining.class_names import ClassHead
from toll_model.pretraining.distillation import Distiller, by_level
from toll_model.pretraining.geometry import GeometryHeads
from toll_model.pretraining.layout import LAYOUTS
from toll_model.pretraining.unused import unused_parts
from toll_model.pretraining.views import Batch


class Pretrainer(nn.Module):
    def __init__(self, config: PretrainConfig, backbone: Backbone, classes: int) -> None:
        """The teacher starts as a copy of `backbone`, so load any weights into that first."""
        super().__init__()
        self.config, self.backbone = config, backbone
        width, mode = config.graph.width, config.layout.mode
        self.layout = LAYOUTS[mode](config.layout, width) if mode != "off" else None
        self.distiller = Distiller(config.distillation, width) if config.distils else None
        self.geometry = GeometryHeads(width, config.geometry.weight) if config.learns_geometry else None
        self.namer = ClassHead(width, classes, config.class_weight) if config.learns_classes else None
        self.teacher = copy.deepcopy(backbone).requires_grad_(False).eval() if config.distils else None
        backbone.freeze(unused_parts(config))

    def train(self, mode: bool = True) -> "Pretrainer":
        super().train(mode)
        if self.teacher is not None:
            self.teacher.eval()
        return self

    def forward(self, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """The terms that add up to the loss, and the queues to pass to `follow`."""
        config, count = self.config, len(batch.points)
        patches = self.backbone.objects.group(batch.points)
        targets = self.teach(batch, patches)  # first, while no activations are held
        # Both students run as one batch, and all three views share one grouping.
        inputs = (batch.points, patches)
        if batch.warped is not None:
            inputs = (torch.cat([batch.points, batch.warped]), patches.twice())
        objects = self.backbone.objects(*inputs, config.views.student_patch_mask)
        if config.layout.mode == "pointdif":
            students = Features(objects, objects[:0])
        else:
            students = self.backbone.relate(objects, batch.students, config.rounds)

        terms: dict[str, Tensor] = {}
        if self.layout is not None:
            terms |= self.layout(students.nodes[:count], batch.points, batch.students.descriptor[:count])
        if groups := batch.groups:
            features = self.backbone(groups.points, groups.view)
            if self.geometry is not None:
                terms |= self.geometry(features, groups.surface, groups.view)
            if self.namer is not None:
                terms |= self.namer(features.nodes, groups.classes)
        if self.distiller is None:
            return terms, {}
        distilled, queues = self.distiller(by_level(students, batch.students), targets)
        return terms | distilled, queues

    def teach(self, batch: Batch, patches: Patches) -> dict[str, Tensor]:
        if self.teacher is None or batch.teacher is None:
            return {}
        objects = self.teacher.objects(batch.points, patches, self.config.views.teacher_patch_mask)
        return by_level(self.teacher.relate(objects, batch.teacher), batch.teacher)

    @torch.no_grad()
    def follow(self, queues: Mapping[str, Tensor], progress: float) -> None:
        """Moves the teacher towards the student, ever less as `progress` goes from 0 to 1."""
        if self.distiller is None or self.teacher is None:
            return
        start = self.config.distillation.momentum
        momentum = start + (1 - start) * progress
        torch._foreach_lerp_([*self.teacher.parameters()], [*self.backbone.parameters()], 1 - momentum)
        torch._foreach_copy_([*self.teacher.buffers()], [*self.backbone.buffers()])
        self.distiller.follow(queues, momentum)

"""SGFN_pt is the backbone with two heads. VL-SAT_pt trains an oracle branch beside them."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.batch import Batch
from toll_model.finetuning.heads import Heads, Logits, predicate_loss
from toll_model.finetuning.mirror import Mirror
from toll_model.finetuning.oracle.branch import Oracle
from toll_model.graphs.view import View
from toll_model.nn.backbone import PARTS, Backbone
from toll_model.nn.graph_network import Features

PREDICATE_WEIGHT = {"sgfn": 1.0, "vlsat": 3.0}
ALIGNMENT_WEIGHT = 0.1


class Classifier(nn.Module):
    def __init__(
        self,
        config: FinetuneConfig,
        backbone: Backbone,
        heads: Heads,
        predicates: list[str],
        oracle: Oracle | None = None,
    ) -> None:
        super().__init__()
        self.config, self.backbone, self.heads, self.oracle = config, backbone, heads, oracle
        self.mirror = Mirror(predicates)
        backbone.freeze(frozen_parts(config))

    def train(self, mode: bool = True) -> "Classifier":
        super().train(mode)
        if self.config.protocol == "mlp-only":  # frozen means the batch statistics too
            self.backbone.eval()
        return self

    def classify(self, points: Tensor, view: View) -> Logits:
        """Needs neither the oracle nor images."""
        return self.logits_of(self.backbone.objects(points), view)

    def logits_of(self, objects: Tensor, view: View) -> Logits:
        """From the encoder's features [N, D], which all mirrors of the layout share."""
        images = self.mirror.images(view)[: None if self.config.mirror_scores else 1]
        of_objects, of_predicates = [], []
        for image, columns in images:
            logits = self.heads(self.backbone.relate(objects, image, self.config.rounds), image)
            of_objects.append(logits.objects)
            of_predicates.append(logits.predicates.index_select(1, columns))
        return Logits(torch.stack(of_objects).mean(0), torch.stack(of_predicates).mean(0))

    def forward(self, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """The terms that add up to the loss, and the outputs beside their labels."""
        trace: list[Features] = []
        objects = self.backbone.objects(batch.points)
        logits = self.heads(self.backbone.relate(objects, batch.view, self.config.rounds, trace), batch.view)
        terms = self.losses(logits, batch)
        if self.oracle is not None:
            guessed, alignment = self.oracle(batch, objects, trace, self.backbone.network.offset_bias)
            terms |= {f"oracle_{name}": term for name, term in self.losses(guessed, batch).items()}
            terms |= {name: ALIGNMENT_WEIGHT * term for name, term in alignment.items()}
        return terms, {
            "object_logits": logits.objects.detach(),
            "object_labels": batch.classes,
            "predicate_scores": logits.predicates.detach().sigmoid(),
            "predicate_labels": batch.predicates,
        }

    def losses(self, logits: Logits, batch: Batch) -> dict[str, Tensor]:
        config = self.config
        objects = F.cross_entropy(logits.objects, batch.classes, label_smoothing=config.smoothing)
        predicates = predicate_loss(logits.predicates, batch.predicates, batch.positive_weight)
        return {
            "object": config.object_weight * objects,
            "predicate": PREDICATE_WEIGHT[config.model] * predicates,
        }


def frozen_parts(config: FinetuneConfig) -> list[str]:
    if config.protocol == "mlp-only":
        return list(PARTS)
    masks = ["objects.pooling.mask_token", "relations.mask_token"]
    return masks if config.rounds else [*masks, "network.gru"]

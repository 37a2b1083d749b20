"""A second graph network on image features. It reads the 3D one, and so helps it through gradients alone."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor, nn

from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.batch import Batch
from toll_model.finetuning.heads import Heads, Logits, bridge
from toll_model.finetuning.oracle.adapter import Adapter
from toll_model.graphs.view import View
from toll_model.nn.attention import Attention, OffsetBias
from toll_model.nn.edge_attention import Edges
from toll_model.nn.graph_network import Features, Layer
from toll_model.nn.initialise import keep_variance
from toll_model.nn.inputs import RelationEncoder
from toll_model.nn.precision import full_precision

MIMIC_MARGIN = 0.8


class OracleLayer(Layer):
    def __init__(self, config: FinetuneConfig) -> None:
        super().__init__(config.graph, config.dropout, last=False)
        self.edge_attention = Attention(config.graph.width, config.graph.heads, config.dropout.attention)
        self.edge_norm = nn.LayerNorm(config.graph.width)
        keep_variance(self)

    def forward(self, own: Features, of_points: Features, view: View, bias: Tensor) -> Features:
        nodes = self.norm(own.nodes + self.attention(own.nodes, of_points.nodes, view.table, bias))
        edges = self.edge_update(nodes, Edges(own.edges), view)
        edges = self.edge_norm(edges + self.edge_attention(edges, of_points.edges))  # across the whole batch
        return Features(self.node_update(nodes, Edges(own.edges), view), edges)


class Oracle(nn.Module):
    def __init__(self, config: FinetuneConfig, adapter: Adapter, heads: Heads, clip_width: int) -> None:
        super().__init__()
        width = config.graph.width
        self.adapter, self.heads = adapter, heads
        self.from_clip, self.to_clip = bridge(clip_width, width), bridge(width, clip_width)
        self.relations = RelationEncoder(width, config.dropout.inputs)
        self.relations.mask_token.requires_grad_(False)
        self.layers = nn.ModuleList(OracleLayer(config) for _ in range(config.graph.layers))
        self.between = nn.Sequential(nn.ReLU(), nn.Dropout(config.dropout.messages))
        self.triplets = nn.Sequential(
            nn.Linear(3 * width, 2 * width),
            nn.Dropout(config.dropout.messages),
            nn.ReLU(),
            nn.Linear(2 * width, clip_width),
        )

    @full_precision()
    def forward(
        self, batch: Batch, objects: Tensor, trace: Sequence[Features], offset_bias: OffsetBias
    ) -> tuple[Logits, dict[str, Tensor]]:
        """The oracle's own guesses, and the mimic and triplet losses. `objects` are the encoder's [N, D]."""
        assert batch.texts is not None
        view, images = batch.view, self.adapter(batch.images)
        features, bias = Features(self.from_clip(images), self.relations(view)), offset_bias(view)
        for depth, (layer, of_points) in enumerate(zip(self.layers, trace, strict=True)):
            features = layer(
                Features(*map(self.between, features)) if depth else features, of_points, view, bias
            )
        triplets = F.normalize(self.triplets(features.triplets(view)))
        return self.heads(features, view), {
            "mimic": (MIMIC_MARGIN - F.cosine_similarity(self.to_clip(objects), images)).relu().mean(),
            "triplet": F.l1_loss(triplets, F.normalize(batch.texts)),
        }

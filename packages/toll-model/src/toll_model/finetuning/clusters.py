"""How well a backbone's features, never shown a label, fall into the true classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from toll_data.terminal import console
from toll_model.finetuning.labels import LabelledStore, labelled_shards
from toll_model.metrics import Clustering, cluster_quality
from toll_model.nn.backbone import lies_in
from toll_model.training.inference import over_rows
from toll_model.training.stored import StoredRun


@dataclass(frozen=True)
class Clusters:
    features: np.ndarray  # [rows, D]
    labels: np.ndarray  # [rows] positions in the vocabulary
    vocabulary: list[str]
    quality: Clustering

    @property
    def names(self) -> list[str]:
        """The classes present, in the confusion matrix's order."""
        return [self.vocabulary[label] for label in self.quality.classes]

    def on_a_map(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Places [count, 2] and labels [count] of a random choice of the features, by t-SNE."""
        from sklearn.manifold import TSNE  # a slow import

        rows = np.random.default_rng(0).permutation(len(self.labels))[:count]
        tsne = TSNE(
            perplexity=min(30, len(rows) / 3), max_iter=500, metric="cosine", init="random", random_state=0
        )
        return tsne.fit_transform(self.features[rows]), self.labels[rows]

    def as_dict(self) -> dict[str, object]:
        quality = self.quality
        figures = {
            "nmi": quality.nmi,
            "ari": quality.ari,
            "accuracy": quality.accuracy,
            "rows": len(self.labels),
        }
        return figures | {"classes": self.names, "confusion": quality.confusion.round(4).tolist()}


def cluster_run(
    run: StoredRun, shards: Sequence[Path], device: torch.device
) -> tuple[dict[str, Clusters], bool]:
    """Clusters of objects and of related pairs, and whether the rooms are synthetic."""
    store = LabelledStore(labelled_shards(shards, "validation"), run.config.encoder.points)
    if lies_in(f"network.layers.{run.config.graph.layers - 1}.edge_update", run.facts.untrained):
        console.print("This run never trained the layer that gives the edge features")
    nodes, edges = over_rows(run.backbone().to(device), store, np.arange(len(store)), device)
    related = store.predicates.any(1)
    levels = {
        "object": (nodes.numpy(), store.object_class, store.classes),
        # A pair with several predicates counts once, under the first.
        "edge": (edges.numpy()[related], store.predicates[related].argmax(1), store.predicate_names),
    }
    return {
        name: Clusters(*level, cluster_quality(*level[:2])) for name, level in levels.items()
    }, store.synthetic

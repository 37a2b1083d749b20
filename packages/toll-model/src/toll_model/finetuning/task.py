"""Fine-tuning, as the training loop sees it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.batch import Batch
from toll_model.finetuning.evaluation import predictions_of
from toll_model.finetuning.heads import Heads, positive_weights
from toll_model.finetuning.jitter import jittered
from toll_model.finetuning.labels import LabelledStore, labelled_shards, refuse_shared_rooms
from toll_model.finetuning.mirror import Mirror
from toll_model.finetuning.model import Classifier
from toll_model.finetuning.oracle.guidance import Guidance
from toll_model.finetuning.start import starting_point, still_untrained
from toll_model.graphs.rooms import fraction_of
from toll_model.graphs.store import Scenes
from toll_model.graphs.topology import spans
from toll_model.graphs.view import open_view
from toll_model.metrics import accuracies, score
from toll_model.nn.backbone import lies_in
from toll_model.training.manifest import Facts
from toll_model.training.task import Task

LOGGED = ("object/A@1", "predicate/A@1", "predicate/mA@1", "triplet/mA@50")


class Finetuning(Task):
    model: Classifier
    config: FinetuneConfig
    store: LabelledStore
    best_by = "triplet/mA@50"

    def __init__(self, config: FinetuneConfig, shards: Sequence[Path]) -> None:
        labelled_shards(shards, "train")
        self.config = config
        self.store = store = LabelledStore(shards, config.encoder.points)
        training, validation = (
            sorted(set(store.room[store.split == split])) for split in ("train", "validation")
        )
        refuse_shared_rooms(training, validation, "in the training shards")
        training = fraction_of(training, config.data_fraction)
        self.rows, self.validation_rows = store.rows_of(training), store.rows_of(validation)
        seen = store.triplets_of(self.rows)
        if config.data_fraction == 1:  # the benchmark also counts the labels of scans that it skips
            seen.update(*(info.seen_triplets for info in store.infos if info.split == "train"))

        self.mirror = Mirror(store.predicate_names if config.mirror else [])
        labels = store.predicates[spans(store.edge_offsets, self.rows)]
        self.positive_weight = positive_weights(labels, config.balance)

        self.guidance = guidance = (
            Guidance(config, store, self.rows, self.mirror) if config.model == "vlsat" else None
        )
        self.start = start = starting_point(config)
        refuse_shared_rooms(
            start.rooms,
            validation,
            f"among those that {config.pretrained or config.encoder_checkpoint} was trained on",
        )
        clip_width = guidance.width if guidance else 0
        heads = Heads(config, len(store.classes), len(store.predicate_names), clip_width)
        oracle = guidance.oracle_for(heads) if guidance else None
        self.model = Classifier(config, start.backbone, heads, store.predicate_names, oracle)
        self.facts = Facts(
            inputs={"shards": store.fingerprint} | start.inputs | (guidance.inputs if guidance else {}),
            synthetic=store.synthetic,
            training_rooms=training,
            held_out_rooms=validation,
            inherited_rooms=start.rooms,
            untrained=still_untrained(start.untrained, config),
            classes=store.classes,
            predicates=store.predicate_names,
            seen_triplets=sorted(seen),
            clip_width=clip_width,
        )

    def prepare(self, folder: Path, device: torch.device) -> None:
        if self.guidance:
            self.guidance.embed_triplets(folder, device)

    def rate_scale(self, parameter: str) -> float:
        module, _, part = parameter.partition(".")
        if module == "heads":
            return self.config.head_rate_scale
        pretrained = module == "backbone" and not lies_in(part, self.start.untrained)
        return self.config.pretrained_rate_scale if pretrained else 1.0

    def batch(self, scenes: Scenes, rng: np.random.Generator) -> Batch:
        scenes = jittered(scenes, self.store, self.config, rng)
        scenes, labels = self.mirror(scenes, self.store.predicates[scenes.edges], rng)
        batch = Batch(
            torch.from_numpy(scenes.points),
            open_view(scenes.graph, scenes.descriptor),
            torch.from_numpy(self.store.object_class[scenes.nodes]),
            torch.from_numpy(labels),
            self.positive_weight,
        )
        if self.guidance:
            return replace(
                batch, images=self.guidance.images_of(scenes), texts=self.guidance.texts_of(scenes, labels)
            )
        return batch

    def after_update(self, outputs: dict[str, Tensor], progress: float) -> dict[str, float | None]:
        return accuracies(**{name: tensor.cpu().numpy() for name, tensor in outputs.items()})

    def validate(self, device: torch.device) -> dict[str, float | None]:
        scores = score(predictions_of(self.model, self.store, self.validation_rows, self.facts, device))
        return {name: scores.metrics[name] for name in LOGGED}

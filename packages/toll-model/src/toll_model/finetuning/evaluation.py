"""Runs a fine-tuned model over labelled shards."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.heads import Heads
from toll_model.finetuning.labels import LabelledStore, labelled_shards, refuse_shared_rooms
from toll_model.finetuning.model import Classifier
from toll_model.graphs.topology import offsets_of, spans
from toll_model.metrics import Predictions
from toll_model.nn.weights import load_strictly, under
from toll_model.training.inference import over_rows
from toll_model.training.manifest import Facts
from toll_model.training.stored import StoredRun


def load_classifier(run: StoredRun) -> Classifier:
    config, facts = run.config_of(FinetuneConfig), run.facts
    heads = Heads(config, len(facts.classes), len(facts.predicates), facts.clip_width)
    load_strictly(heads, under("heads.", run.tensors), run.folder)
    return Classifier(config, run.backbone(), heads, facts.predicates).eval()


def validation_store(run: StoredRun, shards: Sequence[Path]) -> LabelledStore:
    """Training shards among `shards` are passed over, so that a whole folder may be named."""
    facts = run.facts
    store = LabelledStore(labelled_shards(shards, "validation"), run.config.encoder.points)
    store.check_vocabulary(facts.classes, facts.predicates, f"{run.folder} and the shards")
    refuse_shared_rooms(facts.seen_rooms, list(store.room), f"among those that {run.folder} was trained on")
    return store


def predictions_of(
    model: Classifier, store: LabelledStore, rows: np.ndarray, facts: Facts, device: torch.device
) -> Predictions:
    objects, predicates = over_rows(model.classify, store, rows, device)
    nodes, edges = spans(store.node_offsets, rows), spans(store.edge_offsets, rows)
    return Predictions(
        object_logits=objects.numpy(),
        object_labels=store.object_class[nodes],
        node_offsets=offsets_of(np.diff(store.node_offsets)[rows]),
        edges=store.ends[edges],
        edge_offsets=offsets_of(np.diff(store.edge_offsets)[rows]),
        predicate_scores=predicates.sigmoid().numpy(),
        predicate_labels=store.predicates[edges],
        seen_triplets=np.array(facts.seen_triplets, int).reshape(-1, 3),
        predicate_names=facts.predicates,
    )

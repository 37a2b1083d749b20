"""Pretraining, as the training loop sees it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from toll_data.errors import TollError
from toll_data.shards import shard_info
from toll_model.config.settings import PretrainConfig
from toll_model.graphs.rooms import fraction_of, held_out_rooms
from toll_model.graphs.store import Scenes, SubgraphStore, in_batches
from toll_model.graphs.topology import offsets_of, sizes_of
from toll_model.pretraining.groups import GroupSampler
from toll_model.pretraining.model import Pretrainer
from toll_model.pretraining.unused import unused_parts
from toll_model.pretraining.views import Batch, draw_batch
from toll_model.training.device import to_device
from toll_model.training.manifest import Facts
from toll_model.training.start import new_backbone
from toll_model.training.task import Task

HELD_OUT_SUBGRAPHS = 128  # enough for a steady curve, and cheap beside training


class Pretraining(Task):
    model: Pretrainer
    config: PretrainConfig

    def __init__(self, config: PretrainConfig, shards: Sequence[Path]) -> None:
        for path in shards:
            if shard_info(path).split == "validation":
                raise TollError(
                    f"{path} holds validation rooms: pretraining on them would spoil their scores"
                )
        self.config = config
        self.store = store = SubgraphStore(shards, config.encoder.points)
        rooms = set(store.room[rows_from(store, config.sources)])
        held_out = held_out_rooms(rooms, config.held_out)
        training = fraction_of(rooms.difference(held_out), config.data_fraction)
        self.rows, self.validation_rows = store.rows_of(training), store.rows_of(held_out)

        self.draw_groups = GroupSampler(store, config.geometry)

        start = new_backbone(config)
        self.model = Pretrainer(config, start.backbone, len(self.draw_groups.names))
        self.facts = Facts(
            inputs={"shards": store.fingerprint} | start.inputs,
            synthetic=store.synthetic,
            training_rooms=training,
            held_out_rooms=held_out,
            inherited_rooms=start.rooms,
            untrained=unused_parts(config),
        )

    def batch(self, scenes: Scenes, rng: np.random.Generator) -> Batch:
        batch = draw_batch(scenes, self.config, rng)
        if not self.config.draws_groups:
            return batch
        # A rank with part of the batch draws that part of the groups.
        count = math.ceil(self.config.geometry.groups * scenes.graph.batch_size / self.config.batch_size)
        firsts = scenes.nodes[np.resize(offsets_of(sizes_of(scenes.graph))[:-1], count)]
        return replace(batch, groups=self.draw_groups(firsts, rng))

    def after_update(self, outputs: dict[str, Tensor], progress: float) -> dict[str, float | None]:
        self.model.follow(outputs, progress)
        return {}

    def validate(self, device: torch.device) -> dict[str, float | None]:
        """The same subgraphs, views and noise every time, so that only the model differs."""
        rng = np.random.default_rng(0)
        torch.manual_seed(0)
        totals: Counter[str] = Counter()
        objects = 0
        for rows in in_batches(
            rng.permutation(self.validation_rows)[:HELD_OUT_SUBGRAPHS], self.config.batch_size
        ):
            scenes = self.store.take(rows, rng)
            terms, _ = self.model(to_device(self.batch(scenes, rng), device))
            totals.update({name: term.item() * len(scenes.nodes) for name, term in terms.items()})
            objects += len(scenes.nodes)
        return {name: total / objects for name, total in {"loss": totals.total(), **totals}.items()}


def rows_from(store: SubgraphStore, sources: Sequence[str]) -> np.ndarray:
    present = sorted(set(store.source))
    for source in sources:
        if source not in present:
            raise TollError(f"The shards hold nothing from '{source}', only from {', '.join(present)}")
    return np.flatnonzero(np.isin(store.source, sources or present))

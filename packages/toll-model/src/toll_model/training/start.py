from pathlib import Path
from typing import NamedTuple

import torch

from toll_data.terminal import console
from toll_model.config.settings import Config
from toll_model.nn.backbone import PARTS, Backbone
from toll_model.nn.pointdif import import_encoder
from toll_model.nn.weights import load_strictly, under
from toll_model.training.fingerprints import of_tensors
from toll_model.training.stored import StoredRun


class Start(NamedTuple):
    backbone: Backbone
    inputs: dict[str, str]  # a fingerprint of the loaded weights, if there are any
    untrained: list[str]  # parts that are still as they were initialised
    rooms: list[str]  # that the weights are known to have been trained on


def new_backbone(config: Config) -> Start:
    """A seeded backbone, whose object encoder comes from `encoder_checkpoint` if that is set."""
    torch.manual_seed(config.seed)
    backbone, path = Backbone(config), Path(config.encoder_checkpoint)
    if not config.encoder_checkpoint:
        return Start(backbone, {}, list(PARTS), [])
    untrained, rooms = list(PARTS[1:]), []
    if path.is_dir():
        run = StoredRun(path)
        count, rooms = (
            load_strictly(backbone.objects, under("backbone.objects.", run.tensors), path),
            run.facts.seen_rooms,
        )
    else:
        count = import_encoder(backbone.objects, path)
        untrained.append("objects.pooling")
    console.print(f"Loaded {count} tensors into the object encoder from {path}")
    loaded = [*backbone.objects.embedding.parameters(), *backbone.objects.transformer.parameters()]
    return Start(backbone, {"starting weights": of_tensors(loaded)}, untrained, rooms)

from pathlib import Path

import torch

from toll_data.terminal import console
from toll_model.config.settings import Config
from toll_model.nn.backbone import Backbone
from toll_model.nn.pointdif import import_encoder
from toll_model.training.fingerprints import of_tensors


def new_backbone(config: Config) -> tuple[Backbone, dict[str, str]]:
    """A seeded backbone, with the encoder's weights if a checkpoint is named, and their fingerprint."""
    torch.manual_seed(config.seed)
    backbone = Backbone(config)
    if not config.encoder_checkpoint:
        return backbone, {}
    count = import_encoder(backbone.objects, Path(config.encoder_checkpoint))
    console.print(f"Loaded {count} tensors into the object encoder from {config.encoder_checkpoint}")
    loaded = [*backbone.objects.embedding.parameters(), *backbone.objects.transformer.parameters()]
    return backbone, {"starting weights": of_tensors(loaded)}

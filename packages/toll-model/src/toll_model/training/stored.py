"""A run as later commands read it."""

import zipfile
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from torch import Tensor

from toll_data.errors import TollError
from toll_data.terminal import console
from toll_model.config.settings import Config
from toll_model.nn.backbone import Backbone
from toll_model.nn.weights import load_strictly, read_tensors, under
from toll_model.training.manifest import BEST, CHECKPOINT, read_manifest

C = TypeVar("C", bound=Config)


def read_checkpoint(path: Path) -> dict[str, Any]:
    checkpoint = read_tensors(path)
    if not zipfile.is_zipfile(path) or zipfile.ZipFile(path).testzip():  # torch ignores its own checksums
        raise TollError(f"Cannot read {path}: it is damaged")
    if not {"step", "model"} <= checkpoint.keys():
        raise TollError(f"{path} is not a checkpoint of toll-model")
    return checkpoint


class StoredRun:
    def __init__(self, folder: Path, best: bool = False) -> None:
        self.folder, self.best = folder, best
        self.manifest = read_manifest(folder)
        self.config, self.facts = self.manifest.config, self.manifest.facts

    def config_of(self, kind: type[C]) -> C:
        if not isinstance(self.config, kind):
            made_by, needed = self.config.__struct_config__.tag, kind.__struct_config__.tag
            raise TollError(f"{self.folder} is a run of `{made_by}`, and this needs one of `{needed}`")
        return self.config

    @cached_property
    def checkpoint(self) -> dict[str, Any]:
        path = self.folder / (BEST if self.best else CHECKPOINT)
        if not path.exists():
            raise TollError(f"{self.folder} has no {path.name} yet")
        checkpoint = read_checkpoint(path)
        if not self.best and checkpoint["step"] < self.manifest.steps:
            console.print(
                f"{self.folder} is unfinished: at step {checkpoint['step']} of {self.manifest.steps}"
            )
        return {"step": checkpoint["step"], "model": checkpoint["model"]}

    @property
    def tensors(self) -> dict[str, Tensor]:
        return self.checkpoint["model"]

    def backbone(self) -> Backbone:
        backbone = Backbone(self.config)
        load_strictly(backbone, under("backbone.", self.tensors), self.folder)
        return backbone.eval()

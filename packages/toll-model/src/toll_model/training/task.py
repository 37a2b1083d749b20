from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from toll_model.config.settings import FinetuneConfig, PretrainConfig
from toll_model.graphs.store import Scenes, SubgraphStore
from toll_model.training.manifest import Facts


class Task(ABC):
    """What the loop needs to know of pretraining or of fine-tuning."""

    config: PretrainConfig | FinetuneConfig
    facts: Facts
    store: SubgraphStore
    rows: np.ndarray  # the store's rows to train on
    validation_rows: np.ndarray
    # model(batch) gives the terms that add up to the loss, and outputs for `after_update`.
    model: nn.Module
    # The validation figure whose highest value earns a checkpoint of its own.
    best_by: str | None = None

    @abstractmethod
    def batch(self, scenes: Scenes, rng: np.random.Generator) -> object:
        """A dataclass of tensors on the CPU."""

    @abstractmethod
    def after_update(self, outputs: dict[str, Tensor], progress: float) -> dict[str, float | None]:
        """Runs once the weights have changed, and returns further figures to log."""

    @abstractmethod
    def validate(self, device: torch.device) -> dict[str, float | None]: ...

    def prepare(self, folder: Path, device: torch.device) -> None:  # noqa: B027
        """Slow set-up, done only when there are steps left to take."""

    def rate_scale(self, parameter: str) -> float:
        return 1.0

"""Which rows, which randomness and which learning rate a step has. All follow from its number."""

import math
from dataclasses import dataclass

import numpy as np

from toll_data.errors import TollError
from toll_model.config.settings import Config
from toll_model.training import ranks

ORDER, BATCH, TORCH = range(3)  # separate random streams


@dataclass(frozen=True)
class Plan:
    """Steps count from 0."""

    config: Config
    rows: np.ndarray

    def __post_init__(self) -> None:
        if self.batch_size < ranks.size():
            raise TollError(f"A batch of {self.batch_size} cannot be shared among {ranks.size()} processes")

    @property
    def batch_size(self) -> int:
        return min(self.config.batch_size, len(self.rows))

    @property
    def steps_an_epoch(self) -> int:
        return len(self.rows) // self.batch_size

    @property
    def steps(self) -> int:
        epochs = max(self.config.epochs, math.ceil(self.config.min_steps / self.steps_an_epoch))
        return self.config.steps or epochs * self.steps_an_epoch

    def batch_rows(self, step: int) -> np.ndarray:
        """The whole batch, of which each rank takes a part."""
        epoch, position = divmod(step, self.steps_an_epoch)
        order = np.random.default_rng([self.config.seed, ORDER, epoch]).permutation(self.rows)
        return order[position * self.batch_size : (position + 1) * self.batch_size]

    def rng(self, step: int, stream: int = BATCH) -> np.random.Generator:
        return np.random.default_rng([self.config.seed, stream, step, ranks.rank()])

    def torch_seed(self, step: int) -> int:
        return int(self.rng(step, TORCH).integers(2**63))

    def learning_rate(self, step: int) -> float:
        """A linear warm-up, then half a cosine towards zero."""
        warmup = round(self.config.warmup * self.steps)
        if step < warmup:
            return self.config.learning_rate * (step + 1) / warmup
        return (
            self.config.learning_rate * (1 + math.cos(math.pi * (step - warmup) / (self.steps - warmup))) / 2
        )

    def validates_after(self, steps_done: int) -> bool:
        interval = max(self.steps // self.config.validations, 10)
        if interval > self.steps_an_epoch:
            interval -= interval % self.steps_an_epoch
        return steps_done % interval == 0 or steps_done == self.steps

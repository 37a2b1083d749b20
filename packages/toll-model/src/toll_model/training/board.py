"""TensorBoard's view of a run's logs. Needs the `tensorboard` extra."""

from collections.abc import Mapping
from pathlib import Path

from toll_data.errors import TollError


class Board:
    def __init__(self, folder: Path, steps_done: int) -> None:
        try:
            from torch.utils.tensorboard import SummaryWriter
        except ImportError as error:
            raise TollError(
                "This needs the `tensorboard` extra: pip install './packages/toll-model[tensorboard]'"
            ) from error
        # Hides what a stopped run logged after its checkpoint.
        self.writer = SummaryWriter(
            str(folder / "tensorboard"), purge_step=steps_done + 1 if steps_done else 0
        )

    def add(self, group: str, step: int, figures: Mapping[str, float | None]) -> None:
        for name, value in figures.items():
            if value is not None:
                self.writer.add_scalar(f"{group}/{name}", value, step)

    def close(self) -> None:
        self.writer.close()

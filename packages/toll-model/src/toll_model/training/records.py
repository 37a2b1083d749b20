"""What training leaves on disk as it goes: logs, validation figures and checkpoints."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import torch

from toll_data.errors import TollError
from toll_data.terminal import console
from toll_model.training import folder, ranks
from toll_model.training.board import Board
from toll_model.training.manifest import BEST, CHECKPOINT, STEP_LOG, VALIDATION_LOG
from toll_model.training.stepper import Stepper
from toll_model.training.stored import read_checkpoint


class Records:
    """Every rank restores from them; only rank 0 writes them."""

    def __init__(self, path: Path, stepper: Stepper) -> None:
        self.path, self.stepper, self.task = path, stepper, stepper.task
        self.best = -math.inf
        self.saved_at = time.monotonic()
        self.board: Board | None = None

    def restore(self) -> int:
        """Returns how many steps are done."""
        state: dict[str, Any] = {"step": 0, "logs": {}}
        if (self.path / CHECKPOINT).exists():
            state = read_checkpoint(self.path / CHECKPOINT)
            try:
                self.task.model.load_state_dict(state["model"])
                self.stepper.optimizer.load_state_dict(state["optimizer"])
                self.best = state["best"]
            except (KeyError, ValueError, RuntimeError) as error:
                raise TollError(f"{self.path / CHECKPOINT} does not belong to this run") from error
        if ranks.rank() == 0:
            folder.rewind_logs(self.path, state["logs"])
        return state["step"]

    @contextmanager
    def writing(self, done: int, code: str) -> Iterator[None]:
        folder.note_code(self.path, code)
        with ExitStack() as stack:
            if self.task.config.tensorboard:
                self.board = stack.enter_context(closing(Board(self.path, done)))
            if not done:
                self.validate(0)
            yield

    def log(self, name: str, done: int, figures: Mapping[str, float | None]) -> None:
        folder.append(self.path / name, {"step": done, **figures})
        if self.board:
            self.board.add("training" if name == STEP_LOG else "held_out", done, figures)

    def after_step(self, done: int, figures: Mapping[str, float | None], stopping: bool) -> None:
        config, plan = self.task.config, self.stepper.plan
        self.log(STEP_LOG, done, figures)
        if plan.validates_after(done):
            self.validate(done)
        overdue = time.monotonic() - self.saved_at > 60 * config.checkpoint_minutes
        if stopping or overdue or done == plan.steps or done % config.checkpoint_steps == 0:
            self.save(done)

    def validate(self, done: int) -> None:
        """In float32 whatever the training precision, so the figures match those of later commands."""
        task, plan = self.task, self.stepper.plan
        if not len(task.validation_rows):
            return
        task.model.eval()
        with torch.no_grad():
            figures = task.validate(self.stepper.device)
        task.model.train()
        self.log(VALIDATION_LOG, done, {"epoch": done / plan.steps_an_epoch, **figures})
        shown = ", ".join(f"{name} {value:.4g}" for name, value in figures.items() if value is not None)
        console.print(f"Step {done}/{plan.steps}, held-out rooms: {shown}")
        if done and task.best_by and (figure := figures[task.best_by] or 0) > self.best:
            self.best = figure
            folder.save(self.path / BEST, {"step": done, "model": task.model.state_dict()})

    def save(self, done: int) -> None:
        model = self.task.model.state_dict()
        if not all(tensor.isfinite().all() for tensor in model.values()):
            raise TollError(
                f"The weights overflowed by step {done} and were not saved. Try a lower learning_rate"
            )
        state = {
            "step": done,
            "model": model,
            "optimizer": self.stepper.optimizer.state_dict(),
            "best": self.best,
        }
        folder.save(self.path / CHECKPOINT, state | {"logs": folder.log_sizes(self.path)})
        self.saved_at = time.monotonic()

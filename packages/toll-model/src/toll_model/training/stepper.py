"""One update of the weights."""

import math

import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from toll_data.errors import TollError
from toll_model.training import ranks
from toll_model.training.allocator import keep_freed_memory
from toll_model.training.batches import Loaded
from toll_model.training.device import choose_precision, mixed_precision, to_device
from toll_model.training.optimizer import optimizer_for
from toll_model.training.plan import Plan
from toll_model.training.task import Task

PATIENCE = 10  # non-finite steps in a row


class Stepper:
    def __init__(self, task: Task, plan: Plan, device: torch.device) -> None:
        keep_freed_memory()
        self.task, self.plan, self.device = task, plan, device
        self.precision = choose_precision(task.config.precision, device)
        self.model: nn.Module = task.model.to(device).train()
        self.optimizer = optimizer_for(task)
        self.parameters = [
            parameter for group in self.optimizer.param_groups for parameter in group["params"]
        ]
        self.buffers = list(task.model.buffers())
        if ranks.size() > 1:
            self.model = DistributedDataParallel(self.model)
        self.failures = 0

    def __call__(self, step: int, loaded: Loaded) -> dict[str, float | None]:
        """Returns the figures to log. A step that is not finite changes nothing."""
        torch.manual_seed(self.plan.torch_seed(step))
        statistics = [buffer.clone() for buffer in self.buffers]
        self.optimizer.zero_grad()
        with mixed_precision(self.precision, self.device):
            terms, outputs = self.model(to_device(loaded.batch, self.device))
        values = torch.stack(list(terms.values())) * loaded.share
        (values.sum() * ranks.size()).backward()  # DDP takes the ranks' plain mean
        norm = nn.utils.get_total_norm([p.grad for p in self.parameters if p.grad is not None], foreach=True)

        # The step's only wait for the device.
        *numbers, gradient_norm = torch.cat([ranks.total(values.detach()), norm[None]]).tolist()
        figures = {
            "loss": sum(numbers),
            **dict(zip(terms, numbers, strict=True)),
            "gradient_norm": gradient_norm,
        }
        if broken := [name for name, value in figures.items() if not math.isfinite(value)]:
            torch._foreach_copy_(self.buffers, statistics)
            self.note_failure(step, broken)
            return figures | {"skipped": True}

        self.failures = 0
        rate = self.plan.learning_rate(step)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["scale"]
        if 0 < self.task.config.gradient_clip < gradient_norm:
            nn.utils.clip_grads_with_norm_(
                self.parameters, self.task.config.gradient_clip, norm, foreach=True
            )
        self.optimizer.step()
        return figures | {"learning_rate": rate} | self.task.after_update(outputs, step / self.plan.steps)

    def note_failure(self, step: int, broken: list[str]) -> None:
        self.failures += 1
        if self.failures >= min(PATIENCE, self.plan.steps):
            scenes = sorted(set(self.task.store.scene[self.plan.batch_rows(step)]))
            raise TollError(
                f"Stopped at step {step + 1}, after {self.failures} steps in a row that were not finite "
                f"({', '.join(broken)}; last in {', '.join(scenes[:3])}). None of them changed the weights. "
                "Try a lower learning_rate, or precision=float32"
            )

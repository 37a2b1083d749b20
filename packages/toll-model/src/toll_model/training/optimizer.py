"""AdamW, and Muon (Jordan et al., 2024) for the weight matrices."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

from toll_model.training.task import Task

MOMENTUM = 0.95
QUINTIC = (3.4445, -4.7750, 2.0315)  # Muon's Newton-Schulz coefficients
ITERATIONS = 5
ADAM_RMS = 0.2  # of a typical AdamW update; matching it lets both share a learning rate
NARROWEST = 16  # narrower matrices read or write coordinates, and are left to AdamW


def orthogonalised(matrices: Tensor) -> Tensor:
    """[B, R, C] with R <= C: the same singular vectors, with singular values near one."""
    a, b, c = QUINTIC
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    for _ in range(ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices


def wide(matrix: Tensor) -> Tensor:
    return matrix.T if matrix.shape[0] > matrix.shape[1] else matrix


class Optimizer(torch.optim.AdamW):
    """Groups marked `muon` take Muon's step.

    torch's own Muon takes one matrix at a time and always in bfloat16, which most CPUs emulate slowly.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            if group.get("muon"):
                by_shape = defaultdict(list)
                for weight in group["params"]:
                    if weight.grad is not None:
                        by_shape[wide(weight).shape].append(weight)
                for weights in by_shape.values():
                    self.muon_step(weights, group["lr"], group["weight_decay"])
        return super().step(closure)

    def muon_step(self, weights: list[Tensor], rate: float, decay: float) -> None:
        directions = []
        for weight in weights:
            gradient, state = weight.grad, self.state[weight]
            assert gradient is not None
            weight.grad = None  # so AdamW passes it over
            if not state:  # AdamW loads no state that lacks a step
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
            directions.append(wide(gradient.lerp_(state["momentum"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)))
        updates = orthogonalised(torch.stack(directions))
        size = rate * ADAM_RMS * updates.shape[2] ** 0.5
        torch._foreach_mul_(weights, 1 - rate * decay)
        torch._foreach_add_([wide(weight) for weight in weights], updates.unbind(), alpha=-size)


def optimizer_for(task: Task) -> Optimizer:
    """No decay on biases, norms, mask tokens or prototypes."""
    groups = defaultdict(list)
    for name, parameter in task.model.named_parameters():
        if parameter.requires_grad:
            matrix = parameter.ndim > 1 and not name.endswith("prototypes")
            muon = task.config.optimizer == "muon" and matrix and min(parameter.shape) >= NARROWEST
            groups[task.rate_scale(name), task.config.weight_decay * matrix, muon].append(parameter)
    return Optimizer(
        [
            {"params": group, "scale": scale, "weight_decay": decay, "muon": muon}
            for (scale, decay, muon), group in groups.items()
        ],
        fused=True,
    )

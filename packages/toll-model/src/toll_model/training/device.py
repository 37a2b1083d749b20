"""Where the work runs, and in what precision."""

import os
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

import torch
from torch import Tensor

from toll_data.cores import available_cores
from toll_data.errors import TollError

T = TypeVar("T")


def choose_device(name: str) -> torch.device:
    """Under torchrun, each process takes its own GPU and its share of the job's cores."""
    gpus, local_rank = torch.cuda.device_count(), int(os.environ.get("LOCAL_RANK", 0))
    if name == "auto":
        name = "cuda" if gpus else "cpu"
    if name == "cuda":
        name = f"cuda:{local_rank}"
    present = ["cpu", *(f"cuda:{index}" for index in range(gpus))]
    if name not in present:
        raise TollError(f"There is no device '{name}' here, only {', '.join(present)}")
    if name != "cpu":
        torch.cuda.set_device(name)
    share = max(1, available_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    torch.set_num_threads(min(torch.get_num_threads(), share))
    return torch.device(name)


def choose_precision(name: str, device: torch.device) -> str:
    """bfloat16 only where the hardware has it: emulated, it is several times slower than float32."""
    if name != "auto":
        return name
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


def mixed_precision(precision: str, device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16")


def to_device(value: T, device: torch.device) -> T:
    """Moves the tensors in nested dataclasses. DGL graphs stay where they are."""
    if isinstance(value, Tensor):
        return cast(T, value.to(device, non_blocking=True))
    if is_dataclass(value):
        moved = {field.name: to_device(getattr(value, field.name), device) for field in fields(value)}
        return replace(cast(Any, value), **moved)
    return value

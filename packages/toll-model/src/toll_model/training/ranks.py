"""Several processes under torchrun. Alone, every function here does the obvious nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

import torch
import torch.distributed as dist
from torch import Tensor

T = TypeVar("T")

# Counts travel between the hosts' memories, so that asking for one never waits for a GPU.
BACKENDS = {"cpu": "gloo", "cuda": "cpu:gloo,cuda:nccl"}


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if size() > 1 else 0


def size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    if size() == 1:
        yield
        return
    dist.init_process_group(BACKENDS[device.type])
    try:
        yield
    finally:
        dist.destroy_process_group()


def total(values: Tensor) -> Tensor:
    if size() > 1:
        dist.all_reduce(values)
    return values


def from_first(value: T) -> T:
    """What rank 0 passed."""
    box: list[object] = [value]
    if size() > 1:
        dist.broadcast_object_list(box, device=torch.device("cpu"))
    return cast(T, box[0])


def gather_rows(rows: Tensor) -> tuple[Tensor, int]:
    """Every rank's rows in order of rank, and where this rank's begin."""
    if size() == 1:
        return rows, 0
    counts = torch.zeros(size(), dtype=torch.long)
    counts[rank()] = len(rows)
    first = int(total(counts)[: rank()].sum())
    everything = rows.new_zeros(int(counts.sum()), rows.shape[1])
    everything[first : first + len(rows)] = rows
    return total(everything), first

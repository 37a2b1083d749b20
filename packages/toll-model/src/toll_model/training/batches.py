"""Feeds the loop."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from toll_model.training import ranks
from toll_model.training.plan import Plan
from toll_model.training.task import Task


class Loaded(NamedTuple):
    batch: object
    objects: int  # on all ranks together
    share: float  # this rank's part of them


def load(task: Task, plan: Plan, step: int) -> Loaded:
    rows, rng = plan.batch_rows(step), plan.rng(step)
    scenes = task.store.take(rows[ranks.rank() :: ranks.size()], rng)
    objects = int(np.sum(task.store.node_offsets[rows + 1] - task.store.node_offsets[rows]))
    return Loaded(task.batch(scenes, rng), objects, len(scenes.nodes) / objects)


def batches(task: Task, plan: Plan, first: int, ahead: int) -> Iterator[Loaded]:
    """Prepares up to `ahead` batches in threads, which unlike processes cannot outlive a kill."""
    if not ahead:
        yield from (load(task, plan, step) for step in range(first, plan.steps))
        return
    with ThreadPoolExecutor(ahead) as pool:
        pending: deque[Future[Loaded]] = deque()
        for step in range(first, plan.steps):
            pending.append(pool.submit(load, task, plan, step))
            if len(pending) > ahead:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)

"""Started by torchrun: one step in two processes, each saving what it then holds."""

import sys
from pathlib import Path

import torch

from tests.model.builders import tiny
from toll_data.shards import find_shards
from toll_model.pretraining.task import Pretraining
from toll_model.training import ranks
from toll_model.training.batches import load
from toll_model.training.plan import Plan
from toll_model.training.stepper import Stepper

if __name__ == "__main__":
    shards, out = map(Path, sys.argv[1:])
    task = Pretraining(tiny({"batch_size": 5}), find_shards([shards]))
    plan, device = Plan(task.config, task.rows), torch.device("cpu")
    with ranks.joined(device):
        loaded = load(task, plan, 0)
        figures = Stepper(task, plan, device)(0, loaded)
        held = {
            "parameters": list(task.model.parameters()),
            "queue": task.model.distiller.object.queue,
            "loss": figures["loss"],
            "objects": loaded.objects,
        }
        own = {"objects": len(loaded.batch.points), "graphs": loaded.batch.teacher.graph.batch_size}
        torch.save((held, own), out / f"{ranks.rank()}.pt")

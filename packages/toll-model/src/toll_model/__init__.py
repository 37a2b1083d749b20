"""Pretraining, fine-tuning and scoring of 3D scene graph models. Import this before `dgl`."""

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toll_model.prediction.model import Model, load

__all__ = ["Model", "load"]

# Without a backend named, DGL prints a notice and writes to the home folder.
os.environ["DGLBACKEND"] = "pytorch"
# GraphBolt loads only beside old torch builds, and nothing here needs it.
sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))
# Idle threads otherwise spin so long that a step takes ten times longer beside any other job.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")


def __getattr__(name: str) -> Any:
    """Imports torch on first use, so that `--help` is quick."""
    if name in __all__:
        return getattr(import_module("toll_model.prediction.model"), name)
    raise AttributeError(f"toll_model has no {name}")

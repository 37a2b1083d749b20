"""Spares a command the parts of starting and ending that it has no use for."""

import atexit
import gc
import sys
from types import ModuleType

# DGL's stock data sets and its own cluster runtime, which bring in pandas, requests and much of scipy.
# Each is given with the names that the rest of DGL imports from it.
UNUSED = {
    "dgl.data": [],
    "dgl.data.utils": ["load_graphs", "save_graphs"],
    "dgl.distributed": ["DistDataLoader", "DistGraph"],
}


def start_quickly() -> None:
    """For the command alone: a program that imports `toll_model` keeps all of DGL."""
    for name, exported in UNUSED.items():
        empty = ModuleType(name)
        vars(empty).update({each: type(each, (), {}) for each in exported})
        sys.modules.setdefault(name, empty)
    # A full collection walks all that torch has imported, and finds nothing to free.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)

"""Indoor scans to Parquet shards of connected object subgraphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from toll_data.errors import TollError

if TYPE_CHECKING:
    from toll_data.api import Scan, Subgraph, read_scan, read_subgraphs

__all__ = ["Scan", "Subgraph", "TollError", "read_scan", "read_subgraphs"]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `--help` is quick."""
    if name not in __all__:
        raise AttributeError(f"toll_data has no {name}")
    return getattr(import_module("toll_data.api"), name)

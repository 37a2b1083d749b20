"""The functions that `import toll_data` offers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toll_data.scan_options import checked_options
from toll_data.shards import Subgraph, find_shards, read_shard
from toll_data.sources import Scan, find_scan
from toll_data.sources.reading import read_with

__all__ = ["Scan", "Subgraph", "read_scan", "read_subgraphs"]


def read_scan(path: str | Path, **options: Any) -> Scan:
    """A data set's scan folder, a PLY file or a Pointcept folder. `options` are those of `ScanOptions`."""
    return read_with(find_scan(Path(path)), checked_options(options))


def read_subgraphs(*shards: str | Path) -> Iterator[Subgraph]:
    """The rows of shards, each named by a file, a pattern or a folder. Few are in memory at a time."""
    for shard in find_shards(shards):
        yield from read_shard(shard)

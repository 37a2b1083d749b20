from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from toll_data.building.plan import Series, seeded
from toll_data.building.report import Report
from toll_data.shards import read_shard, shard_info, write_shard


def capped(series: Series, shards: list[Path], report: Report) -> Iterator[Path]:
    """The series' staged shards that have rows, after a uniform choice of at most `max_subgraphs`."""
    sizes = [shard_info(shard).subgraphs for shard in shards]
    total, header = sum(sizes), series.header
    chosen = seeded(header.seed, series.name).permutation(total) < (header.max_subgraphs or total)
    report.note(series.name, {"subgraphs left out by max_subgraphs": int((~chosen).sum())})
    for shard, keep in zip(shards, np.split(chosen, np.cumsum(sizes)), strict=False):
        if not keep.all():
            rows = list(read_shard(shard))
            report.counts.tally(compress(rows, ~keep), sign=-1)
            shard = shard.with_suffix(".capped")
            write_shard(shard, compress(rows, keep), header)
        if keep.any():
            yield shard

"""The page of `inspect --html`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from toll_data.pages.page import TEMPLATES, Figure, chart_text, cloud, write_page
from toll_data.shards import Subgraph, read_shard, shard_info
from toll_data.shards.statistics import Statistics

PAPER = {"Scans": 1513, "Subgraphs": 7392, "Nodes": 33949, "Edges": 61599}  # of all of ScanNet
EXAMPLES = 16
POINTS_AN_EXAMPLE = 3000
BARS = 20


def write_shards_page(path: Path, shards: Sequence[Path], found: Statistics) -> None:
    ours = dict(zip(PAPER, (found.scans, found.subgraphs, found.nodes, found.edges), strict=True))
    sizes = {str(nodes): count for nodes, count in found.sizes.items()}
    charts = {"Subgraphs by number of nodes": sizes, "The commonest classes": found.labels}
    charts |= {"The commonest predicates": found.predicates} if found.predicates else {}
    write_page(
        path,
        TEMPLATES / "shards.html",
        synthetic=found.synthetic,
        found=found,
        ours=_with_means(ours),
        paper=_with_means(PAPER),
        charts={title: _bars(counts) for title, counts in charts.items()},
        data=sorted(_examples(shards), key=lambda example: -len(example["objects"])),
    )


def _with_means(counts: Mapping[str, int]) -> dict[str, str]:
    means = {f"{name} a subgraph": counts[name] / max(counts["Subgraphs"], 1) for name in ("Nodes", "Edges")}
    return {name: f"{n:,}" for name, n in counts.items()} | {name: f"{x:.2f}" for name, x in means.items()}


def _bars(counts: Mapping[str, int]) -> Figure:
    shown = dict(islice(counts.items(), BARS))
    bars = {"type": "bar", "x": [*map(chart_text, shown)], "y": [*shown.values()]}
    return {
        "data": [bars],
        "layout": {
            "xaxis": {"type": "category", "dtick": 1, "tickangle": -40 * (not "".join(shown).isdecimal())}
        },
    }


def _examples(shards: Sequence[Path]) -> Iterator[dict[str, Any]]:
    """Evenly spaced, so that every source is likely to be among them."""
    infos = [shard_info(shard) for shard in shards]
    starts = np.cumsum([0, *(info.subgraphs for info in infos)])
    chosen = np.linspace(0, starts[-1] - 1, min(EXAMPLES, starts[-1])).astype(int)
    for shard, info, start in zip(shards, infos, starts, strict=False):
        if rows := {row for row in (chosen - start).tolist() if 0 <= row < info.subgraphs}:
            for number, row in enumerate(islice(read_shard(shard), max(rows) + 1)):
                if number in rows:
                    yield _example(row, info.predicates)


def _example(row: Subgraph, predicates: list[str]) -> dict[str, Any]:
    """In a labelled row every pair is an edge, so only those with a predicate are shown."""
    edges = []
    for edge, ends in enumerate(zip(row.edge_src.tolist(), row.edge_dst.tolist(), strict=True)):
        words = (
            ["→"] if row.predicates is None else [predicates[p] for p in row.predicates[edge].nonzero()[0]]
        )
        if words:
            edges.append({"from": ends[0], "to": ends[1], "words": ", ".join(words)})
    clouds = cloud(row.points[:, : 1 + POINTS_AN_EXAMPLE // len(row.label)])
    objects = [
        {"title": f"{label} {number}", "points": points}
        for label, number, points in zip(row.label, row.instance, clouds, strict=True)
    ]
    return {"scene": row.scene, "objects": objects, "edges": edges}

import json
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toll_data.cli.options import html_option
from toll_data.cli.summary import print_rows
from toll_data.terminal import progress_bar

if TYPE_CHECKING:
    from toll_data.shards.statistics import Statistics

LISTED = 8  # entries of a tally; --json has them all


@click.command()
@click.argument("shards", nargs=-1, required=True, metavar="SHARD...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every tally in full.")
@html_option("the counts, and some subgraphs in 3D")
def inspect(shards: tuple[str, ...], as_json: bool, html: Path | None) -> None:
    """Check shards and count what they hold.

    A SHARD is a file, a quoted pattern or a folder.
    """
    import msgspec

    from toll_data.shards import find_shards
    from toll_data.shards.statistics import statistics_of

    paths = find_shards(shards)
    with progress_bar() as bar:
        statistics = statistics_of(bar.track(paths, description="Shards"))
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(statistics)))
    else:
        print_rows(_rows(statistics))
    if html:
        from toll_data.pages.shards import write_shards_page

        write_shards_page(html, paths, statistics)


def _rows(found: "Statistics") -> dict[str, str]:
    subgraphs = max(found.subgraphs, 1)
    return {
        "Shards": f"{found.shards:,}",
        "Sources": _tally(found.sources),
        "Splits": _tally(found.splits),
        "Rooms": f"{found.rooms:,}" + (", including synthetic ones" if found.synthetic else ""),
        "Scans": f"{found.scans:,}",
        "Subgraphs": f"{found.subgraphs:,}",
        "Nodes": f"{found.nodes:,} ({found.nodes / subgraphs:.2f} a subgraph)",
        "Edges": f"{found.edges:,} ({found.edges / subgraphs:.2f} a subgraph)",
        "Points": " or ".join(f"{points:,}" for points in found.points) + " an object",
        "Sizes": _tally({f"{nodes} nodes": count for nodes, count in found.sizes.items()}),
        "Classes": _tally(found.labels),
        "Predicates": _tally(found.predicates),
    }


def _tally(counts: Mapping[str, int]) -> str:
    shown = ", ".join(f"{name} ({count:,})" for name, count in islice(counts.items(), LISTED))
    return shown + (f" and {len(counts) - LISTED:,} more" if len(counts) > LISTED else "")

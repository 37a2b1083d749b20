"""A build's closing words."""

from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toll_data.terminal import printable

if TYPE_CHECKING:
    from toll_data.building.report import Report
    from toll_data.building.run import Outcome


def print_rows(rows: Mapping[str, str]) -> None:
    """Two columns, without the rows that have nothing to say."""
    for name, value in rows.items():
        if value:
            click.echo(printable(f"{name:<11}{value}"))


def print_remarks(report: "Report") -> None:
    by_reason: dict[str, list[str]] = {}
    for skip in report.skipped:
        by_reason.setdefault(skip.reason, []).append(skip.scene)
    for reason, scenes in by_reason.items():
        print_rows({"Skipped": f"{', '.join(scenes)}: {reason}"})
    if report.absent:
        print_rows({"Absent": f"{_some(report.absent, 20)}: listed, but not on disk"})
    for what, places in report.notes.items():
        print_rows({"Note": f"{what}: {sum(places.values()):,} ({_some(places, 3)})"})


def print_summary(outcome: "Outcome", out: Path, synthetic: bool) -> None:
    report, counts = outcome.report, outcome.report.counts
    print_remarks(report)
    print_rows(
        {
            "Scans": f"{counts.scans:,} used, {len(report.skipped):,} skipped"
            + (f", {len(report.absent):,} absent" if report.absent else ""),
            "Objects": f"{counts.objects_kept:,} kept, {counts.objects_dropped:,} dropped",
            "Subgraphs": f"{counts.subgraphs:,}, with {counts.nodes:,} nodes and {counts.edges:,} edges",
            "Shards": f"{len(outcome.shards):,} in {out}" + (", already up to date" * outcome.up_to_date),
            "Synthetic": "these shards hold synthetic rooms, good for trying things out" if synthetic else "",
        }
    )


def _some(names: Collection[str], count: int) -> str:
    return ", ".join(islice(names, count)) + (
        f" and {len(names) - count:,} more" if len(names) > count else ""
    )

"""`predict` and `export`."""

from pathlib import Path
from typing import Any

import click

from toll_data.cli.options import OutputFile, html_option, scan_options
from toll_data.terminal import console, printable
from toll_model.cli.options import PATH, device_option, run_argument, show
from toll_model.prediction.defaults import REACH, THRESHOLD


@click.command(context_settings={"show_default": True})
@run_argument
@click.argument("source", type=PATH, metavar="SCAN")
@click.option("--out", type=OutputFile(".json", ".graphml"), default="graph.json", help="JSON or GraphML.")
@html_option("the room in 3D")
@click.option("--threshold", type=click.FloatRange(0, 1), default=THRESHOLD, help="A relation's least score.")
@click.option(
    "--reach", type=click.FloatRange(0), default=REACH, help="Relate objects up to so many metres apart."
)
@scan_options
@device_option
def predict(
    run: Path,
    source: Path,
    out: Path,
    html: Path | None,
    threshold: float,
    reach: float,
    device: str,
    **given: Any,
) -> None:
    """Predict the scene graph of a whole scan, with a fine-tuned run or its export.

    SCAN is a ScanNet, ScanNet++ or 3RScan scan's folder, a PLY file with instance ids, or a Pointcept folder.
    """
    from toll_data.files import refuse_overwriting
    from toll_data.scan_options import checked_options
    from toll_data.sources import find_scan
    from toll_data.sources.reading import files_read, read_with
    from toll_data.sources.rscan import table_places

    stored, options = find_scan(source), checked_options(given)
    refuse_overwriting(out, [*files_read(stored, options), *table_places(stored.folder), run / "run.json"])
    scan = read_with(stored, options)  # before torch is imported, so that a mistake is reported at once

    from toll_model.prediction.model import load
    from toll_model.reports.scene_graph import graph_listing, write_graph_page

    graph = load(run, device).predict(scan, reach)
    for remark in graph.remarks():
        console.print(f"Note: {remark}")
    graph.save(out, threshold)
    if html:
        write_graph_page(html, graph, threshold)
    show(False, {}, graph_listing(graph.to_networkx(threshold)))
    console.print(printable(f"Wrote {out}" + (f" and {html}" if html else "")))


@click.command()
@run_argument
@click.argument("file", type=OutputFile(".safetensors"), metavar="FILE.safetensors")
def export(run: Path, file: Path) -> None:
    """Write a run's backbone and config as one file, with the heads if it is fine-tuned."""
    from toll_model.prediction.exported import export_run
    from toll_model.training.stored import StoredRun

    console.print(printable(f"Wrote {export_run(StoredRun(run), file):,} tensors to {file}"))

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toll_data.cli.options import PATH, POSITIVE, scan_options, seed_option, together
from toll_data.cli.summary import print_remarks, print_summary
from toll_data.cores import available_cores
from toll_data.errors import TollError
from toll_data.limits import MAX_POINTS
from toll_data.scan_options import ScanOptions, checked_options
from toll_data.terminal import console, printable

if TYPE_CHECKING:
    from toll_data.building.plan import Plan
    from toll_data.workspace import Source, Workspace


build_options = together(
    click.option(
        "--points", type=click.IntRange(1, MAX_POINTS), default=1024, help="Stored for each object."
    ),
    seed_option,
    click.option(
        "--workers",
        type=POSITIVE,
        default=available_cores,
        show_default="the job's cores",
        help="Processes.",
    ),
    click.option("--strict", is_flag=True, help="Fail if a scan is damaged, incomplete or absent."),
    click.option("--replace", is_flag=True, help="Replace shards that were made from other real scans."),
)


@click.command()
@click.argument("roots", nargs=-1, type=PATH, metavar="[ROOT]...")
@click.option("--out", type=PATH, show_default="data", help="The folder for the shards.")
@click.option("--min-points", type=POSITIVE, show_default="512", help="Drop objects with fewer vertices.")
@click.option("--scenes", type=PATH, help="Use only the scans in this split list.")
@click.option("--max-subgraphs", type=POSITIVE, help="Keep at most so many from each source, at random.")
@build_options
@scan_options
def build(
    roots: tuple[Path, ...],
    out: Path | None,
    points: int,
    seed: int,
    workers: int,
    strict: bool,
    replace: bool,
    **given: Any,
) -> None:
    """Build shards of subgraphs for pretraining.

    A ROOT is a ScanNet, ScanNet++ or 3RScan download, its scans folder, or one scan; or else a PLY file with
    instance ids, a Pointcept folder, or a folder of those. With no ROOT, the sources in the nearest
    workspace.toml are built; an option given here overrides their own.
    """
    from msgspec import structs

    from toll_data.building.pretraining import plan_pretraining
    from toll_data.workspace import Source, nearest_workspace

    workspace = nearest_workspace()
    checked_options({name: given[name] for name in ScanOptions.__struct_fields__})
    overrides = {name: value for name, value in given.items() if value is not None}
    sources = [Source(root) for root in roots] or _configured_sources(workspace)
    plan = plan_pretraining(
        [structs.replace(source, **overrides) for source in sources], points=points, seed=seed
    )
    _carry_out(plan, out or workspace.shards, workers=workers, strict=strict, replace=replace)


@click.command("build-3dssg")
@click.argument("root", type=PATH)
@click.option("--out", type=PATH, show_default="data/3dssg", help="The folder for the shards.")
@click.option(
    "--subset", type=PATH, show_default="ROOT/3DSSG_subset", help="The folder of 3DSSG's annotations."
)
@build_options
def build_3dssg(
    root: Path, out: Path | None, subset: Path | None, points: int, seed: int, **how: Any
) -> None:
    """Build labelled shards for fine-tuning.

    ROOT is a 3RScan download with its 3RScan.json. Writes train-*.parquet and validation-*.parquet.
    """
    from toll_data.building.labelled import plan_labelled
    from toll_data.workspace import nearest_workspace

    plan = plan_labelled(root, subset, points=points, seed=seed)
    _carry_out(plan, out or nearest_workspace().shards / "3dssg", **how)


def _configured_sources(workspace: "Workspace") -> list["Source"]:
    from toll_data.workspace import FILE, Source

    if workspace.sources:
        return list(workspace.sources.values())
    if workspace.sample is None:
        raise TollError(f"nothing to build: name a ROOT, or list sources in a {FILE}")

    from toll_data.sample import ensure_rooms

    folder = workspace.shards / "sample"
    console.print(printable(f"{FILE} names no data set: using the synthetic sample rooms in {folder}"))
    ensure_rooms(folder, workspace.sample.rooms)
    return [Source(folder)]


def _carry_out(plan: "Plan", out: Path, **how: Any) -> None:
    from toll_data.building.report import BuildFailed
    from toll_data.building.run import run_build

    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as on Ctrl-C
    try:
        outcome = run_build(plan, out, **how)
    except BuildFailed as failure:
        print_remarks(failure.report)
        raise
    finally:
        signal.signal(signal.SIGTERM, previous)
    print_summary(outcome, out, synthetic=any(series.header.synthetic for series in plan.series))

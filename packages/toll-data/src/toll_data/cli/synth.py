from pathlib import Path

import click

from toll_data.cli.options import PATH, POSITIVE, seed_option
from toll_data.terminal import printable


@click.command()
@click.argument("out", type=PATH)
@click.option("--rooms", type=POSITIVE, default=60, help="Rooms for each of ScanNet and 3RScan.")
@seed_option
def synth(out: Path, rooms: int, seed: int) -> None:
    """Write synthetic rooms in the data sets' own layouts.

    They go to OUT/scannet, OUT/scannetpp and OUT/3rscan, the last with 3DSSG's relationships.
    """
    from toll_data.sample import ensure_rooms

    verb = "were written to" if ensure_rooms(out, rooms, seed) else "are already in"
    click.echo(printable(f"Synthetic rooms {verb} {out}"))

"""`make bench`: every speed target beside its baseline. Run it on an idle machine."""

from pathlib import Path

import click
from rich.console import Console
from rich.table import Table

from tests.benchmarks import commands, preprocessing, scale, step
from tests.benchmarks.inputs import Inputs

SECTIONS = {"step": step.rows, "build": preprocessing.rows, "commands": commands.rows, "scale": scale.rows}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option(
    "--work", type=click.Path(path_type=Path), default="runs/bench", help="Keeps the inputs: up to 20 GB."
)
def main(sections, work):
    inputs, console = Inputs(work.resolve()), Console(markup=False, highlight=False, width=150)
    console.print(f"Inputs: {inputs.origin}")
    for name in sections or SECTIONS:
        table = Table("Work", "Measured", "Baseline", "Ratio", "Target", title=name, title_justify="left")
        for row in SECTIONS[name](inputs):
            table.add_row(*row)
        console.print(table)


if __name__ == "__main__":
    main()

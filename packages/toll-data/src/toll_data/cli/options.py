from pathlib import Path

import click

PATH = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1)

seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Decides every random draw."
)

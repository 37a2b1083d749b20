from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from toll_data.scan_options import Unit, Up

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
POSITIVE = click.IntRange(min=1)

seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Decides every random draw."
)


class OutputFile(click.Path):
    """Insists on the extension, which also keeps a slip of the hand from overwriting a scan or a shard."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, path_type=Path)
        self.suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if Path(value).suffix.lower() not in self.suffixes:
            self.fail(f"the file's name must end in {' or '.join(self.suffixes)}", param, ctx)
        return super().convert(value, param, ctx)


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def html_option(shows: str, required: bool = False) -> Callable[[F], F]:
    kind = OutputFile(".html", ".htm")
    return click.option("--html", type=kind, required=required, help=f"Write a page that shows {shows}.")


scan_options = together(
    click.option("--up", type=click.Choice(get_args(Up)), help="The axis that points up.  [default: z]"),
    click.option("--unit", type=click.Choice(get_args(Unit)), help="Of the coordinates.  [default: m]"),
    click.option(
        "--heading",
        type=float,
        metavar="DEGREES",
        help="Left and front are those of someone who looks this far anticlockwise from +y.  [default: 0]",
    ),
    click.option(
        "--instances",
        type=click.Path(exists=True, path_type=Path),
        help="A file with an id for each point or a list of masks, or a folder of <scan>.txt or <scan>.npy.",
    ),
    click.option("--instance-property", metavar="NAME", help="The PLY vertex property that holds the ids."),
    click.option(
        "--unannotated",
        type=click.IntRange(-1, 2**64),
        metavar="ID",
        help="The id of points in no object.  [default: negative ids, or 0 if there are none]",
    ),
    click.option("--min-confidence", type=float, help="Ignore masks with a lower confidence."),
)

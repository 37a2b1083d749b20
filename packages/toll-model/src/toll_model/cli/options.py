"""Options that several commands share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import RenderableType

PATH = click.Path(path_type=Path)


class TakesShards(click.Command):
    """Lets `--shards` take all the words that the shell makes of `data/*.parquet`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            follows_a_shard = words[-2:-1] == ["--shards"] or "".join(words[-1:]).startswith("--shards=")
            words += ["--shards", word] if follows_a_shard and not word.startswith("-") else [word]
        return super().parse_args(ctx, words)


run_argument = click.argument("run", type=PATH)
shards_option = click.option(
    "--shards", multiple=True, required=True, metavar="SHARD ...", help="Parquet files, patterns or folders."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
device_option = click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or cuda:N.")


def show(as_json: bool, figures: Mapping[str, object], readable: "RenderableType") -> None:
    """Results go to standard output, and nothing else does."""
    from rich.console import Console

    if as_json:
        click.echo(json.dumps(figures, indent=2))
    else:
        Console(markup=False, emoji=False, highlight=False).print(readable)

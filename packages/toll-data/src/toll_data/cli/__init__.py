"""The `toll-data` command. Heavy modules are imported inside each command, so that `--help` is quick."""

import click

from toll_data.cli.build import build, build_3dssg
from toll_data.cli.inspect import inspect
from toll_data.cli.synth import synth
from toll_data.terminal import Commands


@click.group(
    cls=Commands,
    commands=[build, build_3dssg, inspect, synth],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="toll-data")
def main() -> None:
    """Turn indoor scans into Parquet shards of object subgraphs."""

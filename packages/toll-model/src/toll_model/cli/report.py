from pathlib import Path

import click

from toll_data.cli.options import html_option
from toll_data.terminal import printable
from toll_model.cli.options import PATH


@click.command()
@click.argument("runs", nargs=-1, required=True, type=PATH, metavar="RUN...")
@html_option("their curves and scores", required=True)
@click.option(
    "--link",
    "links",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Another page to link to; may be repeated.",
)
def report(runs: tuple[Path, ...], html: Path, links: tuple[Path, ...]) -> None:
    """Show runs side by side. Those that `evaluate` has scored also get each predicate's accuracy."""
    from toll_data.files import refuse_overwriting
    from toll_model.reports.history import histories_of
    from toll_model.reports.runs import write_report

    refuse_overwriting(html, links)
    write_report(html, histories_of(list(runs)), links)
    click.echo(printable(f"Report: {html}"))

"""A pipeline's results for the terminal, as Markdown and as CSV."""

import csv
import io
import re

from rich import box
from rich.table import Table
from rich.text import Text

from toll_data.terminal import printable
from toll_model.pipelines.results import Figure, Results


def caption_of(results: Results) -> str:
    return f"Mean ± standard deviation over seeds.{' Synthetic rooms.' * results.synthetic}"


def shown(figure: Figure) -> str:
    if figure.mean is None:
        return "-"
    digits = 3 if abs(figure.mean) < 1 else 1
    return " ± ".join(f"{x:.{digits}f}" for x in (figure.mean, figure.deviation) if x is not None)


def cells_of(results: Results) -> list[list[str]]:
    rows = [[name, str(results.runs[name]), *map(shown, figures)] for name, figures in results.rows.items()]
    return [[printable(cell) for cell in row] for row in [["variant", "runs", *results.columns], *rows]]


def terminal_table(results: Results) -> Table:
    header, *rows = cells_of(results)
    table = Table(box=box.SIMPLE_HEAD, caption=caption_of(results), caption_justify="left", pad_edge=False)
    for number, name in enumerate(header):
        table.add_column(
            Text(name.replace("/", "\n")), justify="right" if number else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def markdown(results: Results) -> str:
    header, *rows = (
        [re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", cell) for cell in row] for row in cells_of(results)
    )
    lines = (f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
    return f"{''.join(lines)}\n{caption_of(results)}\n"


def comma_separated(results: Results) -> str:
    def inert(text: str) -> str:
        return (
            f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
        )  # or a spreadsheet runs it

    writer = csv.writer(text := io.StringIO())
    names = (inert(f"{column} {part}") for column in results.columns for part in ("mean", "std"))
    writer.writerow(["variant", "runs", "synthetic", *names])
    for name, figures in results.rows.items():
        numbers = (number for figure in figures for number in (figure.mean, figure.deviation))
        writer.writerow([inert(name), results.runs[name], results.synthetic, *numbers])
    return text.getvalue()

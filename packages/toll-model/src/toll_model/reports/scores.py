"""The benchmark's metrics as tables for a terminal."""

from collections import defaultdict

from rich.console import Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from toll_data.terminal import printable
from toll_model.metrics import Scores
from toll_model.reports.tables import figure_text, plain_table

Figures = dict[str, dict[str, float | None]]  # by row, then by column


def score_tables(scores: Scores) -> Group:
    counts = ", ".join(f"{count:,} {name}" for name, count in scores.counts.items())
    tables = [*map(_metric_table, _blocks(scores)), _predicate_table(scores)]
    heading = Text(f"Scores in percent over {counts}")
    return Group(
        heading, *(Padding(table, (1, 0, 0, 0), expand=False) for table in tables), "", _ties(scores)
    )


def run_score_tables(scores: Scores, best: bool, epoch: float, synthetic: bool) -> Group:
    which = "the best by validation score, which flatters it" if best else "the last"
    return Group(Text(f"Epoch {epoch:g}: {which}{'. Synthetic rooms' * synthetic}"), score_tables(scores))


def _blocks(scores: Scores) -> list[Figures]:
    """Metrics as rows and columns: a block for each level of accuracy, and one for all recalls."""
    blocks: dict[str, Figures] = defaultdict(lambda: defaultdict(dict))
    for name, value in scores.metrics.items():
        row, _, column = name.rpartition("/")
        blocks["recall" if "R@" in column else row.split("/")[0]][row][column] = value
    return list(blocks.values())


def _metric_table(figures: Figures) -> Table:
    columns = list(next(iter(figures.values())))
    table = plain_table("", columns)
    for name, row in figures.items():
        table.add_row(name, *(figure_text(row[column]) if column in row else "" for column in columns))
    return table


def _predicate_table(scores: Scores) -> Table:
    columns = [name.replace("predicate/", "").replace("/", "\n") for name in scores.predicates[0].metrics]
    table = plain_table("predicate", ["group", "labels", *columns])
    table.caption = "Mean A@1: " + ", ".join(
        f"{kind} {figure_text(mean)}" for kind, mean in scores.by_kind().items()
    )
    for row in scores.predicates:
        table.add_row(
            Text(printable(row.name)), row.group, f"{row.count:,}", *map(figure_text, row.metrics.values())
        )
    return table


def _ties(scores: Scores) -> Text:
    if not any(scores.ties.values()):
        return Text("Ties: none.")
    counts = ", ".join(f"{name} {count:,}" for name, count in scores.ties.items())
    return Text(
        f"Ties: {counts}.\nA false candidate that ties with the truth ranks above it.", style="yellow"
    )

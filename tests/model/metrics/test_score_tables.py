from dataclasses import replace
from io import StringIO

import pytest
from rich.console import Console

from tests.model.metrics.cases import random_predictions
from toll_model.metrics import score
from toll_model.reports.scores import score_tables


def render(scores):
    file = StringIO()
    Console(file=file, width=80, force_terminal=False).print(score_tables(scores))
    return file.getvalue()


def test_every_figure_is_on_its_row_at_80_columns():
    scores = score(random_predictions(sizes=[9, 9]))
    lines = render(scores).splitlines()
    figures = [(name.rpartition("/")[0], value) for name, value in scores.metrics.items()]
    figures += [(row.name, value) for row in scores.predicates for value in row.metrics.values()]
    for row, value in figures:
        assert any(line.startswith(f"{row}  ") and f"{value:.2f}" in line.split() for line in lines)
    assert lines[-1] == "Ties: none."


def test_the_directions_have_a_mean_of_their_own():
    scores = score(random_predictions(sizes=[9, 9]))
    accuracy = [
        row.metrics["predicate/A@1"] for row in scores.predicates
    ]  # left to behind are columns 1 to 4
    directions, others = sum(accuracy[1:5]) / 4, (accuracy[0] + sum(accuracy[5:])) / 22
    assert scores.as_dict()["kinds"] == pytest.approx({"directions": directions, "others": others})
    assert f"directions {directions:.2f}, others {others:.2f}" in render(scores)
    assert score(random_predictions(predicates=2)).by_kind()["directions"] is None


def test_names_stay_text_and_ties_are_counted():
    names = ["[/bold] :smile:", "x" * 100]
    text = render(score(replace(random_predictions(predicates=2, levels=1), predicate_names=names)))
    assert names[0] in text
    assert text.count("x") == 100
    assert "Ties: object 7," in text

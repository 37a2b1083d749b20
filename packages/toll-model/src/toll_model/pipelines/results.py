"""Means and standard deviations over seeds."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from toll_data.errors import TollError
from toll_data.files import read_json
from toll_model.config.layers import flatten, nearest
from toll_model.pipelines.jobs import Trial


@dataclass(frozen=True)
class Figure:
    mean: float | None  # None where a seed leaves the figure undefined
    deviation: float | None  # over n - 1; None for one run


@dataclass(frozen=True)
class Results:
    columns: Sequence[str]
    rows: dict[str, list[Figure]]  # by variant
    runs: dict[str, int]
    synthetic: bool


def results_of(trials: Sequence[Trial], columns: Sequence[str]) -> Results:
    printed = {trial.job: flatten(read_json(trial.job.result, dict[str, Any])) for trial in trials}
    rows, runs = {}, {}
    for variant in dict.fromkeys(trial.variant for trial in trials):
        jobs = dict.fromkeys(trial.job for trial in trials if trial.variant == variant)  # seeds may share one
        rows[variant] = [figure_of([value_in(printed[job], column) for job in jobs]) for column in columns]
        runs[variant] = len(jobs)
    return Results(columns, rows, runs, any(figures.get("synthetic") for figures in printed.values()))


def value_in(figures: dict[str, Any], column: str) -> float | None:
    if not isinstance(figures.get(column, ""), int | float | None):
        raise TollError(f"The results have no figure '{column}'. Did you mean '{nearest(column, figures)}'?")
    return figures[column]


def figure_of(values: Sequence[float | None]) -> Figure:
    defined = [value for value in values if value is not None]
    if len(defined) < len(values):
        return Figure(None, None)
    return Figure(statistics.fmean(defined), statistics.stdev(defined) if len(defined) > 1 else None)

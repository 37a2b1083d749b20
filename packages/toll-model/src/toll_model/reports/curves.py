"""The charts of `report`. A run has one colour in all those of its stage."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from toll_data.pages.page import Figure, chart_text
from toll_model.reports.history import History, Log

CURVE_POINTS = 150
LEGEND = {"orientation": "h", "y": 1, "yanchor": "bottom"}


def curves_of(runs: Sequence[History]) -> dict[str, Figure]:
    names = dict.fromkeys(name for run in runs for line in run.validations for name in line)
    curves = {"Training loss": _chart(runs, [_curve(run.steps, "loss") for run in runs], "lines")}
    for name in (name for name in names if name not in ("step", "epoch")):
        curves[f"Held-out: {name}"] = _chart(
            runs, [_curve(run.validations, name) for run in runs], "lines+markers"
        )
    return curves


def _curve(log: Log, name: str) -> dict[str, Any]:
    """Means over equal stretches of a long log."""
    points = np.array([(line.get("step"), line.get(name)) for line in log], float).reshape(-1, 2)
    points = points[np.isfinite(points).all(1)]
    stretches = np.array_split(points, min(CURVE_POINTS, len(points))) if len(points) else []
    return {"x": [part[-1, 0] for part in stretches], "y": [part[:, 1].mean() for part in stretches]}


def _chart(runs: Sequence[History], curves: list[dict[str, Any]], mode: str) -> Figure:
    traces = [
        curve | {"name": chart_text(run.name), "mode": mode} for run, curve in zip(runs, curves, strict=True)
    ]
    return {"data": traces, "layout": {"xaxis": {"title": {"text": "step"}}, "legend": LEGEND}}


def predicate_chart(runs: Sequence[History]) -> Figure:
    """The commonest predicates first."""
    traces = []
    for run in runs:
        rows = sorted(run.kept.scores.predicates if run.kept else [], key=lambda row: -row.count)
        rows = [row for row in rows if row.count]
        names, accuracies = (
            [chart_text(row.name) for row in rows],
            [row.metrics["predicate/A@1"] for row in rows],
        )
        labels = {
            "customdata": [row.count for row in rows],
            "hovertemplate": "%{y:.1f}% of %{customdata} labels",
        }
        figures = {"texttemplate": "%{y:.0f}", "textposition": "outside", "cliponaxis": False}
        traces.append(
            {"type": "bar", "name": chart_text(run.name), "x": names, "y": accuracies} | labels | figures
        )
    axes = {
        "xaxis": {"type": "category", "dtick": 1, "tickangle": -35},
        "yaxis": {"range": [0, 108], "ticksuffix": "%"},
    }
    return {"data": traces, "layout": axes | {"legend": LEGEND}}

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from rich import box
from rich.table import Table

from toll_data.pages.page import Figure, chart_text, cloud, write_page
from toll_model.finetuning.clusters import Clusters
from toll_model.reports import TEMPLATES

SHOWN = 26  # classes of a confusion matrix, at first
COLOURED = 10  # classes on a map
MAPPED = 1200  # features


def cluster_table(levels: Mapping[str, Clusters], synthetic: bool) -> Table:
    caption = f"{'Synthetic rooms. ' * synthetic}--json adds the confusion matrices."
    table = Table("features", box=box.SIMPLE_HEAD, caption=caption, caption_justify="left", pad_edge=False)
    for column in ("rows", "classes", "NMI", "ARI", "matched accuracy"):
        table.add_column(column, justify="right")
    for name, clusters in levels.items():
        figures = (clusters.quality.nmi, clusters.quality.ari, clusters.quality.accuracy)
        table.add_row(
            name, f"{len(clusters.labels):,}", str(len(clusters.names)), *(f"{x:.3f}" for x in figures)
        )
    return table


def write_cluster_page(path: Path, run: Path, levels: Mapping[str, Clusters], synthetic: bool) -> None:
    sections = [
        {
            "name": name,
            "summary": _summary(clusters),
            "classes": len(clusters.names),
            "confusion": _confusion(clusters),
            "map": _map(clusters),
        }
        for name, clusters in levels.items()
    ]
    write_page(
        path,
        TEMPLATES / "clusters.html",
        synthetic=synthetic,
        run=run.absolute().name,
        levels=sections,
        shown=SHOWN,
    )


def _summary(clusters: Clusters) -> str:
    quality = clusters.quality
    return (
        f"{len(clusters.labels):,} features of {len(clusters.names)} classes. NMI {quality.nmi:.3f}, "
        f"ARI {quality.ari:.3f}, matched accuracy {quality.accuracy:.3f}; 1 is best."
    )


def _commonest_first(clusters: Clusters) -> np.ndarray:
    """Positions among the classes present."""
    return np.argsort(-np.bincount(clusters.labels)[clusters.quality.classes], kind="stable")


def _confusion(clusters: Clusters) -> Figure:
    order = _commonest_first(clusters)
    names, end = [chart_text(clusters.names[at]) for at in order], min(SHOWN, len(order)) - 0.5
    heatmap = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": clusters.quality.confusion[np.ix_(order, order)].round(3).tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#ffffff"], [0.4, "#6f97ea"], [1, "#12307a"]],
        "colorbar": {"thickness": 10, "tickformat": ".0%", "outlinewidth": 0},
        "hovertemplate": "%{z:.0%} of %{y} is in the cluster of %{x}<extra></extra>",
    }
    axis = {"type": "category", "dtick": 1, "ticks": "", "fixedrange": True}
    layout = {
        "xaxis": axis | {"range": [-0.5, end], "tickangle": -50, "title": {"text": "matched cluster"}},
        "yaxis": axis | {"range": [end, -0.5], "title": {"text": "true class"}},
    }
    return {"data": [heatmap], "layout": layout}


def _map(clusters: Clusters) -> Figure:
    places, labels = clusters.on_a_map(MAPPED)
    coloured = clusters.quality.classes[_commonest_first(clusters)][:COLOURED]

    def dots(name: str, chosen: np.ndarray, **marker: str) -> dict[str, object]:
        x, y = cloud(places[chosen], decimals=2)
        text = [chart_text(clusters.vocabulary[label]) for label in labels[chosen]]
        style = {"mode": "markers", "marker": {"size": 6, **marker}, "hoverinfo": "text"}
        return {"x": x, "y": y, "name": chart_text(name), "text": text, **style}

    traces = [dots(clusters.vocabulary[label], labels == label) for label in coloured]
    traces.append(dots("other classes", ~np.isin(labels, coloured), color="#d3d8e0") | {"zorder": -1})
    return {"data": traces, "layout": {"xaxis": {"visible": False}, "yaxis": {"visible": False}}}

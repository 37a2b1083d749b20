"""A predicted scene graph, as a short list and as a page."""

from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from rich.console import Group
from rich.text import Text

from toll_data.descriptor import EXTENT
from toll_data.pages.page import cloud, write_page
from toll_data.terminal import printable
from toll_model.prediction.scene_graph import SceneGraph
from toll_model.reports import TEMPLATES
from toll_model.reports.tables import plain_table

LISTED_OBJECTS = 20
LISTED_RELATIONS = 2  # of each object
PAGE_POINTS = 25_000
PAGE_RELATIONS = 100_000
LOWEST_SCORE = 0.05  # on the page
SHELL = ("wall", "floor", "ceiling")  # drawn thin and grey, so that one can look in

KINDS = {  # the first takes every predicate that the others do not name
    "Support and contact": [],
    "Comparison": ["bigger than", "smaller than", "higher than", "lower than", "same as", "same symmetry as"],
    "Close by": ["close by"],
    "Direction": ["left", "right", "front", "behind"],
}


def kind_of(predicate: str) -> int:
    return next((kind for kind, names in enumerate(KINDS.values()) if predicate in names), 0)


def graph_listing(graph: nx.MultiDiGraph) -> Group:
    table = plain_table("object", ["score"])
    table.add_column("chief relations")
    for node in list(graph)[:LISTED_OBJECTS]:
        edges = sorted(
            graph.out_edges(node, data=True), key=lambda e: (kind_of(e[2]["predicate"]), -e[2]["score"])
        )
        phrases = [f"{edge['predicate']} {_title(graph, to)} ({edge['score']:.2f})" for _, to, edge in edges]
        cells = (
            _title(graph, node),
            f"{graph.nodes[node]['score']:.2f}",
            ", ".join(phrases[:LISTED_RELATIONS]),
        )
        table.add_row(*(Text(printable(cell)) for cell in cells))
    about = graph.graph
    heading = (
        f"{about['scan']}{' (synthetic)' * about['synthetic']}: {len(graph):,} objects, and "
        f"{graph.number_of_edges():,} relations that score {about['threshold']:g} or more"
    )
    more = [Text(f"and {len(graph) - LISTED_OBJECTS:,} more objects")] * (len(graph) > LISTED_OBJECTS)
    return Group(Text(heading), table, *more)


def _title(graph: nx.MultiDiGraph, node: int) -> str:
    return f"{graph.nodes[node]['label']} {node}"


def write_graph_page(path: Path, graph: SceneGraph, threshold: float) -> None:
    lowest, relations = _relations(graph, min(LOWEST_SCORE, threshold))
    write_page(
        path,
        TEMPLATES / "scene_graph.html",
        synthetic=graph.scan.synthetic,
        trained_on_synthetic=graph.facts.synthetic,
        scene=graph.scan.scene,
        threshold=threshold,
        lowest=lowest,
        data={
            "objects": _objects(graph),
            "floor": graph.room.floor,
            "kinds": list(KINDS),
            "predicates": [{"predicate": name, "kind": kind_of(name)} for name in graph.facts.predicates],
            "relations": relations,
        },
    )


def _objects(graph: SceneGraph) -> list[dict[str, Any]]:
    """Larger objects get more of the page's points, though fewer than their area would give them."""
    objects = graph.room.objects
    nodes = [{"id": number, **node, "shell": node["label"] in SHELL} for number, node in graph.nodes()]
    share = np.linalg.norm(objects.descriptor[:, EXTENT], axis=1) * [0.2 if n["shell"] else 1 for n in nodes]
    counts = 16 + (PAGE_POINTS * share / share.sum()).astype(int)
    return [node | {"points": cloud(objects.points[at, : counts[at]])} for at, node in enumerate(nodes)]


def _relations(graph: SceneGraph, lowest: float) -> tuple[float, list[list[float]]]:
    """The lowest score that fits the page, and subject, object, predicate and score of all from there up."""
    scores = graph.predicate_scores
    if (scores >= lowest).sum() > PAGE_RELATIONS:
        lowest = float(np.partition(scores, -PAGE_RELATIONS, axis=None)[-PAGE_RELATIONS])
    return lowest, [
        [*graph.room.pairs[pair].tolist(), column, round(float(scores[pair, column]), 5)]
        for pair, column in np.argwhere(scores >= lowest).tolist()
    ]

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from toll_data.pages.page import Figure, cloud, write_page
from toll_model.graphs.store import SubgraphStore
from toll_model.graphs.topology import offsets_of, sizes_of
from toll_model.pretraining.recovery import Recovery
from toll_model.pretraining.recovery_errors import errors_of
from toll_model.reports import TEMPLATES

EXAMPLES = 8
POINTS_A_FRAME = 10_000  # of all examples together


def recovery_heading(figures: Mapping[str, Any]) -> str:
    rooms = f"{'held-out ' * figures['held_out']}{'synthetic ' * figures['synthetic']}rooms"
    hidden = ", with every edge hidden" * figures["hide_edges"]
    counts = f"{figures['objects']:,} non-anchor objects in {figures['subgraphs']:,} subgraphs"
    return f"Means over {counts} of {rooms}{hidden}"


def recovery_rows(figures: Mapping[str, Any]) -> list[tuple[str, str]]:
    by_hop = [
        (f"  at hop {hop} ({figures['objects_by_hop'][hop]:,} objects)", f"{error:.3f} m")
        for hop, error in figures["centroid_error_m_by_hop"].items()
    ]
    return [
        ("Centroid error", f"{figures['centroid_error_m']:.3f} m"),
        *by_hop,
        ("  if placed on the anchor", f"{figures['anchor_distance_m']:.3f} m"),
        ("Size error", f"{figures['size_error_m']:.3f} m"),
        ("Chamfer distance", f"{figures['chamfer_m']:.3f} m"),
        ("Box IoU", f"{figures['box_iou']:.3f}"),
    ]


def recovery_table(figures: Mapping[str, Any]) -> Group:
    table = Table.grid(padding=(0, 3))
    for row in recovery_rows(figures):
        table.add_row(*row)
    return Group(Text(recovery_heading(figures)), table)


def write_recovery_page(
    path: Path, figures: Mapping[str, Any], filmed: Recovery, store: SubgraphStore
) -> None:
    write_page(
        path,
        TEMPLATES / "recovery.html",
        synthetic=figures["synthetic"],
        hide_edges=figures["hide_edges"],
        heading=recovery_heading(figures),
        rows=recovery_rows(figures),
        by_hop=_by_hop(figures),
        data={"steps": list(filmed.frames), "examples": _examples(filmed, store)},
    )


def _by_hop(figures: Mapping[str, Any]) -> Figure:
    errors = figures["centroid_error_m_by_hop"]
    bars = {
        "type": "bar",
        "x": [*errors],
        "y": [*errors.values()],
        "texttemplate": "%{y:.3f} m",
        "width": 0.5,
    }
    axes = {
        "xaxis": {"type": "category", "title": {"text": "edges between the anchor and the object"}},
        "yaxis": {"title": {"text": "metres"}},
    }
    return {"data": [bars], "layout": axes}


def _examples(recovery: Recovery, store: SubgraphStore) -> list[dict[str, Any]]:
    """The first subgraphs of a batch, which is in random order."""
    truth, errors, scenes = recovery.truth, errors_of(recovery)["centroid_error_m"], store.scene_of_nodes()
    offsets = offsets_of(sizes_of(truth.graph))[: EXAMPLES + 1]
    points = 1 + POINTS_A_FRAME // offsets[-1]
    objects = [
        {
            "title": f"{store.label[node]} {store.instance[node]}",
            "hops": int(recovery.hops[at]),
            "error": float(errors[at]),
            "truth": cloud(truth.points[at, :points]),
            "frames": [cloud(frame[at, :points], decimals=2) for frame in recovery.frames.values()],
        }
        for at, node in enumerate(truth.nodes[: offsets[-1]])
    ]
    largest_first = sorted(pairwise(offsets), key=lambda span: span[0] - span[1])
    return [{"scene": scenes[truth.nodes[a]], "objects": objects[a:b]} for a, b in largest_first]

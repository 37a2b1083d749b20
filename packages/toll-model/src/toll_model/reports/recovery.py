from collections.abc import Mapping
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text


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

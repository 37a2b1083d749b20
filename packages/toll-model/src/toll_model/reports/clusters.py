from collections.abc import Mapping

from rich import box
from rich.table import Table

from toll_model.finetuning.clusters import Clusters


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

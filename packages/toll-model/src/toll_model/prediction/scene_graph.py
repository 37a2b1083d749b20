"""A room's predicted classes and relations."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from toll_data.sources import Scan
from toll_data.sources.scan import UNKNOWN
from toll_data.terminal import printable
from toll_model.prediction.defaults import THRESHOLD
from toll_model.prediction.graph_files import write_graph
from toll_model.prediction.room import Room
from toll_model.training.manifest import Facts


@dataclass(frozen=True, eq=False)
class SceneGraph:
    scan: Scan
    room: Room
    facts: Facts  # of the run: its `classes` and `predicates` name the columns
    class_scores: np.ndarray  # [N, classes], each row summing to 1
    predicate_scores: np.ndarray  # [E, predicates], independent of one another

    def to_networkx(self, threshold: float = THRESHOLD) -> nx.MultiDiGraph:
        """Nodes are instance ids. Each predicate that scores `threshold` or more is an edge of its own."""
        graph = nx.MultiDiGraph(
            scan=printable(self.scan.scene),
            synthetic=self.scan.synthetic,
            trained_on_synthetic=self.facts.synthetic,
            threshold=threshold,
            frame=self._frame(),
        )
        graph.add_nodes_from(self.nodes())
        ends = self.room.objects.instance[self.room.pairs].tolist()
        for key, (pair, column) in enumerate(np.argwhere(self.predicate_scores >= threshold)):
            score = _rounded(self.predicate_scores[pair, column])
            graph.add_edge(*ends[pair], key, predicate=self.facts.predicates[column], score=score)
        return graph

    def save(self, path: str | Path, threshold: float = THRESHOLD) -> None:
        """As GraphML if the name ends in .graphml, or else as node-link JSON."""
        write_graph(self.to_networkx(threshold), Path(path))

    def remarks(self) -> list[str]:
        """What had to be settled on the way, and what may make the result poor."""
        doubts = {
            "found no floor, without which relations are less sure; is --up right?": self.room.floor is None,
            "the model knows only synthetic rooms": self.facts.synthetic and not self.scan.synthetic,
        }
        settled = [f"{what}: {count:,}" for what, count in self.scan.notes.items() if count]
        return settled + [doubt for doubt, holds in doubts.items() if holds]

    def nodes(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each object's instance id and attributes."""
        objects = self.room.objects
        for number, name, points, scores in zip(
            objects.instance.tolist(), objects.label, objects.points, self.class_scores, strict=True
        ):
            low, high = points.min(0), points.max(0)
            node = {
                "label": self.facts.classes[scores.argmax()],
                "score": _rounded(scores.max()),
                "box": {"center": _rounded((low + high) / 2), "size": _rounded(high - low)},
            }
            yield number, node | ({} if name == UNKNOWN else {"name": name})

    def _frame(self) -> dict[str, Any]:
        options = self.scan.options
        return {
            "up": options.up,
            "unit": options.unit,
            "heading": options.heading,
            "axes": "metres; left is -x, front is -y, up is +z",
            "scan_to_graph": self.scan.to_aligned.tolist(),
        }


def _rounded(values: np.ndarray) -> Any:
    return np.round(values.astype(float), 4).tolist()

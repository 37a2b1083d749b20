"""What a build is to do, before any mesh is read."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from toll_data.building.records import digest
from toll_data.building.report import Report
from toll_data.objects import Objects
from toll_data.shards import ShardHeader, Subgraph
from toll_data.sources import StoredScan
from toll_data.subgraphs import Component
from toll_data.terminal import printable


@dataclass(frozen=True, slots=True)
class Task(ABC):
    """One scan, and the way it becomes rows."""

    scan: StoredScan

    @property
    def files(self) -> list[Path]:
        """All that its rows are made from."""
        return self.scan.files

    @abstractmethod
    def subgraphs(self, header: ShardHeader, report: Report) -> list[Subgraph]:
        """Reads the scan, and tells `report` about its objects."""

    def rng(self, seed: int) -> np.random.Generator:
        """Nothing else enters, so a scan's rows do not depend on the workers or on the other scans."""
        return seeded(seed, self.scan.source, self.scan.scene)

    def row(
        self, objects: Objects, graph: Component, labels: list[str], predicates: np.ndarray | None
    ) -> Subgraph:
        return Subgraph(
            source=self.scan.source,
            scene=printable(self.scan.scene),  # a folder's name need not be valid text
            room=printable(self.scan.room),
            instance=objects.instance[graph.nodes],
            label=labels,
            points=objects.points[graph.nodes],
            descriptor=objects.descriptor[graph.nodes],
            edge_src=graph.edges[:, 0].astype(np.int32),
            edge_dst=graph.edges[:, 1].astype(np.int32),
            predicates=predicates,
        )


@dataclass(frozen=True)
class Series:
    """Shards with one header, named `<name>-00000.parquet` and so on."""

    name: str
    header: ShardHeader
    tasks: list[Task]


@dataclass(frozen=True)
class Plan:
    roots: list[Path]
    series: list[Series]
    report: Report  # what is known already, such as the scans left out

    @property
    def labelled(self) -> bool:
        return any(series.header.split for series in self.series)


def seeded(*words: object) -> np.random.Generator:
    return np.random.default_rng(int(digest(*words), 16))

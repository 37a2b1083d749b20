from collections.abc import Iterable, Mapping

import msgspec

from toll_data.errors import TollError
from toll_data.shards import Subgraph


class Counts(msgspec.Struct):
    scans: int = 0
    objects_kept: int = 0
    objects_dropped: int = 0
    subgraphs: int = 0
    nodes: int = 0
    edges: int = 0

    def tally(self, rows: Iterable[Subgraph], sign: int = 1) -> None:
        for row in rows:
            self.subgraphs += sign
            self.nodes += sign * len(row.instance)
            self.edges += sign * len(row.edge_src)


class Skip(msgspec.Struct):
    scene: str
    reason: str
    fault: bool = False  # damaged or incomplete, as opposed to left out on purpose


class Report(msgspec.Struct):
    """What a build, or a part of one, used and what it did not."""

    counts: Counts = msgspec.field(default_factory=Counts)
    skipped: list[Skip] = []
    absent: list[str] = []  # scans that a list or the annotations name, and no folder holds
    notes: dict[str, dict[str, int]] = {}  # what was settled -> where -> how often
    checksums: dict[str, str] = {}  # a used scan's mesh -> CRC-32 of that scan's files, end to end
    retry: bool = False  # the system failed to read a file, which may work next time

    def note(self, where: str, notes: Mapping[str, int]) -> None:
        for what, count in notes.items():
            if count:
                places = self.notes.setdefault(what, {})
                places[where] = places.get(where, 0) + count

    def add(self, other: "Report") -> None:
        for name, count in msgspec.structs.asdict(other.counts).items():
            setattr(self.counts, name, getattr(self.counts, name) + count)
        for what, places in other.notes.items():
            self.notes.setdefault(what, {}).update(places)
        self.skipped += other.skipped
        self.absent += other.absent
        self.checksums |= other.checksums
        self.retry |= other.retry


class BuildFailed(TollError):
    """Carries the report, whose skipped scans explain the failure."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report

"""The plan of `toll-data build`: unlabelled subgraphs from the data sets or people's own scans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toll_data.building.plan import Plan, Series, Task
from toll_data.building.report import Report, Skip
from toll_data.descriptor import CENTROID
from toll_data.errors import TollError
from toll_data.files import read_lines
from toll_data.objects import sample_objects
from toll_data.scan_options import ScanOptions
from toll_data.shards import ShardHeader, Subgraph
from toll_data.sources import StoredScan, absolute, find_scans
from toll_data.sources.reading import files_read, read_with
from toll_data.sources.scan import TEST_SCAN
from toll_data.subgraphs import connected_subgraphs
from toll_data.workspace import Source

Found = tuple[Source, StoredScan]


@dataclass(frozen=True, slots=True)
class PretrainingTask(Task):
    options: ScanOptions

    @property
    def files(self) -> list[Path]:
        return files_read(self.scan, self.options)

    def subgraphs(self, header: ShardHeader, report: Report) -> list[Subgraph]:
        scan, rng = read_with(self.scan, self.options), self.rng(header.seed)
        objects = sample_objects(scan, rng, points=header.points, min_points=header.min_points)
        report.note(self.scan.scene, scan.notes)
        report.counts.objects_kept += len(objects)
        report.counts.objects_dropped += len(scan.names) - len(objects)
        return [
            self.row(objects, graph, [objects.label[node] for node in graph.nodes], None)
            for graph in connected_subgraphs(objects.descriptor[:, CENTROID], rng)
        ]


def plan_pretraining(sources: Sequence[Source], *, points: int, seed: int) -> Plan:
    report = Report()
    series: dict[tuple, Series] = {}
    for source, scan in _each_once(_find_listed(sources, report), report):
        if scan.excluded and not (scan.excluded == TEST_SCAN and source.instances):
            report.skipped.append(Skip(scan.scene, scan.excluded))
            continue
        cap, synthetic = source.max_subgraphs, scan.synthetic
        key = (scan.source, synthetic, source.min_points, cap and source)  # a cap counts for one source
        if key not in series:
            header = ShardHeader(
                points=points, seed=seed, min_points=source.min_points, max_subgraphs=cap, synthetic=synthetic
            )
            series[key] = Series(scan.source, header, [])
        series[key].tasks.append(PretrainingTask(scan, source.options))
    return Plan([absolute(source.path) for source in sources], list(series.values()), report)


def _find_listed(sources: Sequence[Source], report: Report) -> list[Found]:
    lists = {path: _read_scenes(path) for path in {source.scenes for source in sources} if path}
    found = [
        (source, scan)
        for source in sources
        for scan in find_scans(source.path)
        if source.scenes is None or scan.scene in lists[source.scenes]
    ]
    _refuse_shared_ids(found)
    report.absent = sorted(set().union(*lists.values()) - {scan.scene for _, scan in found})
    return found


def _refuse_shared_ids(found: list[Found]) -> None:
    scans = {(source.instances, scan.files[0]) for source, scan in found}
    for ids, count in Counter(ids for ids, _ in scans).items():
        if ids and count > 1 and not ids.is_dir():
            raise TollError(f"{ids} cannot serve {count:,} scans: give --instances a folder of <scan>.txt")


def _read_scenes(path: Path) -> set[str]:
    if not (scenes := set(read_lines(path))):
        raise TollError(f"{path}: lists no scans")
    return scenes


def _each_once(found: list[Found], report: Report) -> list[Found]:
    """In order of data set and id. Of several copies, a real and complete one is preferred."""
    copies: dict[tuple[str, str, int], list[Found]] = {}
    for source, scan in found:
        copies.setdefault((scan.source, scan.scene, scan.content), []).append((source, scan))
    for (_, scene, _), same in copies.items():
        if len(same) > 1:
            same.sort(key=lambda pair: (pair[1].synthetic, sum(not f.exists() for f in pair[1].files)))
            report.note(scene, {"scans given more than once, built once": 1})
    return _named_apart([copies[key][0] for key in sorted(copies)])


def _named_apart(found: list[Found]) -> list[Found]:
    """kitchen/mesh.ply and hall/mesh.ply are two rooms."""
    uses = Counter((scan.source, scan.scene) for _, scan in found)

    def renamed(scan: StoredScan) -> StoredScan:
        folder = scan.folder.parent if scan.folder.name == scan.scene else scan.folder
        return replace(scan, scene=f"{folder.name}/{scan.scene}", room=f"{folder.name}/{scan.room}")

    return [(source, renamed(scan) if uses[scan.source, scan.scene] > 1 else scan) for source, scan in found]

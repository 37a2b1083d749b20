"""The unit of work, and of resuming: a few scans into one staged shard."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from toll_data.building.plan import Series, Task
from toll_data.building.records import code_digest, digest, load_record, save_record, stamp
from toll_data.building.report import Report, Skip
from toll_data.errors import TollError
from toll_data.shards import ShardHeader, Subgraph, write_shard


@dataclass(frozen=True)
class Job:
    header: ShardHeader
    tasks: list[Task]
    shard: Path  # named by a digest of all that decides its rows

    @property
    def receipt(self) -> Path:
        return self.shard.with_suffix(".json")

    def report(self) -> Report | None:
        """The outcome, if this or an interrupted build has done the job."""
        return load_record(self.receipt, Report) if self.shard.exists() else None

    def run(self) -> None:
        report = Report()
        write_shard(self.shard, (row for task in self.tasks for row in self._rows(task, report)), self.header)
        save_record(self.receipt, report)

    def _rows(self, task: Task, report: Report) -> list[Subgraph]:
        scan = task.scan
        try:
            rows = task.subgraphs(self.header, report)
            checksum = _checksum(task.files)
        except (TollError, OSError) as error:
            report.skipped.append(Skip(scan.scene, str(error), fault=True))
            report.retry |= isinstance(error.__cause__ or error, OSError)
            return []
        except MemoryError:
            raise TollError(f"out of memory in {scan.folder}; try fewer --workers") from None
        if not rows:
            reason = f"fewer than two objects with {self.header.min_points:,} or more vertices"
            report.skipped.append(Skip(scan.scene, reason))
            return []
        report.checksums[str(scan.files[0])] = checksum
        report.counts.scans += 1
        report.counts.tally(rows)
        return rows


def jobs_of(series: Series, staging: Path) -> Iterator[Job]:
    """Cut by a fixed count, so that the shards do not depend on the number of workers."""
    size = series.tasks[0].scan.per_shard if series.tasks else 1
    for start in range(0, len(series.tasks), size):
        tasks = series.tasks[start : start + size]
        stamps = [stamp(path) for task in tasks for path in task.files]
        key = digest(code_digest(), series.header, tasks, stamps)
        yield Job(series.header, tasks, staging / f"{key}.shard")


def _checksum(files: list[Path]) -> str:
    """Annotations differ between releases under the same names, so a build records what it read."""
    checksum = 0
    for path in filter(Path.is_file, files):
        with path.open("rb") as file:
            while block := file.read(1 << 18):
                checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"

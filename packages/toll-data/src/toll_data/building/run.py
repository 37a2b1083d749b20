from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from toll_data.building.cap import capped
from toll_data.building.job import Job, jobs_of
from toll_data.building.output import Manifest, Output
from toll_data.building.plan import Plan
from toll_data.building.records import digest
from toll_data.building.report import BuildFailed, Report
from toll_data.building.workers import run_jobs
from toll_data.errors import TollError
from toll_data.files import lock_folder
from toll_data.terminal import progress_bar


class Outcome(NamedTuple):
    report: Report
    shards: list[Path]
    up_to_date: bool  # nothing had to be done


def run_build(
    plan: Plan, out: Path, *, workers: int = 1, strict: bool = False, replace: bool = False
) -> Outcome:
    """Make `out/*.parquet` the plan's shards, doing only what an earlier run has not."""
    with lock_folder(out):
        output = Output(out)
        output.refuse_foreign_files()
        if not replace:
            output.refuse_other_sources(plan)
        jobs = [list(jobs_of(series, output.staging)) for series in plan.series]
        every_job = [job for own in jobs for job in own]
        key = digest([job.shard.name for job in every_job], plan.report)
        if up_to_date := output.holds(key):
            _judge(output.manifest.report, strict)
        else:
            output.clear_staging(keep=[path for job in every_job for path in (job.shard, job.receipt)])
            report = _stage(every_job, workers)
            report.add(plan.report)
            _judge(report, strict)
            staged = _named_shards(plan, jobs, report)
            output.publish(staged, Manifest(key, {}, plan.labelled, _real_meshes(plan, report), report))
        output.clear_staging()
    return Outcome(output.manifest.report, [out / name for name in output.manifest.shards], up_to_date)


def _stage(jobs: list[Job], workers: int) -> Report:
    pending = [job for job in jobs if (earlier := job.report()) is None or earlier.retry]
    total, left = (sum(len(job.tasks) for job in some) for some in (jobs, pending))
    with progress_bar() as bar, closing(run_jobs(pending, workers)) as finished:
        scans = bar.add_task("Scans", total=total, completed=total - left)
        for job in finished:
            bar.advance(scans, len(job.tasks))
    report = Report()
    for job in jobs:
        if (part := job.report()) is None:
            raise TollError(f"{job.shard} was removed during the build; run the command again")
        report.add(part)
    return report


def _judge(report: Report, strict: bool) -> None:
    if not report.counts.subgraphs:
        raise BuildFailed("no scan gave a subgraph, so no shard was written or replaced", report)
    if strict and (faults := sum(skip.fault for skip in report.skipped) + len(report.absent)):
        raise BuildFailed(f"--strict, and {faults:,} of the scans are damaged, incomplete or absent", report)


def _named_shards(plan: Plan, jobs: list[list[Job]], report: Report) -> dict[str, Path]:
    named = {}
    numbers: Counter[str] = Counter()
    for series, own in zip(plan.series, jobs, strict=True):
        for shard in capped(series, [job.shard for job in own], report):
            named[f"{series.name}-{numbers[series.name]:05d}.parquet"] = shard
            numbers[series.name] += 1
    return named


def _real_meshes(plan: Plan, report: Report) -> list[str]:
    real = (series for series in plan.series if not series.header.synthetic)
    meshes = (str(task.scan.files[0]) for series in real for task in series.tasks)
    return [mesh for mesh in meshes if mesh in report.checksums]

"""Runs jobs that have not finished. The commands themselves resume what was stopped."""

import io
import shlex
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout

from toll_data.files import atomic_write, lock_folder
from toll_data.terminal import console, printable
from toll_model.pipelines.jobs import Job, Trial


def run_trials(trials: Iterable[Trial], execute: Callable[[Sequence[str]], None], fresh: bool) -> None:
    jobs = list(dict.fromkeys(job for trial in trials for job in trial.job.in_order()))
    if fresh:
        for job in reversed(jobs):  # so that a kill leaves no result without what it was made from
            forget(job)
    for number, job in enumerate(jobs, 1):
        with lock_folder(job.folder, wait=True):  # another member of a job array may be at it
            if job.result.exists():
                continue
            console.print(printable(f"[{number}/{len(jobs)}] {shlex.join(job.words)}"), style="bold")
            with redirect_stdout(io.StringIO()) as printed:
                execute(job.words)
            with atomic_write(job.result) as file:
                file.write(printed.getvalue().encode())


def forget(job: Job) -> None:
    with lock_folder(job.folder):
        job.result.unlink(missing_ok=True)
        trash = job.folder / "discarded"
        shutil.rmtree(trash, ignore_errors=True)
        if job.out.exists():
            shutil.rmtree(job.out.rename(trash))  # half a deleted run must never be resumed

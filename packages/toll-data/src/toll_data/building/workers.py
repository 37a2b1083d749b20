"""Running jobs in processes that never outlive the build, and whose death never hangs it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection

from toll_data.building.job import Job
from toll_data.errors import TollError


def run_jobs(jobs: list[Job], workers: int) -> Generator[Job, None, None]:
    """Yields each job when it is done."""
    if min(workers, len(jobs)) > 1:
        yield from _run_in_processes(jobs, min(workers, len(jobs)))
        return
    for job in jobs:
        job.run()
        yield job


def _run_in_processes(jobs: list[Job], workers: int) -> Iterator[Job]:
    context = multiprocessing.get_context("spawn")  # a fork would inherit threads, and the folder's lock
    lifeline, held_end = context.Pipe(duplex=False)
    # The pipe closes first, so leaving early does not wait for the jobs that are left.
    with ProcessPoolExecutor(workers, context, _end_with, (lifeline,)) as pool, lifeline, held_end:
        try:
            with _deaf_to_ctrl_c():
                futures = {pool.submit(job.run): job for job in jobs}
            for future in as_completed(futures):
                future.result()
                yield futures[future]
        except BrokenProcessPool:
            raise TollError(
                "a worker died, perhaps for lack of memory; run the command again to carry on, "
                "with fewer --workers if it recurs"
            ) from None


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers started inside this stay so for life: the build ends them, without their tracebacks."""
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _end_with(lifeline: Connection) -> None:
    """End this worker when the build closes the pipe, as it does even if it is killed."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()

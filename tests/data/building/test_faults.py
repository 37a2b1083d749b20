"""Builds that are cut short. TOLL_KILLS sets how many are killed at a random moment."""

import itertools
import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.data.commands import build, contents
from tests.data.scans import room, write_scannetpp
from toll_data.building.job import Job

SETTINGS = ["--min-points", "8", "--points", "8192"]


@pytest.fixture
def shards(root):
    """The shards of an earlier build, which are in `data`, and those that the next should give."""
    for number in range(24):
        write_scannetpp(root, f"{number:010}", room(seed=number))
    build(root, "--seed", 1)
    build(root, *SETTINGS, "--out", "undisturbed")
    return contents(), contents("undisturbed")


@contextmanager
def building(root):
    """A build with two workers. On leaving, it and all its processes have ended."""
    command = [sys.executable, "-m", "toll_data", "build", root, *SETTINGS, "--workers", "2"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            yield process
            process.communicate(timeout=60)  # the pipe closes only when the last worker has gone
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(found, process):
    while not (result := found()) and process.poll() is None:
        time.sleep(0.002)
    return result


def workers_of(process):
    return [child for child in process.children() if "spawn_main" in " ".join(child.cmdline())]


def assert_whole_and_resumable(root, old, new):
    left = contents()
    assert left.keys() == old.keys()
    assert all(content in (old[name], new[name]) for name, content in left.items())
    build(root, *SETTINGS)
    assert contents() == new
    assert not list(Path("data/.build/staging").iterdir())


def test_two_workers_write_the_same_bytes_as_one(root, shards):
    with building(root) as process:
        pass
    assert (process.returncode, contents()) == (0, shards[1])


@pytest.mark.parametrize("seed", range(int(os.environ.get("TOLL_KILLS", 2))))
def test_a_kill_at_a_random_moment(root, shards, seed):
    with building(root) as process:
        wait_for(lambda: list(Path("data/.build/staging").iterdir()), process)
        time.sleep(random.Random(seed).uniform(0, 0.2))
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert_whole_and_resumable(root, *shards)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_every_process_without_a_traceback(root, shards, number):
    with building(root) as process:
        wait_for(lambda: len(workers_of(process)) == 2, process)
        os.killpg(process.pid, number)
        assert process.communicate(timeout=60)[1].strip() == "Aborted!"
    assert contents() == shards[0]


def test_a_dead_worker_ends_the_build(root, shards):
    with building(root) as process:
        wait_for(lambda: workers_of(process)[1:], process)[0].kill()
        assert process.communicate(timeout=60)[1].startswith("Error: a worker died")
    assert_whole_and_resumable(root, *shards)


def test_a_full_disk_keeps_the_previous_shards(root, shards):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))  # a write fails as it would then
    try:
        output = build(root, *SETTINGS, fails=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "File too large" in output
    assert contents() == shards[0]
    assert_whole_and_resumable(root, *shards)


def test_a_stop_before_each_rename_loses_no_finished_work(root, monkeypatch):
    for number in range(5):
        write_scannetpp(root, f"{number:010}")
    build(root, *SETTINGS, "--out", "undisturbed")
    rename, run = Path.replace, Job.run
    redone = []
    for allowed in range(8):  # two shards and their receipts, the manifest, two shards, the manifest
        build(root, "--seed", 1)
        old, calls, jobs = contents(), itertools.count(), []

        def stop(path, target, allowed=allowed, calls=calls):
            if next(calls) == allowed:
                raise OSError("stopped")
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stop)
            build(root, *SETTINGS, fails=True)
            patch.setattr(Job, "run", lambda job, jobs=jobs: jobs.append(run(job)))
            assert_whole_and_resumable(root, old, contents("undisturbed"))
        redone.append(len(jobs))
    assert redone[:6] == [2, 2, 1, 1, 0, 0]

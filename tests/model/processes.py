"""toll-model as a real process."""

import subprocess
import sys
import time


def start(*words, launcher=(), **options):
    command = [sys.executable, *launcher, "-m", "toll_model", *words]
    return subprocess.Popen(
        [str(word) for word in command], stderr=subprocess.PIPE, text=True, start_new_session=True, **options
    )


def finish(process):
    _, errors = process.communicate(timeout=300)
    return process.returncode, errors


def wait_for_steps(process, run, steps):
    log, deadline = run / "metrics.jsonl", time.monotonic() + 300
    while not (log.exists() and log.read_bytes().count(b"\n") >= steps):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

GIB = 2**30


class Row(NamedTuple):
    work: str
    measured: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""


class Usage(NamedTuple):
    seconds: float
    private_gib: float  # the most that any one process held, mapped files aside
    output: str


def timed(program, *words):
    """A whole process, as a user would start it."""
    command = [sys.executable, "-m", program.replace("-", "_"), *map(str, words)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                held = (each.memory_info() for each in [parent, *parent.children(recursive=True)])
                peak = max(peak, *(memory.rss - getattr(memory, "shared", 0) for memory in held))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
        seconds = time.perf_counter() - began
        output.seek(0), errors.seek(0)
        assert process.returncode == 0, errors.read()
        return Usage(seconds, peak / GIB, output.read())


def fastest(action, repeats):
    def once():
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return min(once() for _ in range(repeats))

"""Ten times the data. The copies are links, so the larger build reads from the page cache."""

import statistics

from tests.benchmarks.measure import Row, timed
from tests.model.builders import log_of


def rows(inputs):
    folders, builds, runs, steps = sorted(inputs.scans("scannet").glob("scans/*")), [], [], []
    for times in (1, 10):
        shards, run = inputs.fresh("shards"), inputs.fresh("run")
        builds.append(
            timed(
                "toll-data", "build", inputs.copies("copies", folders, times), "--out", shards, "--workers", 2
            )
        )
        runs.append(
            timed(
                "toll-model", "pretrain", "--shards", shards, "--preset", "small", "--steps", 50, "--out", run
            )
        )
        steps.append(statistics.median(line["seconds"] for line in log_of(run)))
    inputs.fresh("shards")

    for name, (once, tenfold) in (("build", builds), ("pretrain, start and 50 steps", runs)):
        yield Row(
            f"{name}: time",
            f"{tenfold.seconds:.0f} s",
            f"{once.seconds:.0f} s",
            f"{tenfold.seconds / once.seconds:.1f}",
            "10",
        )
        ratio = tenfold.private_gib / once.private_gib
        yield Row(
            "  private memory",
            f"{tenfold.private_gib:.2f} GiB",
            f"{once.private_gib:.2f} GiB",
            f"{ratio:.2f}",
            "1.5",
        )
    yield Row(
        "pretrain: a step",
        f"{steps[1] * 1e3:.0f} ms",
        f"{steps[0] * 1e3:.0f} ms",
        f"{steps[1] / steps[0]:.2f}",
        "1",
    )

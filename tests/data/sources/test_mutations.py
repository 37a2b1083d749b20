"""Damaged inputs give rows or a TollError, and nothing else. TOLL_MUTATIONS sets how many are tried."""

import os
import random
import re
from collections import Counter

import numpy as np
import pytest

from tests.data.scans import ply, room, write, write_3rscan, write_pointcept, write_scannet, write_scannetpp
from toll_data.building.labelled import plan_labelled
from toll_data.building.pretraining import plan_pretraining
from toll_data.building.report import Report
from toll_data.errors import TollError
from toll_data.workspace import Source

ODD = b'-1 0 3 0.5 1e39 1e999 nan inf null true "x" [] {} list ascii double'.split()
ODD += [b"49999999", b"4294967296", b"1099511627776"]
ODD += [b"", b"9" * 30, b"9" * 5000, b"[" * 5000, b"\xff", b"\0", b"\n", b"../x"]

WRITERS = [
    lambda root: write_scannet(root, scan=room(vertices=3)),
    lambda root: write_scannetpp(root, scan=room(vertices=3), encoding="binary_big_endian", number="f8"),
    lambda root: write_scannetpp(root, scan=room(vertices=3), encoding="ascii"),
    write_3rscan,
    lambda root: write_pointcept(root, room(vertices=3)),
    lambda root: write(
        root / "own.ply", ply(room().vertices, room().faces, "ascii", instance=room().segment.astype("i4"))
    ),
]


def mutate(content: bytes, rng: random.Random) -> bytes:
    at = rng.randrange(len(content) if rng.random() < 0.5 else min(len(content), 300))
    word = rng.choice(list(re.finditer(rb'"[^"]*"|[\w.-]+', content[: at + 300])))
    lines = content.splitlines(keepends=True)
    line = rng.randrange(len(lines))
    swapped = content[: word.start()] + rng.choice(ODD) + content[word.end() :]
    return rng.choice(
        [
            content[:at],
            content[:at] + rng.randbytes(1) + content[at + 1 :],
            content[:at] + rng.randbytes(8) + content[at + 8 :],
            content[:at] + content[at + rng.randrange(40) :],
            b"".join(lines[:line] + lines[line + 1 :]),
            b"".join(lines[: line + 1] + lines[line:]),
            *[swapped] * 4,
        ]
    )


def all_rows(root):
    plans = [plan_pretraining([Source(root, min_points=1)], points=4, seed=0)]
    if (root / "3DSSG_subset").exists():
        plans.append(plan_labelled(root, None, points=4, seed=0))
    tasks = [(task, series.header) for plan in plans for series in plan.series for task in series.tasks]
    return [row for task, header in tasks for row in task.subgraphs(header, Report())]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("writer", WRITERS)
def test_mutated_files(root, writer):
    writer(root)
    files = sorted(path for path in root.rglob("*") if path.is_file())
    outcomes = Counter()
    for seed in range(int(os.environ.get("TOLL_MUTATIONS", 400)) // len(WRITERS)):
        rng = random.Random(seed)
        path = rng.choice(files)
        original = path.read_bytes()
        path.write_bytes(mutate(original, rng))
        try:
            assert all(np.isfinite(row.descriptor).all() for row in all_rows(root)), seed
            outcomes["read"] += 1
        except TollError:
            outcomes["refused"] += 1
        path.write_bytes(original)
    assert outcomes["read"] and outcomes["refused"]

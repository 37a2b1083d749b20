import json
from collections import defaultdict

import numpy as np
import trimesh

from tests.benchmarks.measure import Row, fastest, timed

COPIES = 200


def usual_export(folder):
    """Files to labelled arrays, in the way of the field's scripts. No sampling, subgraphs or writing."""
    mesh = trimesh.load(folder / f"{folder.name}_vh_clean_2.ply", process=False)
    vertices = np.array([[x, y, z] for x, y, z in mesh.vertices])
    members = defaultdict(list)
    segments = json.loads(next(folder.glob("*_2.0.010000.segs.json")).read_text())["segIndices"]
    for vertex, segment in enumerate(segments):
        members[segment].append(vertex)
    instance = np.full(len(vertices), -1)
    for group in json.loads((folder / f"{folder.name}.aggregation.json").read_text())["segGroups"]:
        for segment in group["segments"]:
            instance[members[segment]] = group["objectId"]
    return vertices, instance


def rows(inputs):
    def build(root, workers, command="build"):
        return timed("toll-data", command, root, "--out", inputs.fresh("shards"), "--workers", workers)

    scan = inputs.one_scan()
    few, many = (
        min(build(inputs.copies("copies", [scan], n), 1).seconds for _ in range(2)) for n in (10, 10 + COPIES)
    )
    each, usual = (many - few) / COPIES * 1e3, fastest(lambda: usual_export(scan), 3) * 1e3
    yield Row(
        f"build, one worker, each further {scan.name}",
        f"{each:.1f} ms",
        "415 ms, VoteNet's exporter elsewhere",
        f"{415 / each:.0f}×",
        "20×",
    )
    yield Row("  against a plain exporter, in this run", "", f"{usual:.0f} ms", f"{usual / each:.0f}×")

    root = inputs.scans("scannet")
    usage, count = build(root, 2), len(list(root.glob("scans/*")))
    yield Row(
        f"build, {count:,} ScanNet scans, two workers",
        f"{usage.seconds:.1f} s, {usage.private_gib:.2f} GiB",
        target="30 s, 1 GiB",
    )
    root = inputs.scans("scannetpp")
    usage, count = build(root, 1), len(list(root.glob("data/*")))
    yield Row(
        f"build, {count} ScanNet++ scans, one worker",
        f"{usage.seconds / count:.2f} s a scan, {usage.private_gib:.2f} GiB",
        target="1 s",
    )
    usage = build(inputs.scans("3rscan"), 2, "build-3dssg")
    yield Row(
        "build-3dssg, two workers",
        f"{usage.seconds:.1f} s",
        "60 s, trimesh elsewhere",
        f"{60 / usage.seconds:.0f}×",
        "10 s",
    )

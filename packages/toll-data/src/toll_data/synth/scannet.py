"""Rooms as the files of ScanNet v2 and ScanNet++, which annotate meshes in the same way."""

import numpy as np
from msgspec.json import encode
from numpy.random import Generator
from trimesh import Trimesh
from trimesh.exchange.ply import export_ply

from toll_data.synth.folder import Files
from toll_data.synth.furnish import furnish
from toll_data.synth.item import Room
from toll_data.synth.plans import PLANS
from toll_data.synth.scanner import Scan, random_frame, scan_room

UNEVEN = (0.35, 1.1)  # vertex density differs tenfold between parts


def scannet_files(rngs: list[Generator]) -> Files:
    for index, rng in enumerate(rngs):
        name, plan = f"scene{index:04d}_00", PLANS[index % len(PLANS)]
        room, to_raw = furnish(plan, rng), random_frame(rng)
        scan = scan_room(room, rng).moved(to_raw)
        segments, groups = _annotation(name, room, scan, _segments(scan))
        alignment = " ".join(f"{value:.6f}" for value in np.linalg.inv(to_raw).flat)
        stem = f"scans/{name}/{name}"
        yield f"{stem}_vh_clean_2.ply", _binary_ply(scan)
        yield f"{stem}_vh_clean_2.0.010000.segs.json", segments
        yield f"{stem}.aggregation.json", groups
        yield f"{stem}.txt", f"axisAlignment = {alignment}\nsceneType = {plan.name}\n".encode()


def scannetpp_files(rngs: list[Generator]) -> Files:
    for index, rng in enumerate(rngs):
        name, room = rng.bytes(5).hex(), furnish(PLANS[index % len(PLANS)], rng)
        scan = scan_room(room, rng, UNEVEN)
        segments, groups = _annotation(name, room, scan, np.arange(len(scan.vertices)))
        yield f"data/{name}/scans/mesh_aligned_0.05.ply", _binary_ply(scan)
        yield f"data/{name}/scans/segments.json", segments
        yield f"data/{name}/scans/segments_anno.json", groups


def _segments(scan: Scan) -> np.ndarray:
    """[V]: objects cut into slices a metre high, each named after its first vertex."""
    slices = scan.owners * 100 + np.floor(scan.vertices[:, 2]).astype(int)
    _, first, inverse = np.unique(slices, return_index=True, return_inverse=True)
    return first[inverse]


def _annotation(name: str, room: Room, scan: Scan, segments: np.ndarray) -> tuple[bytes, bytes]:
    """The file that gives each vertex a segment, and the one that groups segments into objects."""
    members = (np.unique(segments[scan.owners == index]).tolist() for index in range(len(room)))
    groups = [
        {"id": index, "objectId": index, "segments": own, "label": item.label}
        for index, (item, own) in enumerate(zip(room, members, strict=True))
    ]
    return (
        encode({"sceneId": name, "segIndices": segments.tolist()}),
        encode({"sceneId": name, "segGroups": groups}),
    )


def _binary_ply(scan: Scan) -> bytes:
    return export_ply(Trimesh(scan.vertices, scan.faces, vertex_colors=scan.colours, process=False))

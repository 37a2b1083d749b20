"""Rooms as the files of 3RScan, with their scene graphs in `3DSSG_subset`."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
from msgspec.json import encode
from numpy.random import Generator
from pyarrow import csv
from trimesh.transformations import translation_matrix

from toll_data.synth.catalogue import CATALOGUE
from toll_data.synth.folder import Files
from toll_data.synth.furnish import furnish
from toll_data.synth.item import Item, Room
from toll_data.synth.plans import PLANS
from toll_data.synth.relationships import PREDICATES, scene_graphs
from toll_data.synth.scanner import UNANNOTATED, Scan, random_frame, scan_room

CLASSES = sorted(CATALOGUE)
TO_REFERENCE = translation_matrix((0, 0, -1.4))  # 3RScan's origin is at the height of the camera
PLY_HEADER = """ply
format ascii 1.0
element vertex {vertices}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
property ushort objectId
property ushort globalId
property uchar NYU40
property uchar Eigen13
property uchar RIO27
element face {faces}
property list uchar uint vertex_indices
end_header
"""


def rscan_files(rngs: list[Generator]) -> Files:
    """Every fourth room is for validation and every third has a rescan, both from the second room on."""
    entries = []
    samples: dict[str, list[dict[str, Any]]] = {"train": [], "validation": []}
    for index, rng in enumerate(rngs):
        split = "validation" if index % 4 == 1 else "train"
        room, reference = furnish(PLANS[index % len(PLANS)], rng), _new_id(rng)
        ids = {item: number for number, item in enumerate(room, start=1)}
        visits, rescans = [(reference, room, np.eye(4))], []
        if index % 3 == 1:
            name, later, to_raw = _new_id(rng), _tidied(room, rng), random_frame(rng)
            visits.append((name, later, to_raw))
            rescans.append(_rescan_entry(name, to_raw, [ids[item] for item in room if item not in later]))
        entries.append({"reference": reference, "type": split, "ambiguity": [], "scans": rescans})
        for name, items, to_raw in visits:
            yield from _scan_files(name, items, ids, scan_room(items, rng).moved(to_raw @ TO_REFERENCE))
            samples[split] += scene_graphs(name, items, ids, rng)
    yield "3RScan.json", encode(entries)
    yield from _subset_files(samples)


def _new_id(rng: Generator) -> str:
    return str(UUID(bytes=rng.bytes(16), version=4))


def _tidied(room: Room, rng: Generator) -> Room:
    """The room on a later day, without some of the things that carry nothing."""
    supports = {item.support for item in room}
    return [item for item in room if item.is_structure or item in supports or rng.random() > 0.15]


def _rescan_entry(name: str, to_raw: np.ndarray, removed: list[int]) -> dict[str, Any]:
    transform = np.linalg.inv(to_raw).ravel(order="F").tolist()
    return {"reference": name, "transform": transform, "rigid": [], "nonrigid": [], "removed": removed}


def _scan_files(name: str, room: Room, ids: dict[Item, int], scan: Scan) -> Files:
    groups = [{"id": ids[item], "objectId": ids[item], "label": item.label} for item in room]
    numbers = np.array([(ids[item], CLASSES.index(item.label) + 1) for item in room])
    labels = np.where(scan.owners[:, None] == UNANNOTATED, 0, numbers[scan.owners])
    yield f"{name}/labels.instances.annotated.v2.ply", _ascii_ply(scan, labels)
    yield f"{name}/semseg.v2.json", encode({"scan_id": name, "segGroups": groups})


def _ascii_ply(scan: Scan, labels: np.ndarray) -> bytes:
    """`labels` [V, 2] holds object and class ids. Arrow formats numbers far faster than trimesh does."""
    unmapped = np.zeros((3, len(labels)), dtype=np.uint8)
    vertices = [*scan.vertices.round(4).astype(np.float32).T, *scan.colours.T, *labels.T, *unmapped]
    faces = [np.full(len(scan.faces), 3), *scan.faces.T]
    file = BytesIO()
    file.write(PLY_HEADER.format(vertices=len(scan.vertices), faces=len(scan.faces)).encode())
    for columns in (vertices, faces):
        table = pa.table(columns, names=[""] * len(columns))
        csv.write_csv(table, file, csv.WriteOptions(include_header=False, delimiter=" ", batch_size=16384))
    return file.getvalue()


def _subset_files(samples: dict[str, list[dict[str, Any]]]) -> Files:
    yield "3DSSG_subset/classes.txt", _lines(CLASSES)
    yield "3DSSG_subset/relationships.txt", _lines(PREDICATES)
    for split, graphs in samples.items():
        yield f"3DSSG_subset/{split}_scans.txt", _lines(sorted({graph["scan"] for graph in graphs}))
        yield f"3DSSG_subset/relationships_{split}.json", encode({"scans": graphs})


def _lines(names: Iterable[str]) -> bytes:
    return "\n".join(names).encode()

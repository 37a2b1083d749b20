"""Small scans in the data sets' layouts, written as each test needs them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PLY_TYPES = {"f4": "float", "f8": "double", "u1": "uchar", "u2": "ushort", "i2": "short", "i4": "int"}
ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}

# A quarter turn about z, then a shift: it takes (x, y, z) to (5 - y, 6 + x, 7 + z).
TURN = np.array([[0.0, -1, 0, 5], [1, 0, 0, 6], [0, 0, 1, 7], [0, 0, 0, 1]])

CLASSES = ["chair", "floor", "table"]
PREDICATES = ["none", "supported by", "left", "right"]


@dataclass
class Room:
    vertices: np.ndarray  # [V, 3]
    segment: np.ndarray  # [V]
    groups: list[dict]
    faces: np.ndarray | None = None


def group(number, segments, label="chair"):
    return {"id": number, "objectId": number, "segments": segments, "label": label}


def room(objects=6, vertices=24, seed=0):
    """Objects 1 to `objects`, each in its own unit cube, object i starting at x = 2i."""
    number = np.repeat(np.arange(1, objects + 1), vertices)
    points = np.random.default_rng(seed).integers(64, size=(len(number), 3)) / 64  # exact in any format
    points[:, 0] += 2 * number
    groups = [group(i, [i], CLASSES[i % 3]) for i in range(1, objects + 1)]
    return Room(points, number, groups, np.arange(len(number) // 3 * 3).reshape(-1, 3))


def write(path: Path, content) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def ply(vertices, faces=None, encoding="binary_little_endian", number="f4", **extra) -> bytes:
    columns = dict(zip("xyz", np.asarray(vertices).astype(number).T, strict=True)) | extra
    header = ["ply", f"format {encoding} 1.0", "comment a test", f"element vertex {len(vertices)}"]
    header += [f"property {PLY_TYPES[values.dtype.str[1:]]} {name}" for name, values in columns.items()]
    if faces is not None:
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    polygons = [] if faces is None else np.asarray(faces).tolist()
    if encoding == "ascii":
        rows = [*zip(*(c.tolist() for c in columns.values()), strict=True), *([len(f), *f] for f in polygons)]
        body = "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
    else:
        order = ORDERS[encoding]
        table = np.rec.fromarrays([c.astype(c.dtype.newbyteorder(order)) for c in columns.values()])
        body = table.tobytes() + b"".join(
            bytes([len(f)]) + np.array(f, order + "i4").tobytes() for f in polygons
        )
    return "\n".join([*header, "end_header", ""]).encode() + body


def write_scannet(root: Path, scene="scene0000_00", scan=None, alignment=TURN, **format) -> Path:
    scan, folder = scan or room(), root / "scans" / scene
    write(folder / f"{scene}_vh_clean_2.ply", ply(scan.vertices, scan.faces, **format))
    write(folder / f"{scene}_vh_clean_2.0.010000.segs.json", {"segIndices": scan.segment.tolist()})
    write(folder / f"{scene}.aggregation.json", {"segGroups": scan.groups, "segmentsFile": "scannet.x.json"})
    line = "" if alignment is None else f"axisAlignment = {' '.join(map(str, alignment.ravel()))}\n"
    write(folder / f"{scene}.txt", f"{line}sceneType = Living room / Lounge\n")
    return folder


def write_scannetpp(root: Path, scene="0123456789", scan=None, **format) -> Path:
    scan, folder = scan or room(), root / "data" / scene
    write(folder / "scans/mesh_aligned_0.05.ply", ply(scan.vertices, scan.faces, **format))
    write(folder / "scans/segments.json", {"segIndices": scan.segment.tolist()})
    write(folder / "scans/segments_anno.json", {"sceneId": "scannetpp.2022-12-15", "segGroups": scan.groups})
    return folder


def write_pointcept(folder: Path, scan: Room) -> Path:
    folder.mkdir(parents=True)
    np.save(folder / "coord.npy", scan.vertices)
    np.save(folder / "instance.npy", scan.segment)
    return folder


def write_masks(path: Path, *masks: tuple[np.ndarray, float]) -> Path:
    for number, (mask, _) in enumerate(masks):
        write(path.parent / f"pred mask/{path.stem}_{number}.txt", "\n".join(map(str, mask.astype(int))))
    lines = (f"pred mask/{path.stem}_{number}.txt 5 {score}" for number, (_, score) in enumerate(masks))
    return write(path, "\n".join(lines))


def uuid(number: int) -> str:
    return f"{number:08x}-0000-0000-0000-000000000000"


REFERENCE, RESCAN, VALIDATION = uuid(1), uuid(2), uuid(3)


def write_3rscan_scan(folder: Path, scan: Room, name="labels.instances.annotated.v2.ply") -> None:
    write(folder / name, ply(scan.vertices, scan.faces, "ascii", objectId=scan.segment.astype("u2")))
    write(folder / "semseg.v2.json", {"segGroups": scan.groups})


def sample(scan, objects=(3, 1, 2), relationships=((1, 2, 2, "left"), (2, 1, 3, "right"))):
    names = {str(number): CLASSES[number % 3] for number in objects}
    return {"scan": scan, "split": 1, "objects": names, "relationships": relationships}


def write_samples(root: Path, split: str, *samples) -> None:
    write(root / "3DSSG_subset" / f"relationships_{split}.json", {"scans": samples})


def write_3rscan(root: Path) -> Path:
    """A training room with a rescan, and a validation room. Aligned, all three scans are `room()`."""
    turned = room()
    turned.vertices = (turned.vertices - TURN[:3, 3]) @ TURN[:3, :3]
    for scene, scan in {REFERENCE: room(), RESCAN: turned, VALIDATION: room()}.items():
        write_3rscan_scan(root / scene, scan)
    rescan = {"reference": RESCAN, "transform": TURN.T.ravel().tolist(), "rigid": [4, {"transform": []}]}
    rooms = [
        {"reference": REFERENCE, "type": "train", "scans": [rescan]},
        {"reference": VALIDATION, "type": "validation", "scans": []},
    ]
    write(root / "3RScan.json", rooms)
    write(root / "3DSSG_subset/classes.txt", "\n".join(CLASSES))
    write(root / "3DSSG_subset/relationships.txt", "\n".join(PREDICATES))
    write_samples(root, "train", sample(REFERENCE), sample(RESCAN))
    write_samples(root, "validation", sample(VALIDATION))
    return root


def edit_json(path: Path, change) -> None:
    content = json.loads(path.read_text())
    change(content)
    write(path, content)

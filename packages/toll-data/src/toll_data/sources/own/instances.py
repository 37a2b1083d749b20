"""Each point's object, from a vertex property or from a file of its own."""

from pathlib import Path

import numpy as np

from toll_data.errors import TollError
from toll_data.scan_options import ScanOptions
from toll_data.sources.own.arrays import read_column
from toll_data.sources.own.masks import listed_masks, merge_masks
from toll_data.sources.ply import Columns
from toll_data.sources.scan import NO_INSTANCE, UNKNOWN, check_object_count, whole_ids
from toll_data.sources.segments import Instances

# In lower case and without underscores. `label` and `segment` are missing because they are mostly classes.
USUAL_NAMES = {"objectid", "objid", "instance", "instanceid", "instances", "instancelabel", "inst", "instid"}
GEOMETRY = {"x", "y", "z", "nx", "ny", "nz", "red", "green", "blue", "alpha"}


def instances_in_file(path: Path, points: int, options: ScanOptions) -> Instances:
    if masks := listed_masks(path):
        return merge_masks(masks, points, options.min_confidence)
    unannotated = options.unannotated
    if unannotated is None and path.suffix.lower() == ".npy":  # arrays number their objects from 0
        unannotated = NO_INSTANCE
    return _numbered(read_column(path, points), path, unannotated)


def instances_in_mesh(path: Path, properties: Columns, options: ScanOptions) -> Instances:
    wanted = options.instance_property
    names = [name for name in properties if (name == wanted if wanted else _is_usual(name))]
    if len(names) > 1:
        raise TollError(f"{path}: has both {' and '.join(names)}; choose one with --instance-property")
    if not names:
        others = ", ".join(name for name in properties if name not in GEOMETRY)
        advice = f"name a vertex property with --instance-property (it has {others}), or " * bool(others)
        raise TollError(
            f"{path}: no {wanted or 'instance ids'}. Each point needs the id of its object: {advice}"
            "give a file of ids, or an instance segmenter's masks, with --instances"
        )
    return _numbered(properties[names[0]], path, options.unannotated)


def _is_usual(name: str) -> bool:
    return name.lower().replace("_", "").removeprefix("scalar") in USUAL_NAMES  # CloudCompare's prefix


def _numbered(ids: np.ndarray, path: Path, unannotated: int | None) -> Instances:
    """Negative ids are no objects. Unless told otherwise, a file without any uses 0 in their place."""
    if ids.dtype.kind not in "fiub":
        raise TollError(f"{path}: the instance ids are not single numbers")
    ids, notes = ids.astype(float), {}
    if unannotated is None and not (ids < 0).any():
        unannotated = 0
        notes["points with id 0, taken as unannotated (--unannotated -1 keeps them)"] = int((ids == 0).sum())
    is_object = ~(ids < 0) & (ids != unannotated)
    instance = np.where(is_object, whole_ids(np.where(is_object, ids, 0), path), NO_INSTANCE)
    present = np.unique(instance[is_object]).tolist()
    check_object_count(path, len(present))
    return Instances(instance, dict.fromkeys(present, UNKNOWN), notes)

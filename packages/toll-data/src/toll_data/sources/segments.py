"""ScanNet's way of annotating, which ScanNet++ shares: vertices form segments, and segments objects."""

from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from toll_data.errors import TollError
from toll_data.files import read_json
from toll_data.sources.scan import NO_INSTANCE, check_object_count

NOT_OBJECTS = {"remove", "split"}  # reconstruction debris, and segments that span several objects

ObjectId = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class _Segmentation(msgspec.Struct, rename="camel"):
    seg_indices: list[int]


class _Group(msgspec.Struct, rename="camel"):
    object_id: ObjectId
    label: str
    segments: list[int]


class _Annotation(msgspec.Struct, rename="camel"):
    seg_groups: list[_Group]


class Instances(NamedTuple):
    instance: np.ndarray  # [V] int32
    names: dict[int, str]
    notes: dict[str, int]


def read_instances(segments_path: Path, groups_path: Path, vertex_count: int) -> Instances:
    segment = _integers(read_json(segments_path, _Segmentation).seg_indices, segments_path)
    if len(segment) != vertex_count:
        raise TollError(f"{segments_path}: lists {len(segment):,} vertices; the mesh has {vertex_count:,}")
    groups = read_json(groups_path, _Annotation).seg_groups
    check_object_count(groups_path, len(groups))
    groups = [group for group in groups if group.label.strip().lower() not in NOT_OBJECTS]

    names: dict[int, str] = {}
    claims: list[tuple[int, np.ndarray]] = []
    seen = set()
    for group in groups:
        segments = np.sort(_integers(group.segments, groups_path))
        if (key := (group.label, segments.tobytes())) not in seen:
            seen.add(key)
            names.setdefault(group.object_id, group.label.strip())
            claims.append((group.object_id, segments))
    instance, notes = _assign(segment, claims)
    return Instances(instance, names, notes | {"repeated objects dropped": len(groups) - len(claims)})


def _integers(values: list[int], path: Path) -> np.ndarray:
    try:
        return np.fromiter(values, np.int64, len(values))
    except OverflowError:
        raise TollError(f"{path}: a segment id does not fit in 64 bits") from None


def _assign(segment: np.ndarray, claims: list[tuple[int, np.ndarray]]) -> tuple[np.ndarray, dict[str, int]]:
    """Each vertex's object. Of several that claim it the smallest wins: a cup on a table stays whole."""
    # Segment ids are sparse and unbounded, so they are renumbered from 0 before they serve as indices.
    lists = [segment, *(segments for _, segments in claims)]
    renumbered = pa.array(np.concatenate(lists)).dictionary_encode()
    segment, *claimed, _ = np.split(renumbered.indices.to_numpy(), np.cumsum([len(ids) for ids in lists]))
    size = np.bincount(segment, minlength=len(renumbered.dictionary))  # vertices in each segment

    owner = np.full(len(size), NO_INSTANCE, np.int32)
    contested = np.zeros(len(size), bool)
    objects = [(size[own].sum(), number, own) for (number, _), own in zip(claims, claimed, strict=True)]
    for _, number, own in sorted(objects, key=lambda entry: entry[:2], reverse=True):
        contested[own] |= (owner[own] != NO_INSTANCE) & (owner[own] != number)
        owner[own] = number
    return owner.take(segment), {
        "vertices in several objects, given to the smallest": int(size[contested].sum()),
        "annotated segments that no vertex has": int((size == 0).sum()),
    }

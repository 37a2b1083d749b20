"""The ScanNet benchmark's format, which instance segmenters write: a list of files of zeros and ones."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from toll_data.errors import TollError
from toll_data.files import read_lines
from toll_data.sources.own.arrays import read_column
from toll_data.sources.scan import NO_INSTANCE, check_object_count
from toll_data.sources.segments import Instances


class Mask(NamedTuple):
    file: Path
    confidence: float


def listed_masks(path: Path) -> list[Mask]:
    """Empty for a file of ids, whose lines have one word each."""
    lines = [] if path.suffix.lower() == ".npy" else read_lines(path)
    if not lines or len(lines[0].split()) == 1:
        return []
    masks = [_mask(line, path) for line in lines]
    check_object_count(path, len(masks))
    return masks


def merge_masks(masks: list[Mask], points: int, min_confidence: float) -> Instances:
    """The most confident mask gets a point. An object's id is its mask's position in the list."""
    instance, names = np.full(points, NO_INSTANCE, np.int32), {}
    confident = [number for number, mask in enumerate(masks) if mask.confidence >= min_confidence]
    for number in sorted(confident, key=lambda number: -masks[number].confidence):
        members = _members(masks[number].file, points)
        free = members[instance[members] == NO_INSTANCE]
        if 2 * len(free) > len(members):  # segmenters propose the same object many times
            instance[free], names[number] = number, masks[number].file.stem
    notes = {
        "masks below --min-confidence": len(masks) - len(confident),
        "masks dropped for being empty, or mostly within more confident ones": len(confident) - len(names),
    }
    return Instances(instance, names, notes)


def _mask(line: str, path: Path) -> Mask:
    try:
        name, _, confidence = line.rsplit(maxsplit=2)
        if not math.isfinite(float(confidence)) or "\0" in name:
            raise ValueError
    except ValueError:
        raise TollError(f"{path}: {line[:80]!r} is neither one id nor `mask-file class confidence`") from None
    file = Path(name.replace("\\", "/"))
    if file.is_absolute() or ".." in file.parts:
        raise TollError(f"{path}: the mask {name} lies outside the list's folder")
    return Mask(path.parent / file, float(confidence))


def _members(path: Path, points: int) -> np.ndarray:
    column = read_column(path, points)
    if ((column != 0) & (column != 1)).any():
        raise TollError(f"{path}: a mask holds only 0 and 1")
    return np.flatnonzero(column)

"""Scene graphs in 3DSSG's format, derived by rule from a room's geometry."""

from collections.abc import Iterator
from itertools import permutations
from math import ceil
from typing import Any

import numpy as np
from numpy.random import Generator

from toll_data.synth.item import Item, Room, separation

PREDICATES = [
    "none",
    "supported by",
    "left",
    "right",
    "front",
    "behind",
    "close by",
    "bigger than",
    "smaller than",
    "higher than",
    "lower than",
    "same as",
    "attached to",
    "standing on",
    "lying on",
    "hanging on",
]
SAMPLE_OBJECTS = 8  # beside the floor
CLOSE, NEAR = 0.5, 1.0  # metres between two boxes


def scene_graphs(scan: str, room: Room, ids: dict[Item, int], rng: Generator) -> Iterator[dict[str, Any]]:
    """The room's samples. Each holds the floor and one sector of the room, so neighbours stay together."""
    floor, *others = room
    start = rng.uniform(0, 2 * np.pi)
    others.sort(key=lambda item: (np.arctan2(item.base[1], item.base[0]) - start) % (2 * np.pi))
    sectors = np.array_split(np.arange(len(others)), ceil(len(others) / SAMPLE_OBJECTS))
    for number, sector in enumerate(sectors, start=1):
        items = [floor, *(others[index] for index in sector)]
        rows = [
            (ids[subject], ids[other], PREDICATES.index(name), name)
            for subject, other in permutations(items, 2)
            for name in predicates(subject, other)
        ]
        objects = {str(ids[item]): item.label for item in items}
        yield {"scan": scan, "split": number, "objects": objects, "relationships": rows}


def predicates(subject: Item, other: Item) -> Iterator[str]:
    if subject.support is other:
        yield subject.kind.predicate
    elif not (subject.is_structure or other.is_structure or other.support is subject):
        yield from _comparisons(subject, other)
        if subject.support is other.support:  # as in 3DSSG, only things on one support are neighbours
            yield from _positions(subject, other)


def _comparisons(subject: Item, other: Item) -> Iterator[str]:
    if subject.label == other.label and np.allclose(subject.size, other.size):
        yield "same as"
    ratio = subject.size.prod() / other.size.prod()
    if subject.kind.shape is other.kind.shape and max(ratio, 1 / ratio) > 1.3:
        yield "bigger than" if ratio > 1 else "smaller than"


def _positions(subject: Item, other: Item) -> Iterator[str]:
    """Directions follow the room's fixed axes: left is -x and front is -y."""
    gap = np.linalg.norm(separation(subject.bounds, other.bounds).clip(0))
    x, y, z = subject.bounds.mean(axis=0) - other.bounds.mean(axis=0)
    if gap < CLOSE:
        yield "close by"
    if gap < NEAR and abs(x) > max(abs(y) / 2, 0.1):
        yield "left" if x < 0 else "right"
    if gap < NEAR and abs(y) > max(abs(x) / 2, 0.1):
        yield "front" if y < 0 else "behind"
    if abs(z) > 0.2 and (subject.base[2] - other.base[2]) * np.sign(z) > 0.2:
        yield "higher than" if z > 0 else "lower than"

"""Turns a plan into a room in which nothing intersects."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from toll_data.synth.catalogue import CATALOGUE
from toll_data.synth.item import Item, Room, separation
from toll_data.synth.plans import Plan, Step

ATTEMPTS = 20  # an item that still has no place is left out
TOLERANCE = 1e-6  # metres: touching is not intersecting


def furnish(plan: Plan, rng: Generator) -> Room:
    """A room centred on the origin, with its floor at z = 0 and its walls along the axes."""
    room = _empty_room(rng.uniform(*plan.sides, 2), rng.uniform(2.45, 2.9), rng)
    for step in plan.steps:
        hosts = [item for item in room if item.label == step.host]
        for item in _new_items(step, rng) if hosts else ():
            for index in rng.integers(len(hosts), size=ATTEMPTS):
                placed = step.placement(item, hosts[index], rng)
                if _fits(placed, hosts[index], room):
                    room.append(placed)
                    break
    return room


def _empty_room(sides: np.ndarray, height: float, rng: Generator) -> Room:
    floor = Item("floor", CATALOGUE["floor"].shape(rng), np.array([*sides, 0]))
    room = [floor]
    for side, outwards in enumerate([(0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0)]):
        size, base = np.array([sides[side % 2], 0, height]), floor.size * outwards / 2
        room.append(Item("wall", CATALOGUE["wall"].shape(rng), size, base, side * np.pi / 2, floor))
    return room


def _new_items(step: Step, rng: Generator) -> Iterator[Item]:
    kind, item = CATALOGUE[step.label], None
    for _ in range(rng.integers(*step.amount, endpoint=True)):
        if item is None or not kind.matching:
            spread = 0.25 / (1 + 2 * max(kind.size))  # small things vary most
            scale = rng.uniform(1 - spread, 1 + spread) * rng.uniform(0.9, 1.1, 3)
            item = Item(step.label, kind.shape(rng), kind.size * scale)
        yield item


def _fits(item: Item, host: Item, room: Room) -> bool:
    floor, wall = room[:2]
    low, high = item.claimed
    if (low < floor.bounds[0] - TOLERANCE).any() or (high > floor.bounds[1] + (0, 0, wall.size[2])).any():
        return False
    others = [other for other in room if other is not host and not other.is_structure]
    bounds = np.reshape([other.bounds for other in others], (-1, 2, 3))
    claimed = np.reshape([other.claimed for other in others], (-1, 2, 3))
    if host is not item.support:  # a neighbour may enter the host's free space, but not the host
        claimed = np.concatenate([claimed, [host.bounds]])
    return not (_intersects(item.claimed, bounds) or _intersects(item.bounds, claimed))


def _intersects(box: np.ndarray, boxes: np.ndarray) -> bool:
    return bool((separation(box, boxes) < -TOLERANCE).all(axis=1).any())

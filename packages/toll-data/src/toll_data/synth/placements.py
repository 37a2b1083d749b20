"""Ways to place an item by a host. Each makes one random proposal, which may not fit the room."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from toll_data.synth.item import Item

Placement = Callable[[Item, Item, Generator], Item]

GAP = 0.02  # metres between neighbours


def against(item: Item, wall: Item, rng: Generator) -> Item:
    along = rng.uniform(-0.5, 0.5) * (wall.size[0] - item.size[0])
    return replace(_moved(item, wall, (along, item.size[1] / 2 + GAP, 0), wall.support), wall=wall)


def hung(item: Item, wall: Item, rng: Generator) -> Item:
    lift = np.array([0, 0, item.kind.elevation * rng.uniform(0.88, 1.12)])
    standing = against(item, wall, rng)
    return replace(standing, base=standing.base + lift, support=wall)


def central(item: Item, floor: Item, rng: Generator) -> Item:
    x, y = rng.uniform(-0.2, 0.2, 2) * floor.size[:2]
    return _moved(item, floor, (x, y, 0), floor, turn=rng.integers(2) * np.pi / 2)


def beside(item: Item, host: Item, rng: Generator) -> Item:
    """To the left or right, their backs in line."""
    across = rng.choice([-1, 1]) * ((host.size[0] + item.size[0]) / 2 + GAP * rng.uniform(1, 4))
    height = item.kind.elevation - host.base[2]
    return _moved(item, host, (across, (item.size[1] - host.size[1]) / 2, height), host.support)


def above(item: Item, host: Item, rng: Generator) -> Item:
    """On the wall behind the host."""
    across = rng.uniform(-0.5, 0.5) * abs(host.size[0] - item.size[0])
    height = item.kind.elevation - host.base[2]
    return _moved(item, host, (across, (item.size[1] - host.size[1]) / 2, height), host.wall)


def facing(item: Item, host: Item, rng: Generator) -> Item:
    ahead = (host.size[1] + item.size[1]) / 2 + rng.uniform(0.1, 0.4)
    return _moved(item, host, (rng.normal(0, 0.1), ahead, 0), host.support, np.pi + rng.normal(0, 0.08))


def around(item: Item, host: Item, rng: Generator) -> Item:
    """On any of the four sides, turned towards the host."""
    side = rng.integers(4)
    length, depth = host.size[:2] if side % 2 == 0 else host.size[1::-1]
    along = rng.choice([-0.22, 0.22]) * length if length > 1.25 else 0
    away = (depth + item.size[1]) / 2 + rng.uniform(0.06, 0.16)
    turned = replace(host, yaw=host.yaw + side * np.pi / 2)
    return _moved(item, turned, (along, -away, 0), host.support, turn=rng.normal(0, 0.1))


def on(item: Item, host: Item, rng: Generator) -> Item:
    return _resting(item, host, rng.random(2))


def on_back(item: Item, host: Item, rng: Generator) -> Item:
    return _resting(item, host, rng.random(2) * (1, 0.05))


def _resting(item: Item, host: Item, where: np.ndarray) -> Item:
    """`where` [2] runs from 0 to 1 over the places at which the item is wholly on the host's surface."""
    surface = host.kind.surface
    low, high = (np.array([surface.x, surface.y]).T - 0.5) * host.size[:2]
    item = replace(item, size=np.minimum(item.size, [*(high - low), np.inf]))
    x, y = low + item.size[:2] / 2 + where * (high - low - item.size[:2])
    return _moved(item, host, (x, y, surface.z[1] * host.size[2]), host)


def _moved(item: Item, host: Item, offset: tuple[float, ...], support: Item | None, turn: float = 0) -> Item:
    return replace(item, base=host.offset(offset), yaw=host.yaw + turn, support=support)

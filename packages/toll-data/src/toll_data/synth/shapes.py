"""Furniture as parts in the unit cube: x runs across, y from back to front and z upwards."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from numpy.random import Generator

Span = tuple[float, float]


@dataclass(frozen=True)
class Part:
    """A block, which may be rounded in plan and tapered along its height."""

    x: Span = (0, 1)
    y: Span = (0, 1)
    z: Span = (0, 1)
    roundness: float = 0  # 0 is a rectangle, 1 an ellipse
    profile: tuple[float, ...] = (1,)  # relative widths from bottom to top
    hollow: bool = False  # has a bottom in place of a top


Shape = Callable[[Generator], list[Part]]

SOFT = (0.85, 1, 1, 0.85)
BALL = (0.3, 0.85, 1, 0.85, 0.3)


def _around(centre: float, width: float) -> Span:
    return centre - width / 2, centre + width / 2


def _ends(width: float) -> list[Span]:
    return [(0, width), (1 - width, 1)]


def _strips(count: int | np.integer, gap: float, span: Span = (0, 1)) -> list[Span]:
    return [(low + gap, high - gap) for low, high in pairwise(np.linspace(*span, count + 1))]


def _legs(width: float, top: float) -> list[Part]:
    return [Part(x, y, (0, top)) for x, y in product(_ends(width), repeat=2)]


def _column(width: float, z: Span, profile: tuple[float, ...] = (1,)) -> Part:
    return Part(_around(0.5, width), _around(0.5, width), z, roundness=1, profile=profile)


def block(rng: Generator) -> list[Part]:
    return [Part()]


def soft(rng: Generator) -> list[Part]:
    return [Part(roundness=rng.uniform(0.2, 0.5), profile=SOFT)]


def vessel(rng: Generator) -> list[Part]:
    return [Part(roundness=rng.uniform(0.6, 1), profile=(rng.uniform(0.6, 0.9), 1), hollow=True)]


def flask(rng: Generator) -> list[Part]:
    neck = rng.uniform(0.3, 0.5)
    return [_column(1, (0, 1), (rng.uniform(0.6, 1), 1, 1, neck, neck))]


def stack(rng: Generator) -> list[Part]:
    return [
        Part(_around(0.5, rng.uniform(0.7, 1)), _around(0.5, rng.uniform(0.7, 1)), z) for z in _strips(4, 0)
    ]


def table(rng: Generator) -> list[Part]:
    return [Part(z=(0.94, 1)), *_legs(rng.uniform(0.04, 0.08), 0.94)]


def round_table(rng: Generator) -> list[Part]:
    return [_column(1, (0.94, 1)), _column(rng.uniform(0.1, 0.2), (0.04, 0.94)), _column(0.6, (0, 0.04))]


def desk(rng: Generator) -> list[Part]:
    drawers = Part(x=(rng.uniform(0.68, 0.8), 1), y=(0, 0.95), z=(0, 0.95))
    return [Part(z=(0.95, 1)), Part(x=(0, 0.03), z=(0, 0.95)), drawers]


def chair(rng: Generator) -> list[Part]:
    posts = [Part(x, (0, 0.09), (0.52, 1)) for x in _ends(0.09)]
    back = Part((0.09, 0.91), (0, 0.07), (rng.uniform(0.55, 0.8), 1))
    return [Part(z=(0.46, 0.52)), back, *posts, *_legs(0.09, 0.46)]


def sofa(rng: Generator) -> list[Part]:
    arm_height = rng.uniform(0.65, 0.8)
    arms = [Part(x, (0.25, 1), (0, arm_height), roundness=0.15) for x in _ends(0.12)]
    seats = [Part(x, (0.25, 1), (0.3, 0.5), 0.15) for x in _strips(rng.integers(1, 4), 0, (0.12, 0.88))]
    return [Part(y=(0, 0.25)), Part((0.12, 0.88), (0.25, 0.97), (0, 0.3)), *arms, *seats]


def bed(rng: Generator) -> list[Part]:
    frame = Part(y=(0.04, 1), z=(rng.uniform(0, 0.1), 0.3))
    return [Part(y=(0, 0.04)), frame, Part((0.02, 0.98), (0.04, 0.98), (0.3, 0.55), 0.1), *_legs(0.05, 0.1)]


def drawers(rng: Generator) -> list[Part]:
    return [Part(y=(0, 0.94)), *(Part((0.04, 0.96), (0.94, 1), z) for z in _strips(rng.integers(2, 5), 0.03))]


def cupboard(rng: Generator) -> list[Part]:
    doors = [Part(x, (0.95, 1), (0.06, 0.97)) for x in _strips(rng.integers(2, 4), 0.015)]
    return [Part(y=(0, 0.95)), *doors]


def shelves(rng: Generator) -> list[Part]:
    levels = np.linspace(0.02, 1, rng.integers(4, 7))
    boards = [Part(z=(level - 0.02, level)) for level in levels]
    books = [Part((0.04, rng.uniform(0.3, 0.9)), (0.1, 0.8), (level, level + 0.13)) for level in levels[:-1]]
    return [Part(y=(0, 0)), *(Part(x) for x in _ends(0.03)), *boards, *books]


def lamp(rng: Generator) -> list[Part]:
    shade = rng.uniform(0.6, 0.8)
    return [_column(0.6, (0, 0.04)), _column(0.1, (0.04, shade)), _column(1, (shade, 1), (1, 0.6))]


def plant(rng: Generator) -> list[Part]:
    leaves = [
        Part(_around(x, 0.4), _around(y, 0.4), _around(z, 0.24), 1, BALL)
        for x, y, z in rng.uniform((0.2, 0.2, 0.45), (0.8, 0.8, 0.88), (7, 3))
    ]
    return [_column(0.55, (0, 0.28), (0.7, 1)), _column(0.06, (0.28, 0.8)), *leaves]


def screen(rng: Generator) -> list[Part]:
    panel = Part(y=(0.45, 0.65), z=(rng.uniform(0.12, 0.3), 1))
    return [Part(x=(0.3, 0.7), z=(0, 0.03)), Part((0.45, 0.55), (0.25, 0.45), (0.03, 0.6)), panel]


def laptop(rng: Generator) -> list[Part]:
    return [Part(z=(0, rng.uniform(0.05, 0.1))), Part(y=(0, 0.05))]


def framed(rng: Generator) -> list[Part]:
    ends = _ends(rng.uniform(0.04, 0.08))
    return [Part(y=(0.3, 0.3)), *(Part(x=end) for end in ends), *(Part(z=end) for end in ends)]


def window(rng: Generator) -> list[Part]:
    return [*framed(rng), Part(x=_around(0.5, 0.05))]


def door(rng: Generator) -> list[Part]:
    return [Part(y=(0, 0.4)), Part(_around(rng.choice([0.14, 0.86]), 0.14), (0.4, 1), (0.49, 0.51))]


def ribbed(rng: Generator) -> list[Part]:
    return [Part(x, roundness=1) for x in _strips(rng.integers(6, 10), 0)]


def toilet(rng: Generator) -> list[Part]:
    bowl = Part(y=(0.25, 1), z=(0, 0.52), roundness=0.9, profile=(0.6, rng.uniform(0.55, 0.8), 1, 1))
    return [Part(y=(0, 0.28), z=(0.45, 1), roundness=0.2), bowl]


def basin(rng: Generator) -> list[Part]:
    bowl = Part(z=(0, 0.8), roundness=rng.uniform(0.1, 0.4), profile=(0.75, 0.95, 1), hollow=True)
    return [bowl, Part(_around(0.5, 0.05), (0, 0.2), (0.8, 1))]

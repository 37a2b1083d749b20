"""An object placed in a room."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from toll_data.synth.catalogue import CATALOGUE, Kind
from toll_data.synth.shapes import Part

CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))  # [8, 3], of the unit cube


@dataclass(frozen=True, eq=False)
class Item:
    label: str
    parts: list[Part]
    size: np.ndarray  # [3]: width, depth and height
    base: np.ndarray = field(default_factory=lambda: np.zeros(3))  # [3]: the middle of its underside
    yaw: float = 0  # at 0 it faces +y
    support: Item | None = None
    wall: Item | None = None  # the one that it was set against

    @property
    def kind(self) -> Kind:
        return CATALOGUE[self.label]

    @property
    def is_structure(self) -> bool:
        return self.label in ("floor", "wall")

    def offset(self, metres: ArrayLike) -> np.ndarray:
        """The room positions [..., 3] of offsets [..., 3] from `base` along the item's own axes."""
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        return self.base + np.asarray(metres) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])

    def locate(self, unit: np.ndarray) -> np.ndarray:
        """The room positions [N, 3] of points [N, 3] of the item's unit cube."""
        return self.offset((unit - (0.5, 0.5, 0)) * self.size)

    @cached_property
    def bounds(self) -> np.ndarray:
        """[2, 3]: the lowest and highest corner of the axis-aligned box around it."""
        return _bounds(self.locate(CORNERS))

    @cached_property
    def claimed(self) -> np.ndarray:
        """[2, 3]: `bounds`, with the free space that it needs in front."""
        stretch = 1 + self.kind.clearance / self.size[1] if self.kind.clearance else 1
        return _bounds(self.locate(CORNERS * (1, stretch, 1)))


Room = list[Item]  # the floor comes first, and every item after its support


def separation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[..., 3]: how far apart boxes [..., 2, 3] are on each axis; negative where they overlap."""
    return np.maximum(first[..., 0, :] - second[..., 1, :], second[..., 0, :] - first[..., 1, :])


def _bounds(points: np.ndarray) -> np.ndarray:
    return np.array([points.min(axis=0), points.max(axis=0)])

"""Triangle meshes of an item's parts."""

from functools import lru_cache

import numpy as np
from trimesh.util import append_faces

from toll_data.synth.item import Item
from toll_data.synth.shapes import Part

Mesh = tuple[np.ndarray, np.ndarray]  # vertices [V, 3] and faces [F, 3]


def item_mesh(item: Item, coarseness: np.ndarray) -> Mesh:
    """The item's surface in the room. `coarseness` [parts] scales each part's vertex spacing."""
    spans = np.array([(part.x, part.y, part.z) for part in item.parts], dtype=float)  # [parts, 3, 2]
    lows, extents = spans[..., 0], spans[..., 1] - spans[..., 0]
    sizes = extents * item.size
    area = (sizes * np.roll(sizes, 1, axis=1)).sum()
    spacing = 0.047 * area ** (1 / 3)  # as in a decimated scan, large surfaces have longer edges
    cells = np.ceil(sizes / (spacing * coarseness[:, None])).astype(int)
    meshes = [_part_mesh(part, counts) for part, counts in zip(item.parts, cells, strict=True)]
    vertices = [low + unit * extent for (unit, _), low, extent in zip(meshes, lows, extents, strict=True)]
    unit, faces = append_faces(vertices, [faces for _, faces in meshes])
    return item.locate(unit), faces


def _part_mesh(part: Part, cells: np.ndarray) -> Mesh:
    fewest = (3, 3, len(part.profile) - 1) if part.roundness else 0  # or the curves would not show
    vertices, faces = _cube(tuple(np.maximum(cells, fewest).tolist()), part.hollow)
    if not part.roundness and len(part.profile) == 1:
        return vertices, faces
    plan, height = vertices[:, :2] - 0.5, vertices[:, 2]
    to_disc = np.abs(plan).max(axis=1) / np.hypot(*plan.T).clip(1e-9)
    width = np.interp(height, np.linspace(0, 1, len(part.profile)), part.profile)
    scale = width * (1 + part.roundness * (to_disc - 1))
    return np.column_stack([0.5 + plan * scale[:, None], height]), faces


@lru_cache(maxsize=4096)
def _cube(cells: tuple[int, ...], hollow: bool) -> Mesh:
    """The unit cube without its underside, which no scanner sees, or without its top if it is hollow."""
    sides = []
    for axis in range(3):
        rows, columns = cells[(axis + 1) % 3], cells[(axis + 2) % 3]
        if rows and columns:
            levels = [0 if hollow else 1] if axis == 2 or not cells[axis] else [0, 1]
            sides += [_side(rows, columns, axis, level) for level in levels]
    return append_faces(*zip(*sides, strict=True))


@lru_cache(maxsize=4096)
def _side(rows: int, columns: int, axis: int, level: int) -> Mesh:
    row, column = np.divmod(np.arange((rows + 1) * (columns + 1)), columns + 1)
    vertices = np.column_stack([np.full(len(row), level), row / rows, column / columns])
    corners = np.flatnonzero((row < rows) & (column < columns))
    faces = (corners[:, None] + [0, columns + 1, columns + 2, 0, columns + 2, 1]).reshape(-1, 3)
    return np.roll(vertices, axis, axis=1), faces if level else faces[:, ::-1]  # normals point outwards

"""A scan from any points and any ids."""

from pathlib import Path

import numpy as np

from toll_data.scan_options import ScanOptions
from toll_data.sources.own.frame import METRES
from toll_data.sources.own.instances import instances_in_file, instances_in_mesh
from toll_data.sources.ply import Mesh
from toll_data.sources.scan import Scan, StoredScan
from toll_data.sources.surface import double_areas

COARSE_SPACING = 0.1  # metres between vertices, as in a drawn or decimated model
KILOMETRE = 1000.0


def assemble(stored: StoredScan, options: ScanOptions, ids: Path | None) -> Scan:
    mesh, metres = stored.mesh(), METRES[options.unit]
    if ids := ids or stored.instance_file():
        instance, names, notes = instances_in_file(ids, len(mesh.vertices), options)
    else:
        instance, names, notes = instances_in_mesh(stored.files[0], mesh.properties, options)
    vertices, to_aligned = mesh.vertices, stored.alignment()
    shift = np.eye(4)
    shift[:3, 3] = -np.round(vertices[0].astype(float) * metres / KILOMETRE) * KILOMETRE / metres
    if shift[:3, 3].any():  # map coordinates, which float32 would round by centimetres
        vertices = np.stack([mesh.properties[axis] for axis in "xyz"], axis=1, dtype=float)
        notes["moved towards the origin by whole kilometres"] = 1
    faces = mesh.faces if _is_coarse(mesh, metres) else None
    return Scan(vertices, instance, names, to_aligned @ shift, faces, notes)


def _is_coarse(mesh: Mesh, metres: float) -> bool:
    """Whether the vertices are too far apart to serve as the objects' points."""
    if mesh.faces is None:
        return False
    area = double_areas(*(mesh.vertices.take(corner, axis=0) for corner in mesh.faces.T)).sum() / 2
    return bool(area * metres**2 > len(mesh.vertices) * COARSE_SPACING**2)

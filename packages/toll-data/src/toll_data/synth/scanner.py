"""What a scanner would make of a room: one noisy, labelled mesh with holes."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from trimesh.transformations import euler_matrix
from trimesh.util import append_faces

from toll_data.synth.item import Room
from toll_data.synth.surfaces import item_mesh

UNANNOTATED = -1
NOISE, DRIFT = 0.003, 0.006  # metres: of each vertex, and of the slow waves that bend flat surfaces
PATCH_RADIUS = 0.25


@dataclass(frozen=True)
class Scan:
    vertices: np.ndarray  # [V, 3]
    faces: np.ndarray  # [F, 3]
    owners: np.ndarray  # [V]: the item's position in the room, or UNANNOTATED
    colours: np.ndarray  # [V, 3] uint8

    def moved(self, matrix: np.ndarray) -> "Scan":
        return replace(self, vertices=_affine(self.vertices, matrix[:3]))


def scan_room(room: Room, rng: Generator, coarseness: tuple[float, float] = (0.95, 1.05)) -> Scan:
    """Each part's vertex spacing is scaled by a draw from the range `coarseness`."""
    meshes = [item_mesh(item, rng.uniform(*coarseness, len(item.parts))) for item in room]
    vertices, faces = append_faces(*zip(*meshes, strict=True))
    owners = np.repeat(np.arange(len(room)), [len(points) for points, _ in meshes])
    colours = rng.integers(60, 230, (len(room), 3), dtype=np.uint8)[owners]
    structure = np.flatnonzero(np.array([item.is_structure for item in room])[owners])
    owners[_patches(vertices, structure, 4, rng)] = UNANNOTATED
    scan = Scan(_with_noise(vertices, rng), faces, owners, colours)
    return _without(scan, _patches(vertices, structure, 8, rng))


def random_frame(rng: Generator) -> np.ndarray:
    """[4, 4]: a turn about z and a shift, as between a room and the frame in which it was captured."""
    matrix = euler_matrix(0, 0, rng.uniform(0.2, 2 * np.pi - 0.2))
    matrix[:3, 3] = rng.uniform((-3, -3, -0.2), (3, 3, 0.2))
    return matrix


def _affine(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Applies `matrix` [3, 4] to `points` [V, 3]. `@` would leave BLAS threads spinning between calls."""
    return np.einsum("ij,vj->vi", matrix[:, :3], points) + matrix[:, 3]


def _with_noise(vertices: np.ndarray, rng: Generator) -> np.ndarray:
    phases = _affine(vertices, rng.normal(0, 2, (3, 4)))
    return vertices + DRIFT * np.sin(phases.astype(np.float32)) + rng.normal(0, NOISE, vertices.shape)


def _patches(vertices: np.ndarray, among: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Those of the indices `among` that lie in `count` random round patches."""
    distances = cdist(vertices[rng.choice(among, count)], vertices[among])
    return among[(distances < PATCH_RADIUS * rng.uniform(0.5, 1.5, (count, 1))).any(axis=0)]


def _without(scan: Scan, indices: np.ndarray) -> Scan:
    kept = np.ones(len(scan.vertices), dtype=bool)
    kept[indices] = False
    faces = (np.cumsum(kept) - 1)[scan.faces[kept[scan.faces].all(axis=1)]]
    return Scan(scan.vertices[kept], faces, scan.owners[kept], scan.colours[kept])

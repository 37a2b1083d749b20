import numpy as np


def sample_surface(
    vertices: np.ndarray, faces: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray | None:
    """[count, 3] points spread evenly over the triangles' area, or None if they have none."""
    a, b, c = (vertices.take(corner, axis=0) for corner in faces.T)  # [F, 3] each
    area = double_areas(a, b, c)
    if not area.any():
        return None
    face = rng.choice(len(faces), count, p=area / area.sum())
    weight = rng.dirichlet(np.ones(3), count)  # [count, 3], uniform over a triangle
    return weight[:, :1] * a[face] + weight[:, 1:2] * b[face] + weight[:, 2:] * c[face]


def double_areas(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """[F] of the triangles with these corners, [F, 3] each."""
    normal = np.cross(b - a, c - a)
    return np.sqrt(np.einsum("fk,fk->f", normal, normal)).astype(np.float64)

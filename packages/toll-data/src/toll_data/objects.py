"""A scan's objects, each resampled to the same number of points."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from toll_data.descriptor import describe
from toll_data.sources import NO_INSTANCE, Scan
from toll_data.sources.surface import sample_surface


@dataclass(frozen=True, eq=False)
class Objects:
    instance: np.ndarray  # [N] int32, ascending
    label: list[str]
    points: np.ndarray  # [N, P, 3] float32, in the aligned frame
    descriptor: np.ndarray  # [N, 11] float32

    def __len__(self) -> int:
        return len(self.instance)


def sample_objects(
    scan: Scan,
    rng: np.random.Generator,
    *,
    points: int,
    min_points: int = 1,
    only: Iterable[int] | None = None,
) -> Objects:
    """The objects with at least `min_points` vertices: all of them, or those among `only`."""
    face_instance = None if scan.faces is None else _face_instances(scan.faces, scan.instance)
    kept, clouds = [], []
    for number in sorted(scan.names if only is None else scan.names.keys() & only):
        members = np.flatnonzero(scan.instance == number)
        if len(members) < min_points:
            continue
        cloud = None
        if scan.faces is not None:
            faces = scan.faces.take(np.flatnonzero(face_instance == number), axis=0)
            cloud = sample_surface(scan.vertices, faces, points, rng)
        if cloud is None:
            cloud = scan.vertices.take(resample(members, points, rng), axis=0)
        kept.append(number)
        clouds.append(cloud)
    raw = np.array(clouds, np.float64).reshape(-1, points, 3)
    aligned = (raw @ scan.to_aligned[:3, :3].T + scan.to_aligned[:3, 3]).astype(np.float32)
    return Objects(np.array(kept, np.int32), [scan.names[n] for n in kept], aligned, describe(aligned))


def resample(members: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` of `members` in random order, none repeated before all are used. So is any prefix."""
    drawn = rng.choice(len(members), min(count, len(members)), replace=False)
    return members[drawn if len(drawn) == count else np.resize(drawn, count)]


def _face_instances(faces: np.ndarray, instance: np.ndarray) -> np.ndarray:
    """[F]: a face belongs to an object if all its corners do."""
    a, b, c = (instance.take(corner) for corner in faces.T)
    return np.where((a == b) & (a == c), a, NO_INSTANCE)

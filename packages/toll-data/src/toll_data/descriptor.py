"""The 11 numbers that say where an object is and how large."""

import numpy as np

CENTROID = slice(0, 3)
SPREAD = slice(3, 6)
EXTENT = slice(6, 9)
VOLUME = 9
LENGTH = 10
WIDTH = 11

MIN_EXTENT = 1e-4  # metres; keeps the logarithms of flat objects finite


def describe(points: np.ndarray) -> np.ndarray:
    """[..., P, 3] -> [..., 11]: mean, standard deviation (n - 1), extents, volume, longest extent."""
    axes = np.array(points.swapaxes(-1, -2), order="C")  # [..., 3, P]: reducing along rows is far faster
    extent = np.maximum(np.ptp(axes, axis=-1), MIN_EXTENT)
    centroid = axes.mean(-1)
    axes -= centroid[..., None]
    spread = np.sqrt(np.vecdot(axes, axes) / max(axes.shape[-1] - 1, 1))
    volume, length = extent.prod(-1, keepdims=True), extent.max(-1, keepdims=True)
    return np.concatenate([centroid, spread, extent, volume, length], axis=-1)

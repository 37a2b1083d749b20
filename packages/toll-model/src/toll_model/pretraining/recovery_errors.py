"""How far recovered layouts are from the true ones."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from toll_data.descriptor import CENTROID, EXTENT, MIN_EXTENT, describe
from toll_model.pretraining.recovery import Recovery


def summarise(recoveries: Iterable[Recovery]) -> dict[str, Any]:
    """Means over the objects that are not anchors."""
    parts = [errors_of(recovery) | {"hops": recovery.hops} for recovery in recoveries]
    errors = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    hops, centroid = errors.pop("hops"), errors["centroid_error_m"]
    placed = hops > 0
    distances = np.unique(hops[placed])
    return {name: float(values[placed].mean()) for name, values in errors.items()} | {
        "centroid_error_m_by_hop": {str(hop): float(centroid[hops == hop].mean()) for hop in distances},
        "objects_by_hop": {str(hop): int((hops == hop).sum()) for hop in distances},
        "objects": int(placed.sum()),
        "subgraphs": int((hops == 0).sum()),
    }


def errors_of(recovery: Recovery) -> dict[str, np.ndarray]:
    """One value an object."""
    truth, found = recovery.truth, describe(recovery.points)
    return {
        "centroid_error_m": np.linalg.norm(found[:, CENTROID] - truth.descriptor[:, CENTROID], axis=1),
        "size_error_m": np.abs(found[:, EXTENT] - truth.descriptor[:, EXTENT]).mean(1),
        "box_iou": box_iou(recovery.points, truth.points),
        "chamfer_m": np.array([chamfer(*pair) for pair in zip(recovery.points, truth.points, strict=True)]),
        "anchor_distance_m": np.linalg.norm(truth.descriptor[:, CENTROID], axis=1),
    }


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of the axis-aligned boxes around clouds [N, P, 3]."""
    low = np.stack([first.min(1), second.min(1)])
    high = np.maximum(np.stack([first.max(1), second.max(1)]), low + MIN_EXTENT)
    shared = (high.min(0) - low.max(0)).clip(0).prod(1)
    return shared / ((high - low).prod(2).sum(0) - shared)


def chamfer(first: np.ndarray, second: np.ndarray) -> float:
    """The mean distance to the other cloud's nearest point, averaged over both directions."""
    return (KDTree(first).query(second)[0].mean() + KDTree(second).query(first)[0].mean()) / 2

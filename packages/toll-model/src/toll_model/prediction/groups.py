"""A model is trained on a floor and eight other objects, so a room is shown to it in groups like that."""

import numpy as np

GROUP_SIZE = 9
TOUCHING = 0.1  # metres between boxes
FLOOR_AREA = 1.0  # square metres, at least
FLOOR_BAND = 0.3  # metres that a floor's centroid may lie above the lowest object's


def gaps_between(points: np.ndarray) -> np.ndarray:
    """[N, N] metres between the boxes around clouds [N, P, 3]; 0 where they meet."""
    low, high = points.min(1), points.max(1)
    return np.linalg.norm(np.maximum(low[:, None] - high, low - high[:, None]).clip(0), axis=2)


def nearby_pairs(points: np.ndarray, reach: float) -> np.ndarray:
    """[N, N] bool, symmetric. An object with nothing within reach is paired with the nearest."""
    gaps = gaps_between(points)
    np.fill_diagonal(gaps, np.inf)
    near = gaps <= np.maximum(reach, gaps.min(1, keepdims=True))
    return near | near.T


def find_floor(points: np.ndarray) -> int | None:
    """The widest of the low, flat objects."""
    height, spread = points[..., 2].mean(1), points.std(1)
    area = 12 * spread[:, 0] * spread[:, 1]  # of an evenly covered rectangle; stray points barely move it
    flat = 5 * spread[:, 2] < np.sqrt(spread[:, 0] * spread[:, 1])
    fits = flat & (area >= FLOOR_AREA) & (height <= height.min() + FLOOR_BAND)
    return int(np.where(fits, area, 0).argmax()) if fits.any() else None


def cover(points: np.ndarray, near: np.ndarray, floor: int | None) -> list[np.ndarray]:
    """Groups, each with the floor, such that every near pair is in one. Chosen greedily."""
    touching = gaps_between(points) <= TOUCHING
    always = [] if floor is None else [floor]
    left, groups = near.copy(), []
    while left.any():
        waiting = left.sum(1)
        waiting[always] = 0
        members = [*always, int(waiting.argmax())]
        while len(members) < min(GROUP_SIZE, len(near)):
            # The most new pairs, and then the most contacts: a cup is best judged beside its table.
            merit = GROUP_SIZE * left[members].sum(0) + touching[members].sum(0)
            merit[members] = -1
            members.append(int(merit.argmax()))
        left[np.ix_(members, members)] = False
        groups.append(np.sort(members))
    return groups

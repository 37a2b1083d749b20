"""Checks that turn a user's arrays into well-formed ones, or say what is wrong with them."""

import numpy as np
from numpy.typing import ArrayLike

from toll_data.errors import TollError

Shape = tuple[int | None, ...]  # None stands for any length


def finite(name: str, values: ArrayLike, rows: int | None = None) -> np.ndarray:
    """A float32 matrix with at least one column."""
    with np.errstate(over="ignore"):  # reported below
        matrix = _numbers(name, values, (rows, None)).astype(np.float32, copy=False)
    if not matrix.shape[1]:
        raise TollError(f"{name} has no columns.")
    if count := np.count_nonzero(~np.isfinite(matrix)):
        raise TollError(f"{name} is not finite in float32 at {count} of {matrix.size} entries.")
    return matrix


def probabilities(name: str, values: ArrayLike) -> np.ndarray:
    matrix = finite(name, values)
    if ((matrix < 0) | (matrix > 1)).any():
        span = f"{matrix.min():.3g} to {matrix.max():.3g}"
        raise TollError(f"{name} must be probabilities but runs from {span}. Apply a sigmoid to logits.")
    return matrix


def flags(name: str, values: ArrayLike, shape: Shape) -> np.ndarray:
    array = _numbers(name, values, shape)
    if ((array != 0) & (array != 1)).any():
        raise TollError(f"{name} must hold only 0 and 1.")
    return array.astype(bool, copy=False)


def ids(name: str, values: ArrayLike, shape: Shape, limit: ArrayLike) -> np.ndarray:
    """An int64 array of ids from 0 up to, not including, `limit`, which is broadcast against it."""
    array = _numbers(name, values, shape)
    if array.size and array.dtype.kind not in "iu":
        raise TollError(f"{name} must hold integers, not {array.dtype}.")
    limits = np.broadcast_to(limit, array.shape)
    if (wrong := (array < 0) | (array >= limits)).any():
        first = tuple(np.argwhere(wrong)[0].tolist())
        raise TollError(f"{name}{list(first)} is {array[first]}, outside the range 0 to {limits[first] - 1}.")
    return array.astype(np.int64, copy=False)


def offsets(name: str, values: ArrayLike, length: int | None, total: int) -> np.ndarray:
    array = ids(name, values, (length,), total + 1)
    if len(array) < 2 or array[0] != 0 or array[-1] != total or (np.diff(array) < 0).any():
        raise TollError(f"{name} must rise from 0 to {total}, over at least one sample.")
    return array


def _numbers(name: str, values: ArrayLike, shape: Shape) -> np.ndarray:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TollError(f"{name} must hold real numbers, not {array.dtype}.")
    if array.shape == (0,) and None not in shape[1:]:  # an empty list does not know its width
        array = array.reshape(0, *(length or 0 for length in shape[1:]))
    if array.ndim != len(shape) or any(
        want not in (None, have) for want, have in zip(shape, array.shape, strict=True)
    ):
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        raise TollError(f"{name} has shape {list(array.shape)}, not [{wanted}].")
    return array


def labelled_outputs(
    object_logits: ArrayLike,
    object_labels: ArrayLike,
    predicate_scores: ArrayLike,
    predicate_labels: ArrayLike,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A model's outputs [N, C] and [E, P], each followed by its labels [N] or [E, P]."""
    logits = finite("object_logits", object_logits)
    scores = probabilities("predicate_scores", predicate_scores)
    classes = ids("object_labels", object_labels, logits.shape[:1], logits.shape[1])
    return logits, classes, scores, flags("predicate_labels", predicate_labels, scores.shape)

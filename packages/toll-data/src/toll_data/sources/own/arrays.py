from pathlib import Path
from tokenize import TokenError

import numpy as np

from toll_data.errors import TollError
from toll_data.files import read_text, reading
from toll_data.limits import MAX_MESH_BYTES, MAX_VERTICES

UNREADABLE = (ValueError, TypeError, SyntaxError, OverflowError, TokenError)


def read_array(path: Path) -> np.ndarray:
    """A .npy file of numbers, with a row for each point. Mapped, so a false header allocates nothing."""
    with reading(path, MAX_MESH_BYTES):
        try:
            array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
        except UNREADABLE as error:
            raise TollError(f"{path}: truncated, or not a .npy file of plain numbers") from error
    if array.dtype.kind not in "fiub" or array.ndim not in (1, 2) or not array.size:
        raise TollError(f"{path}: holds {array.dtype} of shape {array.shape}, not numbers for each point")
    if len(array) > MAX_VERTICES:
        raise TollError(f"{path}: {len(array):,} points; the limit is {MAX_VERTICES:,}")
    return array


def read_column(path: Path, points: int) -> np.ndarray:
    """[points] from a .npy file, or from text with a number on each line."""
    if path.suffix.lower() == ".npy":
        array = read_array(path)
        column = array.reshape(len(array), -1)[:, 0]  # Pointcept's first column names the smallest object
    else:
        try:
            column = np.array(read_text(path).split(), float)
        except ValueError as error:
            raise TollError(f"{path}: not one number for each point ({str(error)[:80]})") from error
    if len(column) != points:
        raise TollError(f"{path}: lists {len(column):,} points; the scan has {points:,}")
    return column

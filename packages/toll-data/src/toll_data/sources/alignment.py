from collections.abc import Sequence

import numpy as np

from toll_data.errors import TollError
from toll_data.limits import MAX_COORDINATE


def rigid_motion(numbers: Sequence[float | str], what: str, *, column_major: bool = False) -> np.ndarray:
    """16 numbers -> a [4, 4] matrix that acts on column vectors. Anything else would distort the scan."""
    try:
        matrix = np.array(numbers, float).reshape((4, 4), order="F" if column_major else "C")
    except ValueError:
        raise TollError(f"{what} is not 16 numbers") from None
    turn = matrix[:3, :3]
    if not (
        (np.abs(matrix) <= MAX_COORDINATE).all()
        and np.abs(turn @ turn.T - np.eye(3)).max() < 0.01
        and np.abs(matrix[3] - [0, 0, 0, 1]).max() < 0.01
    ):
        raise TollError(f"{what} is not a rotation and a shift")
    return matrix

import numpy as np
from scipy.spatial.transform import Rotation


def turns_about_z(angles: np.ndarray) -> np.ndarray:
    """[N] radians to [N, 3, 3] float32."""
    return Rotation.from_rotvec(angles[:, None] * [0, 0, 1]).as_matrix().astype(np.float32)

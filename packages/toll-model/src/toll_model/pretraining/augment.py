"""The node-guided student's copy of a batch: stretched, warped and jittered, each subgraph as a whole."""

import numpy as np
import torch

STRETCH = (0.5, 2.0)
CONTROL_POINTS = (5, 50)
VOLUME_A_CONTROL_POINT = 0.008  # cubic metres
WARP = 0.05  # metres
WARP_WIDTH = 0.2  # of the longest side
JITTER = 0.005  # metres


def augment(points: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """points: [N, P, 3], of subgraphs with `sizes` objects each. The result is centred on each subgraph."""
    clouds = torch.from_numpy(points).split(sizes.tolist())
    warped = torch.cat([distort(cloud.flatten(0, 1).T.contiguous(), rng) for cloud in clouds], 1)
    return warped.T.reshape(points.shape).numpy() + JITTER * rng.standard_normal(points.shape, np.float32)


def distort(cloud: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """[3, M]. Each point moves by a Gaussian-weighted mean of the moves of a few control points."""
    cloud = (cloud - cloud.mean(1, keepdim=True)) * cloud.new_tensor(rng.uniform(*STRETCH, (3, 1)))
    sides = np.ptp(cloud.numpy(), axis=1)
    count = int(np.clip(sides.prod() / VOLUME_A_CONTROL_POINT, *CONTROL_POINTS))
    controls = cloud[:, rng.integers(cloud.shape[1], size=count)]  # [3, count]
    precision = max(WARP_WIDTH * float(sides.max()), 1e-3) ** -2
    # A point's own squared length is the same for every control point, and cancels in the softmax.
    closeness = torch.addmm(
        controls.square().sum(0)[:, None], controls.T, cloud, beta=-precision / 2, alpha=precision
    )
    return cloud + cloud.new_tensor(rng.normal(0, WARP, (3, count))) @ closeness.softmax(0)

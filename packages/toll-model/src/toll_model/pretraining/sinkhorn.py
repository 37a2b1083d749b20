import torch
from torch import Tensor


def sinkhorn(scores: Tensor, temperature: float, rounds: int) -> Tensor:
    """Soft assignments of n rows to K prototypes, from their cosines [n, K].

    Each row sums to 1, and each prototype's total approaches n / K. Only two scaling vectors
    change from round to round, never the matrix.
    """
    kernel = (scores / temperature).exp_()
    of_row = torch.ones_like(kernel[:, 0])
    for _ in range(rounds):
        of_prototype = (len(kernel) / kernel.shape[1]) / (of_row @ kernel)
        of_row = 1 / (kernel @ of_prototype)
    return kernel.mul_(of_row[:, None]).mul_(of_prototype)

from torch import Tensor

BLOCK_ELEMENTS = 2**20


def block_size(rows: Tensor, elements_a_row: int) -> int:
    """How many rows to work on at a time: what fits a CPU's cache, or all of them on a GPU."""
    return max(1, BLOCK_ELEMENTS // elements_a_row if rows.is_cpu else len(rows))

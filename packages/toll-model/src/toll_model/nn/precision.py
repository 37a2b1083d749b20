from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def full_precision() -> Iterator[None]:
    """Suspends mixed precision, around a block or a function. bfloat16 rounds 8 m by a centimetre."""
    with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
        yield

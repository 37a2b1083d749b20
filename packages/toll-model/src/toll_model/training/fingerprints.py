"""Short digests by which a run recognises what it was made from."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import toll_data

if TYPE_CHECKING:
    from torch import Tensor


def of_bytes(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:16]


def of_tensors(tensors: "Iterable[Tensor]") -> str:
    return of_bytes(tensor.detach().cpu().numpy().tobytes() for tensor in tensors)


def of_code() -> str:
    folders = (Path(toll_data.__file__).parent, Path(__file__).parents[1])
    files = (
        path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in (".py", ".toml")
    )
    return of_bytes(path.read_bytes() for path in files)

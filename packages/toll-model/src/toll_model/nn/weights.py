"""Reads and loads stored tensors, strictly and without running anything from the file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from toll_data.errors import TollError

# Published checkpoints often keep their best accuracy as a numpy number.
SCALAR = np.float64(0).__reduce__()[0]
NUMPY_NUMBERS: list[Any] = [SCALAR, (SCALAR, "numpy.core.multiarray.scalar"), np.dtype]
NUMPY_NUMBERS += [type(np.dtype(name)) for name in ("float32", "float64", "int64")]


def read_tensors(path: Path) -> dict[str, Any]:
    with path.open("rb") as file, torch.serialization.safe_globals(NUMPY_NUMBERS):
        try:
            content = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:  # damage surfaces as any of a dozen types
            code = re.search(r"GLOBAL (\S+)", str(error))
            cause = f"loading it would run {code[1]}" if code else "it is damaged or not a torch file"
            raise TollError(f"Cannot read {path}: {cause}") from error
    if not isinstance(content, dict):
        raise TollError(f"{path} is not a checkpoint")
    return content


def under(prefix: str, tensors: Mapping[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in tensors.items() if key.startswith(prefix)}


def check_fit(found: Mapping[str, Any], shapes: Mapping[str, tuple[int, ...]], origin: Path) -> None:
    faults = [f"{key} is missing" for key in shapes if key not in found]
    for key, value in found.items():
        if key not in shapes:
            faults.append(f"{key} is unknown")
        elif not isinstance(value, Tensor) or not value.isfinite().all():
            faults.append(f"{key} is not a finite tensor")
        elif tuple(value.shape) != shapes[key]:
            faults.append(f"{key} has shape {tuple(value.shape)}, not {shapes[key]}")
    if faults:
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        raise TollError(f"{origin} does not fit the model: {faults[0]}{more}")


def load_strictly(module: nn.Module, tensors: Mapping[str, Tensor], origin: Path) -> int:
    """Returns how many tensors were loaded."""
    check_fit(tensors, {key: tuple(value.shape) for key, value in module.state_dict().items()}, origin)
    module.load_state_dict(tensors)
    return len(tensors)

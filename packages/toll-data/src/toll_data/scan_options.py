"""What a scan's files do not say about themselves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, ValidationError, convert

from toll_data.errors import TollError

Up = Literal["z", "y", "x", "-z", "-y", "-x"]
Unit = Literal["m", "cm", "mm", "in", "ft"]


class ScanOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    up: Up = "z"
    unit: Unit = "m"
    heading: Annotated[float, Meta(ge=-360, le=360)] = 0.0  # degrees anticlockwise from +y, seen from above

    instances: Path | None = None  # a file of ids or masks, or a folder with one for each scan
    instance_property: str | None = None
    unannotated: int | None = None  # the id of points in no object, besides the negative ones
    min_confidence: float = 0.0  # of masks


def checked_options(given: Mapping[str, Any]) -> ScanOptions:
    """From values that may be of any type. None stands for the default."""
    stated = {name: value for name, value in given.items() if value is not None}
    try:
        return convert(stated, ScanOptions, dec_hook=lambda _, value: Path(value))
    except ValidationError as error:
        raise TollError(f"Bad scan option: {str(error).replace('$.', '')}") from error

"""workspace.toml: where the data sets are, and where shards go."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec

from toll_data.errors import TollError
from toll_data.files import read_text
from toll_data.scan_options import ScanOptions

FILE = "workspace.toml"

Positive = Annotated[int, msgspec.Meta(ge=1)]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error."""


class Source(ScanOptions, frozen=True):
    path: Path
    scenes: Path | None = None  # a split list
    min_points: Positive = 512
    max_subgraphs: Positive | None = None

    @property
    def options(self) -> ScanOptions:
        return ScanOptions(**{name: getattr(self, name) for name in ScanOptions.__struct_fields__})


class Sample(Table, frozen=True):
    rooms: Positive


class Workspace(Table, frozen=True):
    packages: list[Path] = []
    shards: Path = Path("data")
    sample: Sample | None = None  # built only while there are no sources
    sources: dict[str, Source] = {}


def nearest_workspace() -> Workspace:
    """That of the current folder or the closest one above it; the defaults if there is none."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / FILE).exists():
            return read_workspace(folder / FILE)
    return Workspace()


def read_workspace(path: Path) -> Workspace:
    """Paths in the file are taken from its own folder, and may use `~` and `$VARIABLES`."""

    def to_path(kind: type, value: object) -> Path:
        if not isinstance(value, str) or not value or "\0" in value:
            raise ValueError("Expected a path in quotes")
        return path.parent / Path(os.path.expandvars(value)).expanduser()

    try:
        return msgspec.convert(
            {"shards": "data"} | tomllib.loads(read_text(path)), Workspace, dec_hook=to_path
        )
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RuntimeError) as error:
        raise TollError(f"{path}: {error}") from error

"""The interface that each data set's reader fills in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from toll_data.errors import TollError
from toll_data.limits import MAX_OBJECTS
from toll_data.scan_options import ScanOptions
from toll_data.sources.ply import Mesh, read_ply

NO_INSTANCE = -1  # 0 is a real object in ScanNet
UNKNOWN = "unknown"  # the name of an object that its files give none
SYNTHETIC_MARKER = "SYNTHETIC"
TEST_SCAN = "test scan, unannotated"


@dataclass(frozen=True, eq=False)
class Scan:
    """One scan in memory."""

    vertices: np.ndarray  # [V, 3], in the file's own frame and unit
    instance: np.ndarray  # [V] int32, the data set's object id or NO_INSTANCE
    names: dict[int, str]  # by object id; an object may have no vertex
    to_aligned: np.ndarray = field(default_factory=lambda: np.eye(4))  # [4, 4], acts on column vectors
    faces: np.ndarray | None = None  # [F, 3]; given where vertices are too uneven to serve as points
    notes: dict[str, int] = field(default_factory=dict)  # what the reader had to settle, and how often
    scene: str = ""
    synthetic: bool = False
    options: ScanOptions = field(default_factory=ScanOptions)  # that it was read with


@dataclass(frozen=True, slots=True)
class StoredScan(ABC):
    """One scan on disk, found but not yet read."""

    source: ClassVar[str]
    per_shard: ClassVar[int] = 32

    folder: Path
    scene: str
    room: str
    excluded: str | None = None  # why pretraining leaves it out on purpose

    @classmethod
    @abstractmethod
    def find(cls, root: Path) -> list[Self]:
        """This data set's scans in a download, a folder of scans or a single scan's folder."""

    @property
    @abstractmethod
    def files(self) -> list[Path]:
        """All that `read` may open, the mesh first."""

    @abstractmethod
    def read(self) -> Scan:
        """Raises TollError, naming the file and the cause, if the scan is incomplete or damaged."""

    def mesh(self) -> Mesh:
        """The geometry alone, for ids that come from elsewhere."""
        require_files(self.files[0])
        return read_ply(self.files[0], faces=True)

    def alignment(self) -> np.ndarray:
        """[4, 4], from the mesh's frame to the one that the data set aligns it in."""
        return np.eye(4)

    def instance_file(self) -> Path | None:
        """Its own file of one id for each point, if it has one."""
        return None

    @property
    def content(self) -> int:
        """Tells apart different scans with one id, which no data set has."""
        return 0

    @property
    def synthetic(self) -> bool:
        return any((parent / SYNTHETIC_MARKER).is_file() for parent in self.folder.parents[:2])


def require_files(mesh: Path, *annotation: Path) -> None:
    for kind, paths in (("no mesh", [mesh]), ("unannotated", annotation)):
        if missing := [path.name for path in paths if not path.exists()]:
            raise TollError(f"{kind}: {mesh.parent} lacks {' and '.join(missing)}")


def whole_ids(ids: np.ndarray, path: Path, called: str = "instance id") -> np.ndarray:
    if not 0 <= float(ids.min()) <= float(ids.max()) < 2**31 or (ids % 1).any():
        raise TollError(f"{path}: an {called} is not a whole number from 0 to 2^31 - 1")
    return ids.astype(np.int32)


def check_object_count(path: Path, count: int) -> None:
    if count > MAX_OBJECTS:
        raise TollError(f"{path}: {count:,} objects; the limit is {MAX_OBJECTS:,}")

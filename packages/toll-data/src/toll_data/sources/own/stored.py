"""A PLY file, or a folder of .npy arrays as Pointcept writes them."""

import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from toll_data.errors import TollError
from toll_data.scan_options import ScanOptions
from toll_data.sources.folders import candidates, names_in
from toll_data.sources.own.arrays import read_array
from toll_data.sources.own.assemble import assemble
from toll_data.sources.ply import Mesh, coordinates, read_ply
from toll_data.sources.scan import Scan, StoredScan
from toll_data.sources.scannet import room_of

COORDINATES, INSTANCES = "coord.npy", "instance.npy"


@dataclass(frozen=True, slots=True)
class OwnScan(StoredScan):
    source = "own"
    per_shard = 8

    file: str = COORDINATES

    @classmethod
    def find(cls, root: Path) -> list[Self]:
        if not root.is_dir():
            return [cls.at(root)]
        return [cls.at(folder / name) for folder in candidates(root) for name in _scan_files(folder)]

    @classmethod
    def at(cls, path: Path) -> Self:
        scene = path.parent.name if path.name == COORDINATES else path.stem
        return cls(path.parent, scene, room_of(scene), file=path.name)

    @property
    def files(self) -> list[Path]:
        return [self.folder / self.file, *([self.folder / INSTANCES] if self.file == COORDINATES else [])]

    @property
    def content(self) -> int:
        """People give many scans one name, so the name alone does not make a copy."""
        with suppress(OSError):
            if self.files[0].is_file():
                with self.files[0].open("rb") as file:
                    return zlib.crc32(file.read(1 << 20))
        return 0

    def read(self) -> Scan:
        return assemble(self, ScanOptions(), None)

    def mesh(self) -> Mesh:
        path = self.files[0]
        if path.suffix.lower() != ".npy":
            return read_ply(path, faces=True)
        array = read_array(path)
        if array.shape[1:] != (3,):
            raise TollError(f"{path}: has shape {array.shape}, not (points, 3)")
        columns = dict(zip("xyz", array.T, strict=True))
        try:
            return Mesh(coordinates(columns), columns, None)
        except ValueError as error:
            raise TollError(f"{path}: {error}") from error

    def instance_file(self) -> Path | None:
        return next((path for path in self.files[1:] if path.exists()), None)


def _scan_files(folder: Path) -> list[str]:
    names = names_in(folder)
    return (
        [COORDINATES] if COORDINATES in names else [name for name in names if name.lower().endswith(".ply")]
    )

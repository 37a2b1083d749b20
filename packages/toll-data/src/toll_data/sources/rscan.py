"""3RScan: a folder for each scan, and 3RScan.json, which says whose rescan it is and how it is turned."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from toll_data.errors import TollError
from toll_data.files import read_json
from toll_data.sources.alignment import rigid_motion
from toll_data.sources.folders import candidates, names_in
from toll_data.sources.ply import read_ply
from toll_data.sources.scan import (
    NO_INSTANCE,
    TEST_SCAN,
    UNKNOWN,
    Scan,
    StoredScan,
    check_object_count,
    require_files,
    whole_ids,
)

MESH = "labels.instances.annotated.v2.ply"
ALIGNED_MESH = "labels.instances.align.annotated.v2.ply"  # made by 3DSSG's script
NAMES = "semseg.v2.json"
TABLE = "3RScan.json"
SCENE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

IDENTITY = tuple(np.eye(4).ravel().tolist())
EXCLUSIONS = {"validation": "validation room of 3DSSG", "test": TEST_SCAN}


class _Rescan(msgspec.Struct):
    reference: str  # its own id, despite the name
    transform: tuple[float, ...] | None = None


class _Room(msgspec.Struct):
    reference: str
    type: str
    scans: list[_Rescan] = []


class _Group(msgspec.Struct, rename="camel"):
    object_id: int
    label: str


class _Names(msgspec.Struct, rename="camel"):
    seg_groups: list[_Group]


@dataclass(frozen=True, slots=True)
class RScan(StoredScan):
    source = "3rscan"

    transform: tuple[float, ...] | None = None  # to the room's reference scan, column-major
    listed: bool = True  # in 3RScan.json
    unaligned: bool = False  # knowingly left in its own frame

    @classmethod
    def find(cls, root: Path) -> list[Self]:
        if not (folders := scan_folders(root)):
            return []
        known = {
            scan.reference: (room.reference, EXCLUSIONS.get(room.type), scan.transform)
            for room in read_json(_find_table(root), list[_Room])
            for scan in (*room.scans, _Rescan(room.reference, IDENTITY))
        }
        return [
            cls(f, f.name, *known[f.name]) if f.name in known else cls(f, f.name, f.name, listed=False)
            for f in folders
        ]

    @classmethod
    def alone(cls, folder: Path) -> Self:
        """One scan, which may have been copied away from 3RScan.json."""
        if any(table.exists() for table in table_places(folder)):
            [scan] = cls.find(folder)
            if scan.transform:
                return scan
        return cls(folder, folder.name, folder.name, transform=IDENTITY, unaligned=True)

    @property
    def files(self) -> list[Path]:
        only_aligned = {MESH, ALIGNED_MESH}.intersection(names_in(self.folder)) == {ALIGNED_MESH}
        return [self.folder / (ALIGNED_MESH if only_aligned else MESH), self.folder / NAMES]

    def read(self) -> Scan:
        require_files(*self.files)
        scan = _with_names(self.read_unnamed(), self.files[1])
        scan.notes[f"no transform in a {TABLE}, so left unaligned"] = int(self.unaligned)
        return scan

    def read_unnamed(self) -> Scan:
        """For callers that bring their own class names."""
        require_files(mesh := self.files[0])
        return replace(_read_mesh(mesh), to_aligned=self.alignment())

    def alignment(self) -> np.ndarray:
        """[4, 4], from the frame of this scan's mesh to that of its room's reference scan."""
        if not self.listed:
            raise TollError(f"{self.scene} is not in {TABLE}, so its room and transform are unknown")
        if self.files[0].name == ALIGNED_MESH:
            return np.eye(4)
        if self.transform is None:
            raise TollError(f"{TABLE} has no transform for the rescan {self.scene}")
        return rigid_motion(self.transform, f"{TABLE}: the transform of {self.scene}", column_major=True)


def scan_folders(root: Path) -> list[Path]:
    """The scans' folders in a 3RScan download, or `root` itself if it is one scan."""
    return [
        folder
        for folder in candidates(root, "scans")
        if {MESH, ALIGNED_MESH, NAMES}.intersection(names_in(folder))
        or (SCENE.fullmatch(folder.name) and folder.parent in (root, root / "scans"))
    ]


def read_raw(folder: Path) -> Scan:
    """One scan in its own, unaligned frame, which is the frame of its camera poses."""
    require_files(folder / MESH, folder / NAMES)
    return _with_names(_read_mesh(folder / MESH), folder / NAMES)


def table_places(root: Path) -> list[Path]:
    return [folder / TABLE for folder in (root, root / "3DSSG_subset", *root.parents[:2])]


def _find_table(root: Path) -> Path:
    for table in table_places(root):
        if table.exists():
            return table
    raise TollError(f"{root} lacks {TABLE}, without which rooms, splits and rescans' transforms are unknown")


def _read_mesh(path: Path) -> Scan:
    vertices, properties, _ = read_ply(path)
    ids = properties.get("objectId", properties.get("label"))
    if ids is None or ids.dtype.kind not in "fiu":
        raise TollError(f"{path}: vertices have no objectId")
    instance = whole_ids(ids, path, "objectId")
    present = np.unique(instance[instance > 0]).tolist()  # 0 is unannotated
    check_object_count(path, len(present))
    return Scan(vertices, np.where(instance > 0, instance, NO_INSTANCE), dict.fromkeys(present, UNKNOWN))


def _with_names(scan: Scan, path: Path) -> Scan:
    """The two files can disagree. The mesh says which objects there are."""
    names = {group.object_id: group.label.strip() for group in read_json(path, _Names).seg_groups}
    notes = {
        f"objects that {NAMES} lacks, named unknown": len(scan.names.keys() - names.keys()),
        f"objects of {NAMES} that the mesh lacks": len(names.keys() - scan.names.keys()),
    }
    return replace(scan, names={n: names.get(n, name) for n, name in scan.names.items()}, notes=notes)

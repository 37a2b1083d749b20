"""ScanNet v2: scans/sceneRRRR_SS/, the scan SS of room RRRR."""

import re
from pathlib import Path
from typing import Self

import numpy as np

from toll_data.files import read_lines
from toll_data.sources.alignment import rigid_motion
from toll_data.sources.folders import candidates, names_in
from toll_data.sources.ply import read_ply
from toll_data.sources.scan import TEST_SCAN, Scan, StoredScan, require_files
from toll_data.sources.segments import read_instances

MESH = "_vh_clean_2.ply"
SUFFIXES = (MESH, "_vh_clean_2.0.010000.segs.json", ".aggregation.json", ".txt")
SCENE = re.compile(r"(scene\d+)_\d+")


class ScanNet(StoredScan):
    source = "scannet"

    @classmethod
    def find(cls, root: Path) -> list[Self]:
        return [
            cls(folder, scene, room_of(scene), _exclusion(folder))
            for folder in candidates(root, "scans", "scans_test")
            for scene in _scenes_in(folder)
        ]

    @property
    def files(self) -> list[Path]:
        return [self.folder / f"{self.scene}{suffix}" for suffix in SUFFIXES]

    def read(self) -> Scan:
        mesh, segments, groups, info = self.files
        require_files(mesh, segments, groups)
        vertices = read_ply(mesh).vertices
        instance, names, notes = read_instances(segments, groups, len(vertices))
        if (alignment := _axis_alignment(info)) is None:
            return Scan(vertices, instance, names, notes=notes | {"no axisAlignment, so left unaligned": 1})
        return Scan(vertices, instance, names, alignment, notes=notes)

    def alignment(self) -> np.ndarray:
        alignment = _axis_alignment(self.files[-1])
        return np.eye(4) if alignment is None else alignment


def room_of(scene: str) -> str:
    return SCENE.sub(r"\1", scene)


def _scenes_in(folder: Path) -> list[str]:
    """Named by the mesh, so a renamed copy is known; by the folder if the mesh never arrived."""
    meshes = [name.removesuffix(MESH) for name in names_in(folder) if name.endswith(MESH)]
    return meshes or ([folder.name] if SCENE.fullmatch(folder.name) else [])


def _exclusion(folder: Path) -> str | None:
    return TEST_SCAN if folder.parent.name == "scans_test" else None


def _axis_alignment(info: Path) -> np.ndarray | None:
    for line in read_lines(info) if info.exists() else []:
        key, _, value = line.partition("=")
        if key.strip() == "axisAlignment":
            return rigid_motion(value.split(), f"{info}: axisAlignment")
    return None

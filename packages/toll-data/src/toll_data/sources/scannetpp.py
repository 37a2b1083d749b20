"""ScanNet++: data/<id>/scans/, one scan a room."""

import re
from pathlib import Path
from typing import Self

from toll_data.files import read_lines
from toll_data.sources.folders import candidates, names_in
from toll_data.sources.ply import read_ply
from toll_data.sources.scan import TEST_SCAN, Scan, StoredScan, require_files
from toll_data.sources.segments import read_instances

FILES = ("mesh_aligned_0.05.ply", "segments.json", "segments_anno.json")
TEST_LISTS = ("sem_test.txt", "nvs_test.txt")
SCENE = re.compile(r"[0-9a-f]{10}")
COPY = re.compile(rf"^({SCENE.pattern}) .*")  # as in "0a5c013435 (1)"


class ScanNetPP(StoredScan):
    source = "scannetpp"
    per_shard = 4

    @classmethod
    def find(cls, root: Path) -> list[Self]:
        if root.name == "scans" and _has_files(root):
            root = root.parent
        folders = [f for f in candidates(root, "data") if SCENE.fullmatch(f.name) or _has_files(f / "scans")]
        tests = {scene for download in {f.parent.parent for f in folders} for scene in _test_scenes(download)}
        scenes = {folder: COPY.sub(r"\1", folder.name) for folder in folders}
        return [cls(f, scene, scene, TEST_SCAN if scene in tests else None) for f, scene in scenes.items()]

    @property
    def files(self) -> list[Path]:
        return [self.folder / "scans" / name for name in FILES]

    def read(self) -> Scan:
        mesh, segments, groups = self.files
        require_files(mesh, segments, groups)
        vertices, _, faces = read_ply(mesh, faces=True)
        instance, names, notes = read_instances(segments, groups, len(vertices))
        notes["no faces, so sampled by vertex and not by area"] = int(faces is None)
        return Scan(vertices, instance, names, faces=faces, notes=notes)


def _has_files(folder: Path) -> bool:
    return not set(FILES).isdisjoint(names_in(folder))


def _test_scenes(download: Path) -> list[str]:
    lists = set(TEST_LISTS).intersection(names_in(download / "splits"))
    return [scene for name in lists for scene in read_lines(download / "splits" / name)]

"""A 3RScan scan's colour frames and their cameras, from `sequence/` or `sequence.zip`."""

import zipfile
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numpy as np

from toll_data.errors import TollError

COLOUR = ".color.jpg"


class Frames:
    def __init__(self, scan: Path) -> None:
        self.folder: Traversable = scan / "sequence"
        if not self.folder.is_dir():
            self.folder = zipfile.Path(scan / "sequence.zip")
        lines = (line.partition("=") for line in self.text("_info.txt").splitlines())
        info = {key.strip(): value for key, _, value in lines}
        self.size = np.array([int(info["m_colorWidth"]), int(info["m_colorHeight"])])
        self.intrinsics = matrix(info["m_calibrationColorIntrinsic"])[:3, :3]

        files = sorted(file.name for file in self.folder.iterdir())
        names = [
            name.removesuffix(COLOUR) for name in files if name.startswith("frame-") and name.endswith(COLOUR)
        ]
        poses = {name: matrix(self.text(f"{name}.pose.txt")) for name in names}  # camera to world
        self.names = [name for name in names if np.isfinite(poses[name]).all()]  # not where tracking was lost
        if not self.names:
            raise TollError(f"{self.folder} has no colour frame with a pose")
        self.to_camera = np.linalg.inv([poses[name] for name in self.names])  # [F, 4, 4]

    def text(self, name: str) -> str:
        return self.folder.joinpath(name).read_text(encoding="utf-8-sig")

    def upright_images(self) -> Iterator[Any]:
        """The frames are stored on their side."""
        from PIL import Image

        for name in self.names:
            with self.folder.joinpath(name + COLOUR).open("rb") as file:
                yield Image.open(file).convert("RGB").transpose(Image.Transpose.ROTATE_270)

    def share_in_view(self, vertices: np.ndarray) -> np.ndarray:
        """[F] how much of vertices [V, 3] projects into each frame. Occlusion is not tested."""
        shares = []
        for projection in self.intrinsics @ self.to_camera[:, :3]:
            scaled = projection[:, :3] @ vertices.T + projection[:, 3:]  # [3, V] pixels times depth
            shares.append(((scaled[:2] > 0) & (scaled[:2] < self.size[:, None] * scaled[2])).all(0).mean())
        return np.array(shares)


def matrix(text: str) -> np.ndarray:
    return np.array(text.split(), float).reshape(4, 4)

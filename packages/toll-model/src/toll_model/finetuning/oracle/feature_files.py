"""VL-SAT's multi-view features on disk: one [1, C] array for each object."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from toll_data.errors import TollError
from toll_data.files import atomic_write

NAME = re.compile(r"instance_(\d+)_class_.*_origin_view_mean\.npy")
HOW_TO_MAKE = "`toll-model clip-features` makes them from 3RScan's frames"


def plain(word: str) -> str:
    """A name from a data file must not choose the folder."""
    return re.sub(r"[/\\\0]|^\.+$", "_", word)


def feature_files(root: Path, scene: str) -> dict[int, Path]:
    """By instance id. The class in a file's name is not needed to find it."""
    paths = sorted((root / plain(scene) / "multi_view").glob("*.npy"))
    return {int(match[1]): path for path in paths if (match := NAME.fullmatch(path.name))}


def write_feature(root: Path, scene: str, instance: int, label: str, feature: np.ndarray) -> None:
    name = f"instance_{instance}_class_{plain(label)}_origin_view_mean.npy"
    with atomic_write(root / plain(scene) / "multi_view" / name) as file:
        np.save(file, feature[None])


def read_features(root: Path, objects: Iterable[tuple[str, int]]) -> np.ndarray:
    """[objects, C] for pairs of scene and instance id."""
    files: dict[str, dict[int, Path]] = {}
    features: list[np.ndarray] = []
    for scene, instance in objects:
        if scene not in files:
            files[scene] = feature_files(root, scene)
        if not (path := files[scene].get(instance)):
            raise TollError(
                f"{root} has no multi-view features for object {instance} of {scene}: {HOW_TO_MAKE}"
            )
        try:
            with path.open("rb") as file:
                feature = np.lib.format.read_array(file, allow_pickle=False).astype(np.float32).ravel()
        except (ValueError, EOFError, MemoryError) as error:
            raise TollError(f"{path} is not a plain array of numbers: {error}") from error
        width = len(features[0]) if features else len(feature)
        if len(feature) != width or not np.isfinite(feature).all():
            raise TollError(f"{path} does not hold {width} finite numbers, as the other features do")
        features.append(feature)
    return np.stack(features)

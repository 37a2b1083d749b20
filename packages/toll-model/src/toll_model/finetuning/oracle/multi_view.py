"""Makes each object's multi-view feature: the mean embedding of a few frames that show it."""

import math
import zipfile
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch.nn.functional as F

from toll_data.errors import TollError
from toll_data.shards import read_shard, shard_info
from toll_data.sources.rscan import read_raw, scan_folders
from toll_data.terminal import progress_bar
from toll_model.finetuning.oracle.clip import Clip
from toll_model.finetuning.oracle.feature_files import feature_files, write_feature
from toll_model.finetuning.oracle.frames import Frames
from toll_model.finetuning.oracle.prompts import class_prompts

VIEWS = 5
BLIND_VIEWS = 3


@dataclass
class Outcome:
    written: int = 0
    kept: int = 0  # features that were already there
    skipped: dict[str, str] = field(default_factory=dict)  # scans, with the reason


def choose_frames(likelihood: np.ndarray, in_view: np.ndarray, shortlist: int) -> np.ndarray:
    """The frames [F] that look most like the object's class, if it is in them; else the fullest views."""
    by_likelihood = np.argsort(-likelihood, kind="stable")
    for ranked in (by_likelihood[:shortlist], np.argsort(-in_view, kind="stable")):
        if len(showing := ranked[in_view[ranked] > 0]):
            return showing[:VIEWS]
    return by_likelihood[:BLIND_VIEWS]


def scan_features(
    folder: Path, labels: dict[int, str], clip: Clip, text: dict[str, np.ndarray]
) -> dict[int, np.ndarray]:
    """`labels` are the scan's objects by instance id; `text` has each class's unit embedding."""
    scan = read_raw(folder)  # poses go with the unaligned mesh
    try:
        frames = Frames(folder)
        images = clip.embed_images(frames.upright_images())  # [F, C]
    except (OSError, ValueError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise TollError(f"its frames cannot be read: {error!r}") from error
    likelihood = (F.normalize(images) @ images.new_tensor(np.stack([*text.values()])).T).softmax(1).numpy()
    likelihood_of = dict(zip(text, likelihood.T, strict=True))
    alike = max(Counter(labels.values()).values())
    shortlist = min(30, max(10, alike * math.ceil(len(images) / len(labels))), len(images) // 10)
    features = {}
    for instance, label in labels.items():
        if not len(vertices := scan.vertices[scan.instance == instance]):
            raise TollError(f"its mesh lacks object {instance}, which the shards have")
        chosen = choose_frames(likelihood_of[label], frames.share_in_view(vertices), shortlist)
        features[instance] = images.numpy()[chosen].mean(0)
    return features


def make_features(root: Path, shards: list[Path], clip: Clip, out: Path) -> Outcome:
    """For every object of the shards that has none yet, so a stopped job carries on."""
    objects: dict[str, dict[int, str]] = defaultdict(dict)
    for row in (row for path in shards for row in read_shard(path)):
        objects[row.scene].update(zip(row.instance.tolist(), row.label, strict=True))
    classes = list(dict.fromkeys(name for path in shards for name in shard_info(path).classes))
    text = dict(zip(classes, F.normalize(clip.embed_texts(class_prompts(classes))).numpy(), strict=True))
    folders = {folder.name: folder for folder in scan_folders(root)}

    outcome = Outcome()
    with progress_bar() as progress:
        for scene, labels in progress.track(objects.items(), description="Scans"):
            missing = sorted(labels.keys() - feature_files(out, scene).keys())
            outcome.kept += len(labels) - len(missing)
            if not missing:
                continue
            try:
                if scene not in folders:
                    raise TollError(f"it is not in {root}")
                features = scan_features(folders[scene], labels, clip, text)
            except TollError as error:
                outcome.skipped[scene] = str(error)
                continue
            for instance in missing:
                write_feature(out, scene, instance, labels[instance], features[instance])
            outcome.written += len(missing)
    return outcome

"""What a run's folder says of its training, without its weights."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from toll_data.errors import TollError
from toll_model.finetuning.kept_scores import KeptScores, read_kept_scores
from toll_model.training.manifest import STEP_LOG, VALIDATION_LOG, Manifest, read_manifest

Log = list[dict[str, float | None]]


@dataclass(frozen=True)
class History:
    name: str
    manifest: Manifest
    steps: Log
    validations: Log
    kept: KeptScores | None

    @classmethod
    def of(cls, folder: Path, name: str) -> "History":
        manifest = read_manifest(folder)
        logs = (_read_log(folder / log) for log in (STEP_LOG, VALIDATION_LOG))
        return cls(name, manifest, next(logs), next(logs), read_kept_scores(folder))

    @property
    def synthetic(self) -> bool:
        return self.manifest.facts.synthetic or bool(self.kept and self.kept.synthetic)


def histories_of(folders: list[Path]) -> list[History]:
    """Each under its folder's name, or under its path where names repeat."""
    folders = list(dict.fromkeys(folders))
    names = [folder.absolute().name for folder in folders]
    return [
        History.of(folder, name if names.count(name) == 1 else str(folder))
        for folder, name in zip(folders, names, strict=True)
    ]


def _read_log(path: Path) -> Log:
    whole_lines = path.read_bytes().rpartition(b"\n")[0] if path.exists() else b""  # it may still be growing
    try:
        return msgspec.json.Decoder(dict[str, float | bool | None]).decode_lines(whole_lines)
    except msgspec.DecodeError as error:
        raise TollError(f"{path} is damaged: {error}") from error

"""run.json: everything about a run but its weights and logs."""

from pathlib import Path

import msgspec
from msgspec import Struct

from toll_data.errors import TollError
from toll_data.files import atomic_write, read_json
from toll_model.config.layers import settings_of
from toll_model.config.settings import OPERATIONAL, FinetuneConfig, PretrainConfig

FORMAT_VERSION = 1

MANIFEST = "run.json"
CHECKPOINT = "checkpoint.pt"
BEST = "best.pt"
STEP_LOG = "metrics.jsonl"
VALIDATION_LOG = "validation.jsonl"


class Facts(Struct, frozen=True):
    """What a task knows of its data and weights, and later commands need."""

    inputs: dict[str, str]  # fingerprints
    synthetic: bool
    training_rooms: list[str]
    held_out_rooms: list[str]
    inherited_rooms: list[str] = []  # that the starting weights were trained on
    untrained: list[str] = []  # parts of the backbone that this run leaves as they were initialised
    classes: list[str] = []
    predicates: list[str] = []
    seen_triplets: list[tuple[int, int, int]] = []
    clip_width: int = 0

    @property
    def seen_rooms(self) -> list[str]:
        return sorted({*self.training_rooms, *self.inherited_rooms})


class Manifest(Struct, frozen=True):
    format_version: int
    preset: str
    recipe: str
    steps: int
    steps_an_epoch: int
    code: list[str]  # a fingerprint of each version that took steps
    config: PretrainConfig | FinetuneConfig
    facts: Facts

    def identity(self) -> dict[str, object]:
        """What must not change when the run resumes."""
        settings = {
            name: value for name, value in settings_of(self.config).items() if name not in OPERATIONAL
        }
        return {"command": self.config.__struct_config__.tag} | self.facts.inputs | settings

    def write(self, folder: Path) -> None:
        with atomic_write(folder / MANIFEST) as file:
            file.write(msgspec.json.format(msgspec.json.encode(self)))


class Versioned(Struct):
    format_version: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise TollError(f"{folder} is not a run: it has no {MANIFEST}")
    version = read_json(path, Versioned).format_version
    if version > FORMAT_VERSION:
        raise TollError(
            f"{folder} is a run of format {version}, newer than this toll-model reads: upgrade it"
        )
    return read_json(path, Manifest)

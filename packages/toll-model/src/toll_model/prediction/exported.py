"""A run as one safetensors file: the weights that inference needs, with the run's config as metadata."""

from pathlib import Path

import msgspec
import safetensors.torch
from msgspec.structs import replace

from toll_data.errors import TollError
from toll_data.files import atomic_write, reading
from toll_data.limits import MAX_MESH_BYTES
from toll_model.training.manifest import FORMAT_VERSION, Manifest, Versioned
from toll_model.training.stored import StoredRun

KEY = "toll"
PARTS = ("backbone.", "heads.")


def export_run(run: StoredRun, path: Path) -> int:
    """Returns how many tensors were written."""
    run.backbone()  # refuses weights that do not fit their config
    tensors = {
        name: value.clone().contiguous() for name, value in run.tensors.items() if name.startswith(PARTS)
    }
    # An export is for sharing, and the names of someone's rooms are not.
    facts = replace(run.facts, training_rooms=[], held_out_rooms=[], inherited_rooms=[], seen_triplets=[])
    manifest = replace(run.manifest, facts=facts, steps=run.checkpoint["step"])
    with atomic_write(path) as file:
        file.write(safetensors.torch.save(tensors, {KEY: msgspec.json.encode(manifest).decode()}))
    return len(tensors)


class ExportedRun(StoredRun):
    def __init__(self, path: Path) -> None:
        try:
            with reading(path, MAX_MESH_BYTES), safetensors.safe_open(path, "pt") as file:
                metadata = (file.metadata() or {})[KEY]
                if msgspec.json.decode(metadata, type=Versioned).format_version > FORMAT_VERSION:
                    raise TollError(f"{path} has a newer format than this toll-model reads: upgrade it")
                self.manifest = msgspec.json.decode(metadata, type=Manifest)
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (safetensors.SafetensorError, KeyError, msgspec.DecodeError) as error:
            raise TollError(
                f"{path} is damaged, or neither a run's folder nor written by `export`"
            ) from error
        self.folder, self.best = path, False
        self.config, self.facts = self.manifest.config, self.manifest.facts
        self.checkpoint = {"step": self.manifest.steps, "model": tensors}

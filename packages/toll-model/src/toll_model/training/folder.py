"""A run's folder while it trains. Only rank 0 has one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import torch
from msgspec.structs import replace

from toll_data.errors import TollError
from toll_data.files import atomic_write, lock_folder
from toll_data.terminal import console
from toll_model.training.fingerprints import of_bytes
from toll_model.training.manifest import MANIFEST, STEP_LOG, VALIDATION_LOG, Manifest, read_manifest

LOGS = (STEP_LOG, VALIDATION_LOG)


def default_folder(manifest: Manifest) -> Path:
    """Named after what it is made from, so the same command resumes and any other starts afresh."""
    identity = manifest.identity()
    return Path(
        "runs", f"{identity['command']}-{manifest.preset}-{of_bytes([msgspec.json.encode(identity)])[:8]}"
    )


@contextmanager
def claim(folder: Path, manifest: Manifest) -> Iterator[None]:
    """Locks a folder that is empty, or that holds this very run."""
    if not (folder / MANIFEST).exists() and any(not path.name.startswith(".") for path in folder.glob("*")):
        raise TollError(f"{folder} holds files but no run: choose another --out")
    with lock_folder(folder):
        if (folder / MANIFEST).exists():
            check_same(folder, read_manifest(folder), manifest)
        else:
            manifest.write(folder)
        yield


def check_same(folder: Path, stored: Manifest, wanted: Manifest) -> None:
    old, new = stored.identity(), wanted.identity()
    names = ["command"] if old["command"] != new["command"] else old | new
    changes = [f"{n}: {old.get(n)} there, {new.get(n)} now" for n in names if old.get(n) != new.get(n)]
    if changes:
        raise TollError(f"{folder} holds a different run ({'; '.join(changes)}): choose another --out")


def note_code(folder: Path, code: str) -> None:
    stored = read_manifest(folder)
    if code not in stored.code:
        console.print("The code has changed since this run began; run.json records both versions")
        replace(stored, code=[*stored.code, code]).write(folder)


def append(path: Path, figures: Mapping[str, object]) -> None:
    with path.open("ab") as file:
        file.write(msgspec.json.encode(figures) + b"\n")


def log_sizes(folder: Path) -> dict[str, int]:
    """Puts the logs safely on disk, and says how long they are."""
    sizes = {}
    for name in LOGS:
        with (folder / name).open("ab") as file:
            os.fsync(file.fileno())
            sizes[name] = file.tell()
    return sizes


def rewind_logs(folder: Path, sizes: Mapping[str, int]) -> None:
    """Drops the lines written after the checkpoint: those steps are about to be taken again."""
    for name, size in log_sizes(folder).items():
        os.truncate(folder / name, min(size, sizes.get(name, 0)))


def save(path: Path, state: Mapping[str, Any]) -> None:
    with atomic_write(path) as file:
        try:
            torch.save(dict(state), file)
        except RuntimeError as error:  # torch buries a full disk under an error of its own
            raise error.__context__ or error from None

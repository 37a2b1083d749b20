"""A data set's folder, in which only the files of an earlier call are ever replaced."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from toll_data.errors import TollError
from toll_data.sources.scan import SYNTHETIC_MARKER

MANIFEST = ".written"

Files = Iterator[tuple[str, bytes]]  # each file's path below the root, and its content


def check_replaceable(root: Path) -> None:
    occupied = any(root.iterdir()) if root.is_dir() else root.exists()
    if occupied and not (root / SYNTHETIC_MARKER).is_file():
        raise TollError(f"{root} holds something other than synthetic rooms. Choose another folder.")


def replace_files(root: Path, files: Files) -> None:
    try:
        root.mkdir(parents=True, exist_ok=True)
        (root / SYNTHETIC_MARKER).write_text("Procedural rooms made by `toll-data synth`, not real scans.\n")
        _remove_written(root)
        _write(root, files)
    except OSError as error:
        raise TollError(f"Cannot write rooms to {root}: {error}") from error


def _write(root: Path, files: Files) -> None:
    with (root / MANIFEST).open("w") as manifest:
        for name, content in files:
            path = root / name
            if path.exists():
                raise TollError(f"{path} is not a synthetic file and is in the way. Move it first.")
            print(name, file=manifest, flush=True)  # first, so that an interrupted call can be cleared up
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _remove_written(root: Path) -> None:
    manifest = root / MANIFEST
    written = set(manifest.read_text().splitlines()) if manifest.exists() else set()
    for path in [path for path in root.rglob("*") if path.relative_to(root).as_posix() in written]:
        path.unlink()
        with suppress(OSError):  # folders go with their last file
            for folder in path.relative_to(root).parents[:-1]:
                (root / folder).rmdir()

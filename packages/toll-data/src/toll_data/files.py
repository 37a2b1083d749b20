"""Reading users' files, and writing ours so that a kill or a full disk loses nothing."""

import fcntl
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from toll_data.errors import TollError
from toll_data.limits import MAX_TEXT_BYTES

T = TypeVar("T")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that appears under `path` only once it is whole. Its folder is created if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")  # a fixed name, so a killed writer's is reused
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno and not error.filename:  # a full disk does not say which file it stopped
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def refuse_overwriting(out: Path, inputs: Iterable[Path]) -> None:
    if out.exists() and any(path.exists() and path.samefile(out) for path in inputs):
        raise TollError(f"{out} is one of the inputs, and would be lost: choose another file")


@contextmanager
def lock_folder(path: Path, wait: bool = False) -> Iterator[None]:
    """Be the only writer of a folder, creating it if need be. The lock dies with its process."""
    path.mkdir(parents=True, exist_ok=True)
    with (path / ".lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise TollError(f"{path}: another process is writing to this folder") from None
        yield


@contextmanager
def reading(path: Path, max_bytes: int) -> Iterator[None]:
    """Check that `path` is a plain file of a sane size, and name it in any failure to read it."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise TollError(f"{path}: not a file")
        if status.st_size > max_bytes:
            raise TollError(f"{path}: larger than the limit of {max_bytes >> 20:,} MiB")
        yield
    except OSError as error:
        raise TollError(f"{path}: {error.strerror or error}") from error


def read_text(path: Path) -> str:
    with reading(path, MAX_TEXT_BYTES):
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise TollError(f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8") from error


def read_lines(path: Path) -> list[str]:
    """The entries of a list with one on each line, without blank lines or stray spaces."""
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def read_json(path: Path, schema: type[T]) -> T:
    try:
        return msgspec.json.decode(read_text(path), type=schema, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise TollError(f"{path}: {error}") from error

"""What a build writes down in order to know, next time, what is already done."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from toll_data.files import atomic_write

T = TypeVar("T")


def save_record(path: Path, record: msgspec.Struct) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(msgspec.to_builtins(record)).encode())  # msgspec refuses non-UTF-8 paths


def load_record(path: Path, schema: type[T]) -> T | None:
    """None if it is missing or damaged: the work is then not known to be done."""
    try:
        return msgspec.convert(json.loads(path.read_bytes()), schema)
    except (FileNotFoundError, ValueError, msgspec.ValidationError):
        return None


def stamp(path: Path) -> str:
    """Changes when a file does, without reading it."""
    try:
        status = path.stat()
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns}"


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


@cache
def code_digest() -> str:
    """Another release may make other rows from the same files."""
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.parent.rglob("*.py"))))

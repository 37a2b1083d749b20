"""Looking through a download, past what operating systems leave in it."""

import os
from pathlib import Path

LITTER = (".", "__MACOSX", "@eaDir")


def names_in(folder: Path) -> list[str]:
    """Sorted, and empty for anything that cannot be listed."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith(LITTER))  # noqa: PTH208
    except OSError:
        return []


def subfolders(folder: Path) -> list[Path]:
    """Broken links are among them, so that the scans they stood for are reported."""
    paths = (folder / name for name in names_in(folder))
    return [path for path in paths if os.path.isdir(path) or os.path.islink(path)]  # noqa: PTH112, PTH114


def candidates(root: Path, *containers: str) -> list[Path]:
    """The folders that may each be a scan: `root`, its subfolders, and those of its `containers`."""
    parents = [root, *(root / name for name in containers)]
    return [root, *(folder for parent in parents for folder in subfolders(parent))]

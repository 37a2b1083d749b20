import glob
from collections.abc import Iterable
from pathlib import Path

from toll_data.errors import TollError


def find_shards(words: Iterable[str | Path]) -> list[Path]:
    """The files that `words` name, each a file, a pattern or a folder: sorted, and each file once."""
    paths = sorted(path for word in words for path in _matches(Path(word)))
    if not paths:
        raise TollError("no shards were named")
    return sorted({path.resolve(): path for path in reversed(paths)}.values())


def shards_in(folder: Path) -> list[Path]:
    """What `folder/*.parquet` gives in a shell, which leaves out hidden files such as macOS's `._*`."""
    return sorted(path for path in folder.glob("*.parquet") if not path.name.startswith("."))


def _matches(word: Path) -> list[Path]:
    # A name that exists is never a pattern, whatever brackets it holds.
    named = [word] if word.exists() else map(Path, glob.glob(str(word.expanduser())))  # noqa: PTH207
    found = [shard for path in named for shard in (shards_in(path) if path.is_dir() else [path])]
    if not found:
        raise TollError(f"no shards match {word}; make them with `toll-data build`")
    return found

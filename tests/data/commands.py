"""Running `toll-data` in the test's own process, and looking at what it wrote."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from toll_data.cli import main
from toll_data.shards import find_shards, read_shard

SMALL = ("--points", "16", "--workers", "1")

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def run(*words, fails=False) -> str:
    """All that the command printed. A traceback fails the test."""
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == int(fails), result.output
    if fails:
        assert result.stderr.splitlines()[-1].startswith("Error: ")
    return result.output


def build(*words, **expectation) -> str:
    return run("build", *SMALL, "--min-points", 8, *words, **expectation)


def build_3dssg(*words, **expectation) -> str:
    return run("build-3dssg", *SMALL, *words, **expectation)


def rows(where="data"):
    return [row for shard in find_shards([where]) for row in read_shard(shard)]


def scenes(where="data"):
    return {row.scene for row in rows(where)}


def contents(folder="data"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.parquet")}


def shared(name: str) -> Path:
    """Real data, which may not be redistributed."""
    path = Path(__file__).resolve().parents[3] / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"../shared/data/{name} is not beside the checkout")
    return path

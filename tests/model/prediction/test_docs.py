"""Runs the examples of the manual, on files with the names that it uses."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.data.commands import run
from tests.data.scans import ply, write, write_masks

DOCS = Path(__file__).resolve().parents[3] / "docs"


@pytest.fixture
def examples_files(scan, shards, finetuned):
    shutil.copytree(shards, "data")
    shutil.copytree(finetuned, "runs/fine")
    write(Path("room.ply"), ply(scan.vertices, instance=scan.instance))
    write(Path("phone.ply"), ply(1000 * scan.vertices[:, [1, 2, 0]], instance=scan.instance))
    write(Path("bare.ply"), ply(scan.vertices))
    write_masks(Path("masks/bare.txt"), *((scan.instance == number, 0.9) for number in range(3)))


@pytest.mark.parametrize("page", ["own-scans.md", "python.md", "shards.md"])
def test_examples(page, examples_files, toll):
    blocks, names = re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL), {}
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, names)
            continue
        for program, *words in map(shlex.split, code.splitlines()):
            if program == "toll-data":
                run(*words)
            else:
                assert (result := toll(*words)).exit_code == 0, result.output

import os
import subprocess
import sys

import pytest

from toll_data.cores import available_cores
from toll_data.errors import TollError
from toll_data.files import atomic_write, lock_folder, read_lines
from toll_data.terminal import printable


def test_a_failed_write_leaves_the_previous_file_and_nothing_else(tmp_path):
    (path := tmp_path / "file").write_text("old")
    (tmp_path / ".file.partial").write_text("left by a killed writer")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"file": "old"}


def test_a_folder_has_one_writer_at_a_time(tmp_path):
    with lock_folder(tmp_path), pytest.raises(TollError, match="another process"), lock_folder(tmp_path):
        pass
    with lock_folder(tmp_path):
        pass


def test_lists_may_be_untidy_but_must_be_utf8(tmp_path):
    (path := tmp_path / "list.txt").write_bytes(b"\xef\xbb\xbfa \r\n\r\n\tb c\rd")
    assert read_lines(path) == ["a", "b c", "d"]
    path.write_text("a", encoding="utf-16")
    with pytest.raises(TollError, match=r"list\.txt: not UTF-8"):
        read_lines(path)


def test_a_pipe_in_place_of_a_file_does_not_hang(tmp_path):
    os.mkfifo(tmp_path / "list.txt")
    with pytest.raises(TollError, match="not a file"):
        read_lines(tmp_path / "list.txt")


@pytest.mark.parametrize(("granted", "expected"), [("", 4), ("2", 2), ("64", 4)])
def test_cores_are_those_of_the_job(monkeypatch, granted, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 8, 9}, raising=False)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", granted)
    assert available_cores() == expected


def test_names_cannot_steer_the_terminal():
    assert printable("[red]é\x1b[2J\n") == r"[red]é\x1b[2J\n"


def test_help_needs_no_heavy_module():
    code = "import sys, toll_data.cli; print({'numpy', 'pyarrow', 'scipy', 'trimesh'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

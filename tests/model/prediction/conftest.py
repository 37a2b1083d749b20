import pytest

import toll_model
from toll_data import read_scan


@pytest.fixture(scope="session")
def scan(rooms):
    return read_scan(rooms / "scannet/scans/scene0000_00")


@pytest.fixture(scope="session")
def model(finetuned):
    return toll_model.load(finetuned)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

import pytest


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A place for a download. The test runs beside it, so shards go to its own `data`."""
    monkeypatch.chdir(tmp_path)
    return tmp_path / "download"

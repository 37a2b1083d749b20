import sys

import pytest


@pytest.fixture
def loopback(monkeypatch):
    """Keeps several ranks on the CPU and on this machine."""
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")

"""Two tiny runs on synthetic rooms, stopped after step 2 of 4. Every release must open them as they are."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.model.builders import json_of, log_of
from toll_data.shards import find_shards
from toll_model.config.layers import settings_of
from toll_model.graphs.store import SubgraphStore
from toll_model.training.inference import over_rows
from toll_model.training.stored import StoredRun

STORED = Path(__file__).with_name("format-1")
SHARDS = {"pretrain": "shards", "finetune": "labelled"}


def features_of(command):
    store = SubgraphStore(find_shards([STORED / "shards"]), 16)
    nodes, edges = over_rows(StoredRun(STORED / command).backbone(), store, np.arange(1), torch.device("cpu"))
    return torch.cat([nodes[0], edges[0]]).tolist()


@pytest.mark.parametrize("command", SHARDS)
def test_the_weights_give_the_features_that_they_gave_then(command):
    assert features_of(command) == pytest.approx(
        json.loads((STORED / "features.json").read_text())[command], abs=1e-4
    )


@pytest.mark.parametrize("command", SHARDS)
def test_they_resume_and_serve_the_later_commands(toll, tmp_path, monkeypatch, command):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))
    settings = settings_of(StoredRun(Path(command)).config)
    Path("same.toml").write_text(
        "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    )
    result = toll(command, "--shards", SHARDS[command], "--config", "same.toml", "--out", command)
    assert "Resuming after step 2" in result.stderr
    assert [line["step"] for line in log_of(Path(command))] == [1, 2, 3, 4]
    later = "recover" if command == "pretrain" else "evaluate"
    assert (
        json_of(toll(later, command, "--shards", SHARDS[command], "--json"))[
            "objects" if command == "pretrain" else "step"
        ]
        > 0
    )

"""Two real processes on the CPU, which talk over the loopback interface."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch

from tests.model.builders import json_of, log_of
from tests.model.processes import finish, start, wait_for_steps
from toll_model.training import launch

TORCHRUN = [*launch.TORCHRUN, "--nproc-per-node=2"]

pytestmark = pytest.mark.usefixtures("loopback")


def test_ranks_share_one_batch_and_end_a_step_with_the_same_weights_and_queue(shards, tmp_path):
    command = [sys.executable, *TORCHRUN, "-m", "tests.model.training.two_ranks", shards, tmp_path]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[3], timeout=300)
    (first, of_first), (second, of_second) = (torch.load(tmp_path / f"{rank}.pt") for rank in (0, 1))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert (of_first["graphs"], of_second["graphs"]) == (3, 2)
    assert of_first["objects"] + of_second["objects"] == first["objects"] == len(first["queue"])


def test_two_ranks_stop_together_and_one_resumes(toll, shards, pretrained, tmp_path):
    words = ["pretrain", "--preset", "tiny", "--shards", shards, "--out", tmp_path]
    process = start(*words, launcher=TORCHRUN)
    wait_for_steps(process, tmp_path, 3)
    workers = psutil.Process(process.pid).children()
    os.kill(process.pid, signal.SIGTERM)
    errors = finish(process)[1]
    assert (errors.count("in 2 processes"), errors.count("Stopped with a checkpoint")) == (1, 1)
    assert len(workers) == 2
    assert not psutil.wait_procs(workers, timeout=30)[1]
    assert f"Resuming after step {len(log_of(tmp_path))}" in toll(*words).stderr
    assert [line["objects"] for line in log_of(tmp_path)] == [line["objects"] for line in log_of(pretrained)]


def test_two_ranks_finetune_and_count_each_validation_sample_once(toll, labelled, tmp_path):
    process = start(
        "finetune", "--preset", "tiny", "--shards", labelled, "--out", tmp_path, launcher=TORCHRUN
    )
    code, errors = finish(process)
    assert code == 0, errors
    logged, alone = (
        log_of(tmp_path, "validation.jsonl")[-1],
        json_of(toll("evaluate", tmp_path, "--shards", labelled, "--json")),
    )
    assert [logged[name] for name in ("object/A@1", "predicate/mA@1")] == [
        alone["object/A@1"],
        alone["predicate/mA@1"],
    ]

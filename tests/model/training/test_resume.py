import os
import random
import shutil
import signal
import time

import psutil
import pytest

from tests.model.builders import assert_same_run, log_of, losses_of, refusal, weights_of
from tests.model.processes import finish, start, wait_for_steps
from toll_data.files import lock_folder
from toll_model.training.stepper import Stepper

KILLS = int(os.environ.get("TOLL_KILLS", 1))


@pytest.fixture(params=["pretrain", "finetune"])
def case(request, shards, labelled, pretrained, finetuned):
    """A command, and what it gave undisturbed."""
    if request.param == "pretrain":
        return ["pretrain", "--preset", "tiny", "--shards", shards], pretrained
    return ["finetune", "--pretrained", pretrained, "--shards", labelled, "--steps", 100], finetuned


def at_step(monkeypatch, number, action):
    take_step = Stepper.__call__

    def disturbed(self, step, loaded):
        if step == number:
            action()
        return take_step(self, step, loaded)

    monkeypatch.setattr(Stepper, "__call__", disturbed)


def crash():
    raise MemoryError


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_a_checkpoint_and_resuming_gives_the_same_run(
    toll, case, tmp_path, monkeypatch, number
):
    words, undisturbed = case
    with monkeypatch.context() as patch:
        at_step(patch, 12, lambda: signal.raise_signal(number))
        assert toll(*words, "--out", tmp_path).exit_code == 128 + number
    assert len(log_of(tmp_path)) == 13
    assert "Resuming after step 13" in toll(*words, "--out", tmp_path).stderr
    assert_same_run(tmp_path, undisturbed)


@pytest.mark.parametrize(("setting", "saved"), [("checkpoint_steps=5", 10), ("checkpoint_minutes=1e-9", 12)])
def test_checkpoints_come_by_step_and_by_the_clock(
    toll, shards, pretrained, tmp_path, monkeypatch, setting, saved
):
    words = ["pretrain", "--preset", "tiny", "--shards", shards, "--out", tmp_path]
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        at_step(patch, 12, crash)
        toll(*words, "--set", setting)
    with (tmp_path / "metrics.jsonl").open("a") as log:
        log.write('{"step": 13, "lo')
    assert f"Resuming after step {saved}" in toll(*words).stderr
    assert_same_run(tmp_path, pretrained)


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_at_any_moment_loses_nothing(toll, case, tmp_path, seed):
    (words, undisturbed), draw = case, random.Random(seed)
    process = start(*words, "--out", tmp_path, "--set", "checkpoint_steps=1")
    wait_for_steps(process, tmp_path, draw.randrange(len(log_of(undisturbed)) - 15))
    time.sleep(draw.uniform(0, 0.05))
    assert not psutil.Process(process.pid).children()
    process.kill()
    assert finish(process)[0] == -signal.SIGKILL
    if (tmp_path / "checkpoint.pt").exists():
        assert weights_of(tmp_path).keys() == weights_of(undisturbed).keys()
    assert toll(*words, "--out", tmp_path).exit_code == 0
    assert_same_run(tmp_path, undisturbed)


def test_a_finished_run_is_left_alone(toll, case):
    words, run = case
    before = {path: path.stat().st_mtime_ns for path in run.glob("*.pt")}, log_of(run)
    assert "already finished" in toll(*words, "--out", run).stderr
    assert ({path: path.stat().st_mtime_ns for path in run.glob("*.pt")}, log_of(run)) == before


def test_other_settings_or_shards_are_refused_with_the_difference(toll, shards, labelled, pretrained):
    words = ["pretrain", "--preset", "tiny", "--out", pretrained, "--shards"]
    assert "layout.points: 8 there, 9 now" in refusal(toll(*words, shards, "--set", "layout.points=9"))
    assert "(shards: " in refusal(toll(*words, min(shards.glob("*.parquet"))))
    assert "(command: pretrain there, finetune now)" in refusal(toll("finetune", *words[1:], labelled))


def test_the_starting_run_is_known_by_its_weights_not_its_path(
    toll, labelled, pretrained, finetuned, tmp_path
):
    words = ["finetune", "--shards", labelled, "--steps", 100, "--out", finetuned, "--pretrained"]
    assert "already finished" in toll(*words, shutil.copytree(pretrained, tmp_path / "moved")).stderr
    assert "starting weights" in refusal(toll(*words, shutil.copytree(finetuned, tmp_path / "other")))


def test_another_seed_is_another_run(toll, shards, pretrained, tmp_path):
    toll("pretrain", "--preset", "tiny", "--shards", shards, "--out", tmp_path, "--seed", 1, "--steps", 1)
    assert losses_of(tmp_path)[0] != losses_of(pretrained)[0]


def test_a_folder_in_use_or_with_other_files_is_refused(toll, shards, tmp_path):
    words = ["pretrain", "--preset", "tiny", "--shards", shards, "--out", tmp_path]
    with lock_folder(tmp_path):
        assert "another process" in refusal(toll(*words))
    (tmp_path / "metrics.jsonl").write_text("mine")
    assert "holds files but no run" in refusal(toll(*words))
    assert (tmp_path / "metrics.jsonl").read_text() == "mine"


def test_tensorboard_gets_the_logged_figures(toll, shards, tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    toll(
        "pretrain",
        "--preset",
        "tiny",
        "--shards",
        shards,
        "--out",
        tmp_path,
        "--steps",
        3,
        "--set",
        "tensorboard=true",
    )
    board = events.EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.value for event in board.Scalars("training/loss")] == pytest.approx(
        [x for _, x in losses_of(tmp_path)]
    )
    assert [event.step for event in board.Scalars("held_out/loss")] == [0, 3]

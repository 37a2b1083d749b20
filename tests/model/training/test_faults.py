import json
import resource
import shutil
import signal

import pytest
import torch

from tests.model.builders import assert_same_run, log_of, refusal, tiny, weights_of
from toll_data.shards import find_shards
from toll_model.pretraining.task import Pretraining
from toll_model.training.batches import load
from toll_model.training.plan import Plan
from toll_model.training.stepper import Stepper


@pytest.fixture
def pretrain(toll, shards, tmp_path):
    return lambda *more: toll(
        "pretrain", "--preset", "tiny", "--shards", shards, "--out", tmp_path / "run", *more
    )


@pytest.mark.parametrize("where", ["input", "gradient"])
def test_a_step_that_is_not_finite_changes_nothing(shards, where):
    task = Pretraining(tiny(), find_shards([shards]))
    plan = Plan(task.config, task.rows)
    stepper = Stepper(task, plan, torch.device("cpu"))
    stepper(0, load(task, plan, 0))

    def state():
        moments = [tensor for kept in stepper.optimizer.state.values() for tensor in kept.values()]
        return [tensor.clone() for tensor in [*task.model.state_dict().values(), *moments]]

    before, loaded = state(), load(task, plan, 1)
    if where == "input":
        loaded.batch.warped[0] = torch.nan
    else:
        task.model.backbone.network.gru.bias_ih.register_hook(lambda gradient: gradient / 0)
    assert stepper(1, loaded)["skipped"]
    torch.testing.assert_close(state(), before, rtol=0, atol=0)


def test_lasting_trouble_stops_the_run_and_says_where(pretrain, tmp_path, monkeypatch):
    finite = Pretraining.batch
    calls = iter(range(1000))

    def spoilt(self, scenes, rng):
        batch = finite(self, scenes, rng)
        if self.model.training and next(calls) >= 4:
            batch.points.fill_(torch.inf)
        return batch

    monkeypatch.setattr(Pretraining, "batch", spoilt)
    message = refusal(pretrain("--set", "checkpoint_steps=1"))
    assert "step 14, after 10 steps in a row that were not finite (loss, shape" in message
    assert "scene0" in message
    assert all(tensor.isfinite().all() for tensor in weights_of(tmp_path / "run").values())
    assert [line["loss"] is None for line in log_of(tmp_path / "run")] == [False] * 4 + [True] * 9


def test_report_reads_a_run_with_a_skipped_step(toll, pretrain, tmp_path, monkeypatch):
    finite, calls = Pretraining.batch, iter(range(1000))

    def spoilt_once(self, scenes, rng):
        batch = finite(self, scenes, rng)
        if self.model.training and next(calls) == 1:
            batch.points.fill_(torch.inf)
        return batch

    monkeypatch.setattr(Pretraining, "batch", spoilt_once)
    pretrain("--steps", 3)
    assert [line.get("skipped") for line in log_of(tmp_path / "run")] == [None, True, None]
    result = toll("report", tmp_path / "run", "--html", tmp_path / "report.html")
    assert result.exit_code == 0, result.output


def test_a_full_disk_keeps_the_last_checkpoint(pretrain, pretrained, tmp_path, monkeypatch):
    take_step, limits = Stepper.__call__, resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN  # so the limit acts as a full disk does

    def filling(self, step, loaded):
        if step == 7:
            resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
        return take_step(self, step, loaded)

    with monkeypatch.context() as patch:
        patch.setattr(Stepper, "__call__", filling)
        try:
            result = pretrain("--set", "checkpoint_steps=5")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "checkpoint.pt: File too large" in refusal(result)
    assert "Resuming after step 5" in pretrain().stderr
    assert_same_run(tmp_path / "run", pretrained)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--shards", "absent/*.parquet"], "absent/*.parquet"),
        (["--shards", __file__], "not a shard"),
        (["--device", "cuda:99"], "no device 'cuda:99'"),
        (["--preset", "huge"], "paper, small, tiny"),
        (["--recipe", "secret"], "default, paper"),
        (["--set", "epochs"], "KEY=VALUE"),
        (["--set", "epoch=3"], "Did you mean 'epochs'"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--config", __file__], "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_folder(pretrain, tmp_path, words, message):
    assert message in refusal(pretrain(*words))
    assert not (tmp_path / "run").exists()


def newer(run):
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(manifest | {"format_version": 99, "config": "another shape"}))


def flip_a_weight(run):
    content = bytearray((run / "checkpoint.pt").read_bytes())
    content[content.index(weights_of(run)["backbone.network.gru.weight_ih"].numpy().tobytes())] ^= 1
    (run / "checkpoint.pt").write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (newer, "format 99"),
        (flip_a_weight, "damaged"),
        (lambda run: (run / "run.json").write_text("{"), "run.json"),
        (
            lambda run: (run / "checkpoint.pt").write_bytes((run / "checkpoint.pt").read_bytes()[:9999]),
            "damaged",
        ),
        (lambda run: torch.save({"weights": 1}, run / "checkpoint.pt"), "not a checkpoint"),
    ],
)
def test_a_damaged_run_is_named_and_left_as_it_is(
    toll, pretrain, shards, pretrained, tmp_path, damage, message
):
    run = shutil.copytree(pretrained, tmp_path / "run")
    damage(run)
    before = {path: path.read_bytes() for path in run.iterdir()}
    assert message in refusal(toll("recover", run, "--shards", shards))
    assert message in refusal(pretrain())
    assert {path: path.read_bytes() for path in run.iterdir()} == before

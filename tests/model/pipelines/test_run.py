import csv
import json
import os
import random
import shutil
import statistics
import time
from pathlib import Path

import pytest

from tests.model.builders import refusal
from tests.model.processes import finish, start
from toll_model.training import fingerprints

SHIPPED = Path(__file__).parents[3] / "pipelines"
COMPARISONS = sorted({path.stem for path in SHIPPED.glob("*.toml")} - {"common", "demo"})
KILLS = int(os.environ.get("TOLL_KILLS", 1))

PIPELINE = """
extends = "common.toml"
seeds = [0, 1]
columns = ["object/A@5"]
[variants]
"=scratch | <b>[red]" = { start = [] }
pretrained = {}
"""


@pytest.fixture
def words(tmp_path, sized):
    shutil.copy(SHIPPED / "common.toml", tmp_path)
    (tmp_path / "mine.toml").write_text(PIPELINE)
    return ["run", tmp_path / "mine.toml", *sized, "--out", tmp_path / "my runs"]


def commands_run(result):
    assert result.exit_code == 0, result.output
    return [line.split()[2] for line in result.stderr.splitlines() if line.startswith("[")]


def test_shared_steps_run_once_and_the_tables_hold_means_over_seeds(toll, words, tmp_path):
    result = toll(*words)
    assert commands_run(result) == ["finetune", "evaluate"] * 2 + ["pretrain"] + ["finetune", "evaluate"] * 2
    folders = [
        Path(line.split("'")[1]) for line in result.stderr.splitlines() if "toll-model evaluate" in line
    ]
    assert [json.loads((folder / "run.json").read_text())["config"]["seed"] for folder in folders] == [
        0,
        1,
        0,
        1,
    ]
    evaluations = (
        toll("evaluate", folder, "--shards", words[7].partition("=")[2], "--json") for folder in folders[2:]
    )
    scores = [json.loads(evaluation.stdout)["object/A@5"] for evaluation in evaluations]
    scratch, pretrained = csv.DictReader((tmp_path / "my runs/mine.csv").read_text().splitlines())
    assert float(pretrained["object/A@5 mean"]) == pytest.approx(statistics.mean(scores))
    assert float(pretrained["object/A@5 std"]) == pytest.approx(statistics.stdev(scores))

    assert scratch["variant"] == "'=scratch | <b>[red]"
    assert r"| =scratch \| \<b\>\[red\] | 2 |" in (tmp_path / "my runs/mine.md").read_text()
    assert "=scratch | <b>[red]" in result.stdout
    assert "Synthetic" in result.stdout


def test_only_what_has_changed_is_run_again(toll, words, shards, tmp_path, monkeypatch):
    own = shutil.copytree(shards, tmp_path / "shards")
    words += ["--set", f"shards={own}", "--only", 2]
    everything = ["pretrain", "finetune", "evaluate"]
    assert commands_run(toll(*words)) == everything
    assert commands_run(toll(*words)) == []
    assert [line.split("\t")[3] for line in toll(*words, "--list").stdout.splitlines()] == [
        "to do",
        "to do",
        "finished",
        "to do",
    ]
    assert not (tmp_path / "my runs/mine.md").exists()
    assert commands_run(toll(*words, "--set", "finetune_options=--steps 1")) == everything[1:]
    assert commands_run(toll(*words, "--fresh")) == everything
    max(own.glob("*.parquet")).unlink()
    assert commands_run(toll(*words)) == everything
    monkeypatch.setattr(fingerprints, "of_code", lambda: "edited")
    assert commands_run(toll(*words)) == everything


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_pipeline_carries_on_to_the_same_table(toll, words, tmp_path, seed):
    undisturbed, draw = toll(*words, "--out", tmp_path / "undisturbed").stdout, random.Random(seed)
    process, jobs = start(*words), draw.randint(1, 6)
    while len(list(tmp_path.glob("my runs/jobs/*"))) < jobs:
        assert process.poll() is None
        time.sleep(0.005)
    time.sleep(draw.uniform(0, 0.1))
    process.kill()
    finish(process)
    assert toll(*words).stdout == undisturbed
    assert (tmp_path / "my runs/mine.csv").read_text() == (tmp_path / "undisturbed/mine.csv").read_text()


@pytest.mark.usefixtures("loopback")
def test_gpus_trains_in_several_processes(toll, words, capfd):
    assert commands_run(toll(*words, "--only", 0, "--gpus", 2)) == ["finetune", "evaluate"]
    assert "in 2 processes" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ('[steps]\nevaluate = "rm -r {out}"', "must be a command of"),
        ('[steps]\nevaluate = "toll-model evaluate {nowhere}"', "{nowhere}"),
        ('[values]\nstart = ["{evaluate}"]', "depends on itself"),
        ("other = { strat = [] }", "Did you mean 'start'"),
    ],
)
def test_mistakes_are_found_before_anything_runs(toll, words, tmp_path, extra, message):
    (tmp_path / "mine.toml").write_text(PIPELINE + extra)
    assert message in refusal(toll(*words))
    assert not (tmp_path / "my runs").exists()


@pytest.fixture(scope="module")
def shared_out(tmp_path_factory):
    return tmp_path_factory.mktemp("pipelines")


@pytest.mark.parametrize("name", COMPARISONS)
def test_each_shipped_comparison_runs(toll, sized, shared_out, tmp_path, name):
    (tmp_path / "common.toml").write_text((SHIPPED / "common.toml").read_text().replace("[0, 1, 2]", "[0]"))
    words = ["run", shutil.copy(SHIPPED / f"{name}.toml", tmp_path), *sized, "--out", shared_out]
    result = toll(*words)
    assert result.exit_code == 0, result.output
    assert not commands_run(toll(*words))
    rows = list(csv.reader((shared_out / f"{name}.csv").read_text().splitlines()))[1:]
    assert len(rows) > 1
    assert len({tuple(row[1:]) for row in rows}) > 1


def test_the_demo_pipeline_runs_from_nothing(toll, tmp_path):
    result = toll("run", SHIPPED / "demo.toml", "--set", "rooms=3", "--set", "steps=2", "--out", tmp_path)
    assert commands_run(result)[:3] == ["synth", "build-3dssg", "finetune"]
    assert "pretrained" in result.stdout

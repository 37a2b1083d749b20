import json

import numpy as np
import pytest

from tests.model.builders import chain, json_of, log_of, refusal, scenes_of
from toll_data.shards import find_shards, read_shard
from toll_model.pretraining.recovery import Recovery
from toll_model.pretraining.recovery_errors import summarise


def facts_of(run):
    return json.loads((run / "run.json").read_text())["facts"]


def test_pretraining_logs_each_step_and_the_held_out_loss_falls(pretrained):
    log, held_out = log_of(pretrained), log_of(pretrained, "validation.jsonl")
    assert [line["step"] for line in log] == list(range(1, 31))
    assert all(line["objects"] >= 16 and line["seconds"] > 0 for line in log)
    assert held_out[-1]["loss"] < 0.95 * held_out[0]["loss"]
    facts = facts_of(pretrained)
    assert facts["held_out_rooms"]
    assert not set(facts["held_out_rooms"]) & set(facts["training_rooms"])


def test_files_patterns_and_folders_name_the_same_run(toll, shards, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = sorted(shards.glob("*.parquet"))
    assert len(files) > 1
    first = toll("pretrain", "--shards", *files, "--preset", "tiny", "--steps", 2)
    assert "Preset tiny, recipe default, device" in first.stderr
    assert "synthetic" in first.stderr
    for words in (
        ["--shards", shards],
        ["--shards", shards / "*.parquet"],
        [f"--shards={files[0]}", *files[1:]],
    ):
        assert "already finished" in toll("pretrain", "--steps", 2, *words, "--preset", "tiny").stderr
    assert "Finished" in toll("pretrain", "--shards", files[0], "--preset", "tiny", "--steps", 2).stderr
    assert len(list((tmp_path / "runs").iterdir())) == 2


def test_sources_and_a_fraction_choose_the_rooms(toll, shards, tmp_path):
    words = [
        "pretrain",
        "--shards",
        shards,
        "--preset",
        "tiny",
        "--steps",
        1,
        "--out",
        tmp_path,
        "--set",
        "held_out=0",
    ]
    assert "only from scannet, scannetpp" in refusal(toll(*words, "--set", "sources=3rscan"))
    assert toll(*words, "--set", "sources=scannet", "--set", "data_fraction=0.5").exit_code == 0
    assert [room[:5] for room in facts_of(tmp_path)["training_rooms"]] == ["scene"] * 4


def test_validation_shards_are_refused(toll, labelled, tmp_path):
    assert "validation rooms" in refusal(toll("pretrain", "--shards", labelled, "--out", tmp_path))


def test_recover_uses_the_held_out_rooms_and_repeats_itself(toll, pretrained, shards):
    rooms = facts_of(pretrained)["held_out_rooms"]
    rows = [row for path in find_shards([shards]) for row in read_shard(path) if row.room in rooms]
    words = ("recover", pretrained, "--shards", shards, "--steps", 5)
    figures = json_of(toll(*words, "--json"))
    assert (figures["subgraphs"], figures["objects"]) == (len(rows), sum(len(row.label) - 1 for row in rows))
    assert figures == json_of(toll(*words, "--json"))
    assert figures["centroid_error_m"] != json_of(toll(*words, "--json", "--hide-edges"))["centroid_error_m"]
    assert f"{figures['centroid_error_m']:.3f} m" in toll(*words).stdout


@pytest.mark.parametrize(
    "setting", ["layout.mode=coupled", "layout.decoder=autoencoder", "layout.diffusion_steps=20"]
)
def test_recover_serves_each_decoder_with_ancestral_sampling(toll, shards, tmp_path, setting):
    toll(
        "pretrain", "--shards", shards, "--preset", "tiny", "--steps", 1, "--set", setting, "--out", tmp_path
    )
    figures = json_of(
        toll("recover", tmp_path, "--shards", shards, "--sampler", "ancestral", "--subgraphs", 1, "--json")
    )
    assert figures["subgraphs"] == 1
    assert 0 < figures["chamfer_m"] < 100


def test_recover_refuses_runs_without_a_layout(toll, shards, finetuned, tmp_path):
    toll(
        "pretrain",
        "--shards",
        shards,
        "--preset",
        "tiny",
        "--steps",
        1,
        "--set",
        "layout.mode=off",
        "--out",
        tmp_path,
    )
    assert "recovers no layout" in refusal(toll("recover", tmp_path, "--shards", shards))
    assert "a run of `finetune`" in refusal(toll("recover", finetuned, "--shards", shards))


def test_recovery_errors_of_known_mistakes():
    cube = np.array([[x, y, z] for x in (0, 2) for y in (0, 2) for z in (0, 2)], float) - 1
    truth = scenes_of(chain(3), points=np.stack([cube, cube + 3, cube - 4]))
    found = np.stack([cube + 9, cube + np.array([3.5, 3, 3]), cube * 0.5 - 4])  # the anchor does not count
    figures = summarise([Recovery(truth, np.array([0, 1, 2]), {1: found})])
    assert figures["centroid_error_m_by_hop"] == {"1": 0.5, "2": 0}
    assert [
        figures[name] for name in ("centroid_error_m", "size_error_m", "box_iou", "chamfer_m")
    ] == pytest.approx([0.25, 0.5, (6 / 10 + 1 / 8) / 2, (0.5 + 0.75**0.5) / 2])

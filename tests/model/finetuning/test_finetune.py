import json
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
import torch

from tests.model.builders import complete, json_of, log_of, refusal, scenes_of, tiny, weights_of
from toll_data.shards import ShardHeader, find_shards, read_shard, shard_info, write_shard
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.heads import Heads, positive_weights, predicate_loss
from toll_model.finetuning.task import Finetuning
from toll_model.graphs.view import open_view
from toll_model.nn.graph_network import Features
from toll_model.nn.weights import under
from toll_model.training.optimizer import optimizer_for

GOLDEN = Path(__file__).parents[4] / "shared/data/metrics"


def rewritten(labelled, out, row=lambda row: row, header=lambda info: {}):
    for path in find_shards([labelled]):
        info = shard_info(path)
        fields = msgspec.structs.asdict(info) | header(info)
        write_shard(out / path.name, map(row, read_shard(path)), msgspec.convert(fields, ShardHeader))
    return out


def test_finetuning_learns_and_evaluate_gives_the_last_validation(toll, finetuned, labelled, tmp_path):
    scores = json_of(
        toll("evaluate", finetuned, "--shards", labelled, "--json", "--save-scores", tmp_path / "s.npz")
    )
    before, *_, after = log_of(finetuned, "validation.jsonl")
    assert scores["object/A@1"] == after["object/A@1"] > before["object/A@1"] + 15
    assert (scores["checkpoint"], scores["step"], scores["synthetic"]) == ("last", 100, True)
    assert {"object/A@1", "predicate/mA@1"} <= log_of(finetuned)[-1].keys()
    assert json_of(toll("score", tmp_path / "s.npz", "--json")).items() <= scores.items()


def test_the_best_epoch_is_there_on_request_and_labelled(toll, labelled, tmp_path, monkeypatch):
    figures = iter([90.0, 10.0, 30.0, 20.0])  # the first is of the untrained model
    monkeypatch.setattr(Finetuning, "validate", lambda self, device: {"triplet/mA@50": next(figures)})
    toll(
        "finetune",
        "--preset",
        "tiny",
        "--shards",
        labelled,
        "--out",
        tmp_path,
        "--set",
        "validations=3",
        "--set",
        "batch_size=99",
    )
    words = ["evaluate", tmp_path, "--shards", labelled, "--best"]
    assert json_of(toll(*words, "--json"))["step"] == 20
    assert "the best by validation score" in toll(*words).stdout


@pytest.mark.parametrize("weights", ["student", "teacher"])
def test_mlp_only_leaves_the_backbone_unchanged_with_its_statistics(
    toll, labelled, pretrained, tmp_path, weights
):
    words = ["--pretrained", pretrained, "--protocol", "mlp-only", "--set", f"pretrained_weights={weights}"]
    result = toll("finetune", "--shards", labelled, "--out", tmp_path, *words)
    start = under("backbone." if weights == "student" else "teacher.", weights_of(pretrained))
    assert f"Loaded {len(start)} tensors" in result.stderr
    torch.testing.assert_close(under("backbone.", weights_of(tmp_path)), start, rtol=0, atol=0)
    assert log_of(tmp_path)[-1]["loss"] < 0.9 * log_of(tmp_path)[0]["loss"]


def test_full_trains_the_parts_that_pretraining_left_and_says_which(toll, shards, labelled, tmp_path):
    toll(
        "pretrain",
        "--preset",
        "tiny",
        "--shards",
        shards,
        "--steps",
        1,
        "--set",
        "distillation.weight=0",
        "--recipe",
        "paper",
        "--out",
        tmp_path / "pre",
    )
    words = [
        "finetune",
        "--shards",
        labelled,
        "--pretrained",
        tmp_path / "pre",
        "--steps",
        2,
        "--out",
        tmp_path / "fine",
    ]
    assert "no teacher" in refusal(toll(*words, "--set", "pretrained_weights=teacher"))
    assert "Trained now: network.offset_bias, network.layers.0.attention" in toll(*words).stderr
    before, after = (under("backbone.", weights_of(tmp_path / run)) for run in ("pre", "fine"))
    unchanged = {name for name in before if before[name].equal(after[name]) and "num_batches" not in name}
    assert unchanged == {name for name in before if "gru" in name or "mask_token" in name}

    task = Finetuning(
        tiny({"pretrained": str(tmp_path / "pre"), "head_rate_scale": 3}, FinetuneConfig),
        find_shards([labelled]),
    )
    scale = {p: group["scale"] for group in optimizer_for(task).param_groups for p in group["params"]}
    names = ["backbone.relations.mlp.0", "backbone.network.layers.1.edge_update.out", "heads.objects.0"]
    assert [scale[task.model.get_submodule(name).weight] for name in names] == [0.5, 1, 3]


def test_the_size_comes_from_the_pretrained_run_and_a_mismatch_is_an_error(
    toll, labelled, pretrained, tmp_path
):
    words = [
        "finetune",
        "--shards",
        labelled,
        "--pretrained",
        pretrained,
        "--preset",
        "paper",
        "--steps",
        1,
        "--out",
        tmp_path,
    ]
    assert "does not fit the model" in refusal(toll(*words, "--set", "graph.width=64"))
    assert toll(*words).exit_code == 0
    config = json.loads((tmp_path / "run.json").read_text())["config"]
    assert (config["graph"]["width"], config["learning_rate"]) == (32, 1e-4)


def test_a_users_own_vocabulary_works_and_stays_text(toll, labelled, finetuned, tmp_path):
    own = rewritten(
        labelled,
        tmp_path / "own",
        lambda row: replace(
            row, label=[f"my {name}" for name in row.label], predicates=row.predicates[:, :2]
        ),
        lambda info: {
            "classes": [f"my {c}" for c in info.classes],
            "predicates": ["[red]on", "b\x1b[2J"],
            "seen_triplets": [],
        },
    )
    toll("finetune", "--preset", "tiny", "--shards", own, "--steps", 2, "--out", tmp_path / "run")
    table = toll("evaluate", tmp_path / "run", "--shards", own).stdout
    assert "[red]on" in table
    assert "\x1b" not in table
    assert "different classes" in refusal(toll("evaluate", finetuned, "--shards", own))


def test_leaks_and_wrong_inputs_are_refused(toll, shards, labelled, pretrained, finetuned, tmp_path):
    words = ["finetune", "--preset", "tiny", "--out", tmp_path / "run", "--shards"]
    one_room = rewritten(labelled, tmp_path / "one", lambda row: replace(row, room="hall"))
    assert "room hall is also in the training shards" in refusal(toll(*words, one_room))
    room = json.loads((pretrained / "run.json").read_text())["facts"]["training_rooms"][0]
    met = rewritten(labelled / "validation-*", tmp_path / "met", lambda row: replace(row, room=room))
    assert f"room {room} is also among" in refusal(
        toll(*words, labelled / "train-*", met, "--pretrained", pretrained)
    )
    assert f"room {room} is also among" in refusal(toll("evaluate", finetuned, "--shards", met))
    assert "build-3dssg" in refusal(toll(*words, shards))
    assert "is a validation shard" in refusal(toll("evaluate", finetuned, "--shards", labelled / "train-*"))
    assert "a run of `pretrain`" in refusal(toll("evaluate", pretrained, "--shards", labelled))
    assert "is not a run" in refusal(toll(*words, labelled, "--pretrained", tmp_path))


def test_cluster_takes_any_run_and_counts_each_related_pair_once(toll, pretrained, finetuned, labelled):
    rows = [row for path in find_shards([labelled / "validation-*"]) for row in read_shard(path)]
    for run in (pretrained, finetuned):
        figures = json_of(toll("cluster", run, "--shards", labelled, "--json"))
        assert figures["object"]["classes"] == sorted({name for row in rows for name in row.label})
        assert figures["edge"]["rows"] == sum(row.predicates.any(1).sum() for row in rows)
        assert np.sum(figures["edge"]["confusion"], 1) == pytest.approx(1, abs=1e-2)
        assert figures["object"]["ari"] > 0.1


@pytest.mark.skipif(not GOLDEN.exists(), reason="needs the benchmark evaluator's outputs")
def test_score_matches_the_benchmarks_evaluator(toll):
    expected = json.loads((GOLDEN / "expected.json").read_text())
    found = json_of(toll("score", GOLDEN / "inputs.npz", "--json"))
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_the_predicate_loss_by_hand():
    labels = torch.tensor([[1, 0], [1, 0]]).bool()
    common = 1 / (1 + np.log(3))
    assert predicate_loss(torch.zeros(2, 2), labels, torch.ones(2)) == pytest.approx(
        np.log(2) * (common + 1) / 2
    )
    assert predicate_loss(torch.zeros(2, 2), labels, torch.tensor([3.0, 9])) == pytest.approx(
        np.log(2) * (3 * common + 1) / 2
    )
    counted = np.arange(16)[:, None] < np.array([16, 4, 0])
    assert (positive_weights(counted, 0.5).tolist(), positive_weights(counted, 0).tolist()) == (
        [1, 2, 4],
        [1, 1, 1],
    )


@pytest.mark.parametrize("shortcut", [False, True])
def test_the_shortcut_lets_the_heads_learn_left_when_the_backbone_tells_nothing(shortcut):
    config, scenes = tiny({"shortcut": shortcut}, FinetuneConfig), scenes_of(complete(8))
    view = open_view(scenes.graph, scenes.descriptor.astype(np.float32))
    subject, target = view.at_ends(view.descriptor[:, :1])
    heads, left = Heads(config, 3, 1, 0).eval(), subject < target
    blank = Features(torch.zeros(8, config.graph.width), torch.zeros(len(left), config.graph.width))
    optimizer = torch.optim.Adam(heads.parameters(), 1e-2)
    for _ in range(100):
        optimizer.zero_grad()
        predicate_loss(heads(blank, view).predicates, left, torch.ones(1)).backward()
        optimizer.step()
    right_answers = ((heads(blank, view).predicates > 0) == left).float().mean()
    assert right_answers > 0.95 if shortcut else right_answers == 0.5

"""The real code path, with a tiny random CLIP and rendered frames."""

import shutil
import zipfile

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from tests.model.builders import json_of, log_of, refusal, tiny
from tests.model.finetuning.cameras import (
    HEIGHT,
    WIDTH,
    film,
    pose_towards,
    write_random_clip,
    write_sequence,
)
from toll_data.shards import find_shards, read_shard
from toll_data.sources.rscan import scan_folders
from toll_model.cli import main
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.oracle.clip import Clip
from toll_model.finetuning.oracle.feature_files import feature_files, write_feature
from toll_model.finetuning.oracle.frames import Frames
from toll_model.finetuning.oracle.multi_view import choose_frames
from toll_model.finetuning.task import Finetuning


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_random_clip(tmp_path_factory.mktemp("clip"))


@pytest.fixture(scope="module")
def filmed(toll, rooms, labelled, clip, tmp_path_factory):
    root = shutil.copytree(rooms / "3rscan", tmp_path_factory.mktemp("filmed") / "3rscan")
    for folder in scan_folders(root):
        film(folder)
    result = toll("clip-features", root, "--shards", labelled, "--clip", clip)
    assert result.exit_code == 0, result.output
    return root


@pytest.fixture
def task(labelled, filmed, clip, tmp_path):
    config = tiny({"model": "vlsat", "features": str(filmed), "clip": str(clip)}, FinetuneConfig)
    task = Finetuning(config, find_shards([labelled]))
    task.prepare(tmp_path, torch.device("cpu"))
    return task


def first_row(labelled):
    return next(read_shard(find_shards([labelled / "train-*"])[0]))


def first_batch(task):
    return task.batch(task.store.take(task.rows[:1]), np.random.default_rng(0))


def test_features_have_vlsats_names_and_reach_their_objects(task, filmed, labelled):
    row = first_row(labelled)
    names = [
        f"instance_{i}_class_{name}_origin_view_mean.npy"
        for i, name in zip(row.instance, row.label, strict=True)
    ]
    stored = np.concatenate([np.load(filmed / row.scene / "multi_view" / name) for name in names])
    assert stored.shape == (len(names), 24)
    assert len(np.unique(stored, axis=0)) > 1
    assert np.array_equal(first_batch(task).images, stored)


def test_making_features_carries_on_and_names_scans_without_frames(toll, filmed, rooms, labelled, clip):
    words = ["--shards", labelled, "--clip", clip]
    path = next(filmed.glob("*/multi_view/*.npy"))
    before = path.read_bytes()
    path.unlink()
    result = toll("clip-features", rooms / "3rscan", "--out", filmed, *words)
    assert "1 scans have no features" in refusal(result)
    assert f"Skipped {path.parents[1].name}: its frames cannot be read" in result.stderr
    assert "Wrote 1 features" in toll("clip-features", filmed, *words).stderr
    assert path.read_bytes() == before


def test_text_starts_the_heads_and_triplet_targets_name_the_right_predicates(task, labelled, clip):
    row, store, embed = first_row(labelled), task.store, Clip(str(clip)).embed_texts
    heads = [task.model.heads.objects, task.model.oracle.heads.objects]
    for head in heads:
        torch.testing.assert_close(
            head.classes.weight, F.normalize(embed([f"a photo of a {c}" for c in store.classes]))
        )
    assert heads[0].log_scale is heads[1].log_scale
    assert {0, 1, 2} <= set(row.predicates.sum(1))
    for u, v, labels, target in zip(
        row.edge_src, row.edge_dst, row.predicates, first_batch(task).texts, strict=True
    ):
        related = [
            f"a point cloud of a {row.label[u]} {name} a {row.label[v]}"
            for name in np.array(store.predicate_names)[labels]
        ]
        wanted = embed(
            related or [f"the {row.label[u]} and the {row.label[v]} has no relation in the point cloud"]
        ).mean(0)
        assert torch.cosine_similarity(target, wanted, 0) > 1 - 1e-5


def test_mirrored_scenes_get_mirrored_sentences(labelled, filmed, clip, tmp_path):
    config = tiny(
        {"model": "vlsat", "features": str(filmed), "clip": str(clip), "mirror": True}, FinetuneConfig
    )
    task = Finetuning(config, find_shards([labelled]))
    task.prepare(tmp_path, torch.device("cpu"))
    scenes = task.store.take(task.rows[:1])
    batches = [task.batch(scenes, np.random.default_rng(seed)) for seed in range(6)]
    assert any(not batch.predicates.equal(batches[0].predicates) for batch in batches)
    for batch in batches:
        assert (
            (batch.predicates != batches[0].predicates).any(1).equal((batch.texts != batches[0].texts).any(1))
        )


def test_the_oracle_reaches_the_3d_network_through_gradients_alone(task):
    model, batch = task.model.eval(), first_batch(task)
    terms, outputs = model(batch)
    assert torch.equal(outputs["object_logits"], model.classify(batch.points, batch.view).objects)
    for name in ("oracle_object", "oracle_predicate", "mimic", "triplet"):
        assert torch.autograd.grad(
            terms[name], model.backbone.objects.embedding.out.weight, retain_graph=True
        )[0].any()
    sum(terms.values()).backward()
    assert all(parameter.grad.any() for parameter in model.parameters() if parameter.requires_grad)
    assert not any(parameter.requires_grad for parameter in model.oracle.adapter.parameters())


def test_the_adapter_has_learned_to_name_objects(task):
    guidance = task.guidance

    def loss(features):
        return F.cross_entropy(
            F.normalize(features) @ F.normalize(guidance.class_text).T / 0.07,
            torch.from_numpy(guidance.image_class),
        )

    assert loss(task.model.oracle.adapter(guidance.images)) < loss(guidance.images) - 0.1


@pytest.mark.parametrize(
    ("protocol", "start"), [("full", False), ("full", True), ("mlp-only", False), ("mlp-only", True)]
)
def test_it_trains_under_both_protocols_and_scores_without_images(
    toll, labelled, filmed, clip, pretrained, tmp_path, protocol, start
):
    features = shutil.copytree(filmed, tmp_path / "features", ignore=shutil.ignore_patterns("*.ply", "*.zip"))
    words = [
        "--model",
        "vlsat",
        "--features",
        features,
        "--clip",
        clip,
        "--protocol",
        protocol,
        "--out",
        tmp_path / "run",
    ]
    toll("finetune", "--preset", "tiny", "--shards", labelled, *words, *["--pretrained", pretrained] * start)
    shutil.rmtree(features)
    log = log_of(tmp_path / "run")
    assert log[-1]["loss"] < 0.7 * log[0]["loss"]
    assert (
        json_of(toll("evaluate", tmp_path / "run", "--shards", labelled, "--json"))["object/A@1"] > 10
    )  # chance is 2


def test_missing_or_unfit_features_stop_it(toll, labelled, filmed, clip, tmp_path):
    words = [
        "finetune",
        "--preset",
        "tiny",
        "--shards",
        labelled,
        "--model",
        "vlsat",
        "--out",
        tmp_path / "run",
    ]
    assert "clip-features" in main.commands
    assert "toll-model clip-features" in refusal(toll(*words))
    assert "toll-model clip-features" in refusal(toll(*words, "--features", tmp_path))
    assert "Cannot load CLIP" in refusal(toll(*words, "--features", filmed, "--clip", tmp_path))
    assert "have 24 numbers" in refusal(
        toll(*words, "--features", filmed, "--clip", write_random_clip(tmp_path / "wide", 40))
    )
    row = first_row(labelled)
    write_feature(tmp_path, row.scene, row.instance[0], "floor", np.array([{}], object))
    assert "not a plain array" in refusal(toll(*words, "--features", tmp_path, "--clip", clip))


def test_names_from_data_never_choose_the_folder(tmp_path):
    write_feature(tmp_path / "out", "..", 3, "../../shelf/unit", np.ones(4))
    assert [path.parents[2] for path in tmp_path.rglob("*.npy")] == [tmp_path / "out"]
    assert list(feature_files(tmp_path / "out", "..")) == [3]


@pytest.mark.parametrize("unpacked", [False, True])
def test_frames_are_turned_upright_and_see_only_what_lies_ahead(tmp_path, unpacked):
    image = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    image[:, :8] = 255  # the left edge, which is up
    poses = [pose_towards(np.array([x, 0.0, 0]), np.zeros(3)) for x in (1, -1)]
    write_sequence(tmp_path, [*poses, np.full((4, 4), -np.inf)], [image] * 3)
    if unpacked:
        zipfile.ZipFile(tmp_path / "sequence.zip").extractall(tmp_path / "sequence")
        (tmp_path / "sequence.zip").unlink()
    frames = Frames(tmp_path)
    assert frames.share_in_view(np.array([[2, 0, 0], [2, 0, 1.5], [2, 1.5, 0], [-2, 0, 0]])).tolist() == [
        0.5,
        0.25,
    ]
    upright = np.array(next(frames.upright_images()))
    assert upright.shape == (WIDTH, HEIGHT, 3)
    assert upright[0].min() > 200 > upright[-1].max()


def test_frames_are_chosen_by_likeness_then_by_view_then_blindly():
    likeness = np.array([0.1, 0.9, 0.8, 0.7, 0.2])
    assert choose_frames(likeness, np.array([1, 0, 0.1, 0.5, 1]), 3).tolist() == [2, 3]
    assert choose_frames(likeness, np.array([0.2, 0, 0, 0, 0.6]), 3).tolist() == [4, 0]
    assert choose_frames(likeness, np.zeros(5), 3).tolist() == [1, 2, 3]

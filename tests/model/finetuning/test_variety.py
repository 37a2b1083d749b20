"""Mirrors, stretches and swivels."""

import numpy as np
import pytest
import torch

from tests.model.builders import backbone_of, complete, scenes_of, tiny
from toll_data.descriptor import CENTROID, EXTENT, describe
from toll_data.shards import find_shards
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.heads import Heads
from toll_model.finetuning.jitter import jittered
from toll_model.finetuning.labels import LabelledStore
from toll_model.finetuning.mirror import Mirror
from toll_model.finetuning.model import Classifier
from toll_model.graphs.topology import ends_of
from toll_model.graphs.view import open_view

NAMES = ["higher than", "left", "behind", "right", "front"]


@pytest.fixture
def store(labelled):
    return LabelledStore(find_shards([labelled]), 1024)


def before_and_after(store, **settings):
    scenes = store.take(np.arange(8))
    return scenes, jittered(scenes, store, tiny(settings, FinetuneConfig), np.random.default_rng(0))


def test_a_swivel_turns_some_objects_where_they_stand(store):
    before, after = before_and_after(store, swivel=0.5)
    kept = [0, 1, 2, 5, 8]  # the centroid, and the spread and extent along z
    assert after.descriptor[:, kept] == pytest.approx(before.descriptor[:, kept], abs=1e-4)
    assert 0.2 < np.isclose(after.descriptor, before.descriptor, atol=1e-4).all(1).mean() < 0.8
    assert describe(after.points) == pytest.approx(after.descriptor, rel=1e-3, abs=1e-4)


def test_a_stretch_stays_in_bounds_and_keeps_every_direction(store):
    before, after = before_and_after(store, stretch=0.2)
    grown = np.log(after.descriptor[:, EXTENT] / before.descriptor[:, EXTENT])
    assert 0.2 < np.abs(grown).max() < 0.401
    old, new = (np.subtract(*s.descriptor[ends_of(s.graph).T, CENTROID]) for s in (before, after))
    apart = np.abs(old) > 0.01
    assert 0.1 < np.abs(np.log(new[apart] / old[apart])).max() < 0.201


def test_an_unknown_predicate_turns_both_off(store):
    store.predicate_names = ["faces", *store.predicate_names[1:]]
    before, after = before_and_after(store, stretch=0.2, swivel=1)
    assert after is before


@pytest.mark.parametrize("averaged", [False, True])
@pytest.mark.parametrize(("axis", "columns"), [(0, [0, 3, 2, 1, 4]), (1, [0, 1, 4, 3, 2])])
def test_averaged_scores_follow_a_mirror_exactly(averaged, axis, columns):
    config, scenes = tiny({"mirror_scores": averaged}, FinetuneConfig), scenes_of(complete(4))
    model = Classifier(config, backbone_of(config), Heads(config, 3, 5, 0), NAMES).double().eval()
    objects, mirrored = model.backbone.objects(torch.from_numpy(scenes.points)), scenes.descriptor.copy()
    mirrored[:, axis] *= -1
    here, there = (
        model.logits_of(objects, open_view(scenes.graph, d)) for d in (scenes.descriptor, mirrored)
    )
    assert here.objects.allclose(there.objects) == averaged
    assert here.predicates.allclose(there.predicates[:, columns]) == averaged
    assert not here.predicates.allclose(there.predicates)


def test_mirrored_labels_stay_true():
    def labels_of(scenes):
        subject, target = scenes.descriptor[ends_of(scenes.graph).T, :3]
        x, y, z = (subject - target).T
        return np.stack([z > 0, x < 0, y > 0, x > 0, y < 0], 1)

    scenes = scenes_of(*[complete(3)] * 20)
    mirrored, labels = Mirror(NAMES)(scenes, labels_of(scenes), np.random.default_rng(0))
    assert np.array_equal(labels, labels_of(mirrored))
    assert describe(mirrored.points) == pytest.approx(mirrored.descriptor)
    assert len(np.unique(mirrored.descriptor[:, :3] / scenes.descriptor[:, :3], axis=0)) == 4
    untouched, _ = Mirror(["north of", *NAMES[1:]])(scenes, labels_of(scenes), np.random.default_rng(0))
    assert np.array_equal(untouched.points, scenes.points)

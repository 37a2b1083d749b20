"""Varies sizes and headings, so that a few rooms cannot be learned by heart. Scenes are never turned."""

from dataclasses import replace

import numpy as np

from toll_data.descriptor import CENTROID, describe
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.labels import LabelledStore
from toll_model.graphs.store import Scenes
from toll_model.graphs.topology import owners_of
from toll_model.graphs.turns import turns_about_z
from toll_model.metrics.vocabulary import GROUP_OF


def jittered(
    scenes: Scenes, store: LabelledStore, config: FinetuneConfig, rng: np.random.Generator
) -> Scenes:
    """Each object swivels and stretches about its own centroid, then each scene stretches as a whole.

    A predicate that the benchmark lacks might be "faces" or "within a metre", so any turns this off.
    """
    if not (config.stretch or config.swivel) or not set(store.predicate_names) <= GROUP_OF.keys():
        return scenes
    points, count = store.points[scenes.nodes], len(scenes.nodes)  # all of them, as descriptors need
    own, shared = (
        np.exp(rng.uniform(-config.stretch, config.stretch, (rows, 1, 3))).astype(points.dtype)
        for rows in (count, scenes.graph.batch_size)
    )
    shared = shared[owners_of(scenes.graph)]
    turns = turns_about_z(rng.uniform(0, 2 * np.pi, count) * (rng.random(count) < config.swivel))
    centroid = scenes.descriptor[:, None, CENTROID]
    points = (points - centroid) @ (turns * own * shared) + centroid * shared
    drawn = points.take(rng.permutation(points.shape[1])[: store.points_used], axis=1)
    return replace(scenes, points=drawn, descriptor=describe(points))

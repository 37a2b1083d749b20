"""Mirrors scenes, and their direction labels with them. Turning a scene would falsify those."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from toll_data.descriptor import CENTROID
from toll_model.graphs.store import Scenes
from toll_model.graphs.topology import ends_of, owners_of
from toll_model.graphs.view import View
from toll_model.metrics.vocabulary import DIRECTIONS, GROUP_OF

OPPOSITES = (DIRECTIONS[:2], DIRECTIONS[2:])  # along x, along y


class Mirror:
    def __init__(self, predicates: list[str]) -> None:
        """Only the benchmark's predicates are known to survive a mirror: any other name turns it off."""
        self.columns = len(predicates)
        self.swaps: dict[int, np.ndarray] = {}  # by axis, each column's column in the mirror
        for axis, pair in enumerate(OPPOSITES):
            if set(pair) <= set(predicates) <= GROUP_OF.keys():
                opposite = dict(zip(pair, reversed(pair), strict=True))
                self.swaps[axis] = np.array(
                    [predicates.index(opposite.get(name, name)) for name in predicates]
                )

    def labellings(self, labels: np.ndarray) -> list[np.ndarray]:
        """Between them, these hold every label that a mirror can give an edge."""
        return [labels, *(labels[:, swap] for swap in self.swaps.values())]

    def images(self, view: View) -> list[tuple[View, Tensor]]:
        """A centred view in every mirror, each with the columns [R] that undo the mirror in its scores."""
        images = [(view, np.arange(self.columns))]
        for axis, swap in self.swaps.items():
            sign = view.descriptor.new_ones(view.descriptor.shape[1])
            sign[CENTROID.start + axis] = -1
            images += [
                (replace(seen, descriptor=seen.descriptor * sign), undo[swap]) for seen, undo in images
            ]
        return [(seen, torch.from_numpy(undo).to(view.descriptor.device)) for seen, undo in images]

    def __call__(
        self, scenes: Scenes, labels: np.ndarray, rng: np.random.Generator
    ) -> tuple[Scenes, np.ndarray]:
        """Each graph is mirrored along each axis with even odds. `labels` is [E, R]."""
        sign = np.ones((len(scenes.points), 3), scenes.points.dtype)
        for axis, swap in self.swaps.items():
            mirrored = (rng.random(scenes.graph.batch_size) < 0.5)[owners_of(scenes.graph)]
            sign[mirrored, axis] = -1
            labels = np.where(mirrored[ends_of(scenes.graph)[:, :1]], labels[:, swap], labels)
        descriptor = scenes.descriptor.copy()
        descriptor[:, CENTROID] *= sign
        return replace(scenes, points=scenes.points * sign[:, None], descriptor=descriptor), labels

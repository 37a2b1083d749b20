"""Recovers subgraphs from one anchor each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from toll_data.errors import TollError
from toll_data.terminal import progress_bar
from toll_model.config.settings import PretrainConfig
from toll_model.graphs.store import Scenes, SubgraphStore, in_batches
from toll_model.graphs.topology import hops_from, symmetric
from toll_model.graphs.view import View
from toll_model.nn.weights import load_strictly, under
from toll_model.pretraining.decoders import Sampler
from toll_model.pretraining.layout import LAYOUTS
from toll_model.pretraining.views import anchored, draw_anchors
from toll_model.training.device import to_device
from toll_model.training.stored import StoredRun

FRAMES = 25  # denoising steps kept for showing


@dataclass(frozen=True)
class Recovery:
    """A batch, each subgraph in the frame whose origin is its anchor's centroid."""

    truth: Scenes
    hops: np.ndarray  # [N] 0 for anchors
    frames: dict[int, np.ndarray]  # [N, P, 3] after some of the denoising steps, the last among them

    @property
    def points(self) -> np.ndarray:
        return self.frames[max(self.frames)]


def single_anchor(scenes: Scenes, rng: np.random.Generator, hide_edges: bool) -> tuple[Scenes, View]:
    graph = symmetric(scenes.graph)
    known, anchor = draw_anchors(graph, "one", rng)
    scenes = anchored(scenes, anchor, np.zeros((len(anchor), 3)))
    return scenes, View.of(graph, scenes.descriptor, known, np.full(graph.num_edges(), hide_edges))


class Recoverer:
    def __init__(self, run: StoredRun, device: torch.device, sampler: Sampler, hide_edges: bool) -> None:
        self.run, self.device, self.sampler, self.hide_edges = run, device, sampler, hide_edges
        self.config = run.config_of(PretrainConfig)
        mode = self.config.layout.mode
        if mode in ("off", "pointdif"):
            raise TollError(f"{run.folder} was trained with layout.mode={mode}, so it recovers no layout")
        self.backbone = run.backbone().to(device)
        self.layout = LAYOUTS[mode](self.config.layout, self.config.graph.width).to(device).eval()
        load_strictly(self.layout, under("layout.", run.tensors), run.folder)

    def choose(
        self, shards: Sequence[Path], all_rooms: bool, count: int | None, seed: int
    ) -> tuple[SubgraphStore, np.ndarray]:
        """The shards' subgraphs, and the rows to recover in random order."""
        store = SubgraphStore(shards, self.config.encoder.points)
        rows = np.arange(len(store)) if all_rooms else store.rows_of(self.run.facts.held_out_rooms)
        if not len(rows):
            raise TollError(
                f"The shards hold none of {self.run.folder}'s held-out rooms: --all-rooms uses what they do"
            )
        return store, np.random.default_rng(seed).permutation(rows)[:count]

    def recover_all(self, store: SubgraphStore, rows: np.ndarray, seed: int) -> Iterator[Recovery]:
        rng = np.random.default_rng(seed)
        torch.manual_seed(seed)
        with progress_bar() as progress:
            for batch in progress.track(in_batches(rows, self.config.batch_size), description="Recovering"):
                yield self.recover(store.take(batch), rng)

    @torch.no_grad()
    def recover(self, scenes: Scenes, rng: np.random.Generator) -> Recovery:
        scenes, view = single_anchor(scenes, rng, self.hide_edges)
        points = torch.from_numpy(scenes.points).to(self.device)
        # The decoder has only ever met objects masked like this.
        objects = self.backbone.objects(points, mask=self.config.views.student_patch_mask)
        nodes = self.backbone.relate(objects, to_device(view, self.device), self.config.rounds).nodes
        frames = self._some_of(self.layout.generate(nodes, points.shape[1], self.sampler))
        return Recovery(scenes, hops_from(view.graph, np.flatnonzero(view.known)), frames)

    def _some_of(self, clouds: Iterator[torch.Tensor]) -> dict[int, np.ndarray]:
        steps = self.config.layout.diffusion_steps if self.sampler.ancestral else self.sampler.steps
        stride, kept = math.ceil(steps / FRAMES), {}
        for step, cloud in enumerate(clouds, 1):
            if (step - 1) % stride == 0:
                kept[step] = cloud
        return {step: cloud.cpu().numpy() for step, cloud in (kept | {step: cloud}).items()}

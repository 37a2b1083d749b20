"""Everything that the oracle learns from: the training objects' images, and text about their labels."""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from toll_data.errors import TollError
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.heads import Heads, TextHead
from toll_model.finetuning.labels import LabelledStore
from toll_model.finetuning.mirror import Mirror
from toll_model.finetuning.oracle.adapter import Adapter
from toll_model.finetuning.oracle.branch import Oracle
from toll_model.finetuning.oracle.clip import Clip
from toll_model.finetuning.oracle.feature_files import HOW_TO_MAKE, read_features
from toll_model.finetuning.oracle.prompts import TripletPrompts, class_prompts
from toll_model.graphs.store import Scenes
from toll_model.graphs.topology import spans
from toll_model.nn.weights import read_tensors
from toll_model.training import ranks
from toll_model.training.fingerprints import of_tensors
from toll_model.training.folder import save

TEXT_CACHE = "prompts.pt"


class Guidance:
    def __init__(
        self, config: FinetuneConfig, store: LabelledStore, rows: np.ndarray, mirror: Mirror
    ) -> None:
        if not config.features:
            raise TollError(
                f"VL-SAT trains on multi-view features: name their folder with --features. {HOW_TO_MAKE}"
            )
        self.config = config
        nodes = spans(store.node_offsets, rows)
        keys = list(zip(store.scene_of_nodes()[nodes], store.instance[nodes].tolist(), strict=True))
        distinct = {key: row for row, key in enumerate(dict.fromkeys(keys))}  # samples share their floor
        self.images = torch.from_numpy(read_features(Path(config.features), distinct))  # [objects, C]
        self.image_row = np.full(len(store.instance), len(distinct))  # out of range for validation nodes
        self.image_row[nodes] = [distinct[key] for key in keys]
        self.image_class = np.zeros(len(distinct), int)
        self.image_class[self.image_row[nodes]] = store.object_class[nodes]
        self.inputs = {"multi-view features": of_tensors([self.images])}

        self.clip = Clip(config.clip)
        self.width = self.clip.width
        if self.images.shape[1] != self.width:
            raise TollError(
                f"The features have {self.images.shape[1]} numbers and '{config.clip}' gives {self.width}"
            )
        self.class_text = self.clip.embed_texts(class_prompts(store.classes))
        self.ends, edges = store.end_classes(), spans(store.edge_offsets, rows)
        labellings = mirror.labellings(store.predicates[edges])
        self.prompts = TripletPrompts(store.classes, store.predicate_names, self.ends[edges], labellings)

    def oracle_for(self, heads: Heads) -> Oracle:
        """Starts both branches' object heads from the class names, with one temperature between them."""
        assert isinstance(heads.objects, TextHead)
        heads.objects.start_from(self.class_text)
        own_heads = copy.deepcopy(heads)
        own_heads.objects.log_scale = heads.objects.log_scale
        adapter = Adapter(self.width)
        adapter.fit(self.images, torch.from_numpy(self.image_class), self.class_text)
        return Oracle(self.config, adapter, own_heads, self.width)

    def embed_triplets(self, folder: Path, device: torch.device) -> None:
        """Tens of thousands of sentences on the benchmark, so the run keeps them."""
        if ranks.rank() == 0 and not (folder / TEXT_CACHE).exists():
            self.clip.model.to(device)
            save(folder / TEXT_CACHE, {"text": self.clip.embed_texts(self.prompts.sentences)})
        self.text = ranks.from_first(
            read_tensors(folder / TEXT_CACHE)["text"].numpy() if ranks.rank() == 0 else None
        )
        del self.clip

    def images_of(self, scenes: Scenes) -> Tensor:
        return self.images[self.image_row[scenes.nodes]]

    def texts_of(self, scenes: Scenes, labels: np.ndarray) -> Tensor:
        """[E, C] the sum over each edge's sentences; the loss reads its direction only."""
        return torch.from_numpy(self.prompts.of_edges(self.ends[scenes.edges], labels) @ self.text)

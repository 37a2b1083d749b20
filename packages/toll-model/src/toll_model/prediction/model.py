"""What `import toll_model` offers."""

from pathlib import Path

import dgl
import torch
from dgl import DGLGraph
from torch import Tensor

from toll_data.sources import Scan
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.evaluation import load_classifier
from toll_model.graphs.view import View
from toll_model.nn.graph_network import Features
from toll_model.prediction.defaults import REACH
from toll_model.prediction.exported import ExportedRun
from toll_model.prediction.room import Room
from toll_model.prediction.scene_graph import SceneGraph
from toll_model.training.device import choose_device
from toll_model.training.inference import POINTS_A_BATCH
from toll_model.training.stored import StoredRun


def load(path: str | Path, device: str = "auto") -> "Model":
    """A run's folder, or a file that `toll-model export` wrote."""
    path = Path(path)
    return Model(ExportedRun(path) if path.is_file() else StoredRun(path), choose_device(device))


class Model:
    """`backbone` is a torch module in evaluation mode, and `backbone.objects` its object encoder."""

    def __init__(self, run: StoredRun, device: torch.device) -> None:
        self.run, self.config, self.device = run, run.config, device
        if isinstance(run.config, FinetuneConfig):
            self.classifier = load_classifier(run).to(device).requires_grad_()
            self.backbone, self.rounds = self.classifier.backbone, run.config.rounds
        else:
            self.backbone, self.rounds = run.backbone().to(device), 0  # one pass, as in `cluster`

    @torch.no_grad()
    def embed(self, scan: Scan, reach: float = REACH) -> DGLGraph:
        """A node for each object and an edge for each nearby ordered pair, with `feature` on both."""
        room = Room.of(scan, self.config.encoder.points, reach)
        graph = dgl.graph(tuple(torch.from_numpy(room.pairs).T), num_nodes=len(room.objects))
        graph.ndata["feature"], graph.edata["feature"] = room.merged(self._relate, self._encode(room))
        for name in ("instance", "points", "descriptor"):
            graph.ndata[name] = torch.from_numpy(getattr(room.objects, name))
        return graph

    @torch.no_grad()
    def predict(self, scan: Scan, reach: float = REACH) -> SceneGraph:
        """Classes of all objects, and predicates of those whose boxes lie within `reach` metres."""
        self.run.config_of(FinetuneConfig)  # a pretrained run knows no classes
        room = Room.of(scan, self.config.encoder.points, reach)
        objects, predicates = room.merged(self.classifier.logits_of, self._encode(room))
        return SceneGraph(
            scan, room, self.run.facts, objects.softmax(1).numpy(), predicates.sigmoid().numpy()
        )

    def _encode(self, room: Room) -> Tensor:
        """[N, D]: once for each object, however many groups it is in."""
        count = self.config.encoder.points
        batches = torch.from_numpy(room.objects.points[:, :count]).split(max(1, POINTS_A_BATCH // count))
        return torch.cat([self.backbone.objects(points.to(self.device)) for points in batches])

    def _relate(self, objects: Tensor, view: View) -> Features:
        return self.backbone.relate(objects, view, self.rounds)

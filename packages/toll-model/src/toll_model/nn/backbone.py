from collections.abc import Collection

from torch import Tensor, nn

from toll_model.config.settings import Config
from toll_model.graphs.view import View
from toll_model.nn.graph_network import Features, GraphNetwork
from toll_model.nn.inputs import AnchorMLP, RelationEncoder
from toll_model.nn.object_encoder import ObjectEncoder
from toll_model.nn.precision import full_precision

PARTS = ("objects", "relations", "anchors", "network")


class Backbone(nn.Module):
    """Points and a view in; one feature vector for each object and each edge out."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.objects = ObjectEncoder(config.encoder, config.graph.width, config.dropout.path)
        self.relations = RelationEncoder(config.graph.width, config.dropout.inputs)
        self.anchors = AnchorMLP(config.graph.width, config.dropout.inputs)
        self.network = GraphNetwork(config.graph, config.dropout)

    def forward(self, points: Tensor, view: View, rounds: int = 0) -> Features:
        return self.relate(self.objects(points), view, rounds)

    @full_precision()
    def relate(
        self, objects: Tensor, view: View, rounds: int = 0, trace: list[Features] | None = None
    ) -> Features:
        """The graph's half, on object features [N, D]. It carries positions, hence the precision."""
        return self.network(Features(self.anchors(objects, view), self.relations(view)), view, rounds, trace)

    def freeze(self, parts: Collection[str]) -> None:
        for name, parameter in self.named_parameters():
            if lies_in(name, parts):
                parameter.requires_grad_(False)


def lies_in(name: str, parts: Collection[str]) -> bool:
    """`name` and `parts` are dotted names of modules or of single parameters."""
    return any(f"{name}.".startswith(f"{part}.") for part in parts)

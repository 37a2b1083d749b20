from dataclasses import dataclass

from torch import Tensor

from toll_model.graphs.view import View


@dataclass(frozen=True)
class Batch:
    points: Tensor  # [N, P, 3]
    view: View
    classes: Tensor  # [N]
    predicates: Tensor  # [E, R] bool
    positive_weight: Tensor  # [R]
    images: Tensor | None = None  # [N, C] multi-view features, for the oracle
    texts: Tensor | None = None  # [E, C] embeddings of the true triplets, for the oracle

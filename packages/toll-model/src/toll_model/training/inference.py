from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from toll_data.terminal import progress_bar
from toll_model.graphs.store import SubgraphStore, in_batches
from toll_model.graphs.view import View, open_view
from toll_model.training.device import to_device

POINTS_A_BATCH = 2**16


@torch.no_grad()
def over_rows(
    network: Callable[[Tensor, View], tuple[Tensor, Tensor]],
    store: SubgraphStore,
    rows: np.ndarray,
    device: torch.device,
) -> tuple[Tensor, Tensor]:
    """A network's outputs for the rows' nodes and for their edges, with nothing masked."""
    points_a_row = store.points_used * len(store.descriptor) // len(store)
    nodes, edges = [], []
    with progress_bar() as progress:
        for batch in progress.track(
            in_batches(rows, max(1, POINTS_A_BATCH // points_a_row)), description="Reading"
        ):
            scenes = store.take(batch)
            view = to_device(open_view(scenes.graph, scenes.descriptor), device)
            of_nodes, of_edges = network(torch.from_numpy(scenes.points).to(device), view)
            nodes.append(of_nodes.cpu())
            edges.append(of_edges.cpu())
    return torch.cat(nodes), torch.cat(edges)

import pytest
import torch

from tests.model.builders import tiny
from toll_data.shards import find_shards
from toll_model.pretraining.task import Pretraining
from toll_model.training.optimizer import Optimizer, optimizer_for, orthogonalised


def test_orthogonalising_keeps_the_singular_vectors_and_levels_the_values():
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(2, 16, 40).double(), full_matrices=False)
    values = torch.logspace(-2, 0, 16).double() * torch.tensor([[1e-6], [1e3]])
    levelled = left.mT @ orthogonalised(left * values[:, None] @ right) @ right.mT
    diagonal = levelled.diagonal(dim1=1, dim2=2)
    torch.testing.assert_close(levelled, diagonal.diag_embed())
    assert 0.65 < diagonal.min() < diagonal.max() < 1.25
    assert not orthogonalised(torch.zeros(1, 4, 4)).any()


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="this torch has no Muon to compare with")
def test_the_steps_are_those_of_torchs_muon_and_adamw():
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in ((16, 48), (48, 16), (32, 32), (16,))]
    ours, theirs = ([torch.nn.Parameter(weight.clone()) for weight in start] for _ in range(2))
    options = {"lr": 0.01, "weight_decay": 0.1}
    optimizers = [
        Optimizer([{"params": ours[:3], "muon": True}, {"params": ours[3:]}], **options),
        torch.optim.Muon(theirs[:3], adjust_lr_fn="match_rms_adamw", **options),
        torch.optim.AdamW(theirs[3:], **options),
    ]
    for _ in range(4):
        for own, other in zip(ours, theirs, strict=True):
            other.grad = torch.randn_like(other)
            own.grad = other.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    for own, other, first in zip(ours, theirs, start, strict=True):
        assert (own - other).norm() < 0.03 * (other - first).norm()  # theirs rounds to bfloat16


@pytest.mark.parametrize("name", ["adamw", "muon"])
def test_muon_takes_only_the_hidden_matrices(shards, name):
    task = Pretraining(tiny({"optimizer": name}), find_shards([shards]))
    muon = {p: group["muon"] for group in optimizer_for(task).param_groups for p in group["params"]}
    taken = {name for name, parameter in task.model.named_parameters() if muon.get(parameter)}
    assert ("backbone.network.gru.weight_ih" in taken) == bool(taken) == (name == "muon")
    assert not taken & {"distiller.object.prototypes", "layout.centre.2.weight", "layout.centre.0.bias"}

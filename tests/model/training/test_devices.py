"""Meta tensors stand in for a GPU: they have a device of their own, and no values to wait for."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from tests.model.builders import json_of, log_of, tiny
from toll_data.shards import find_shards
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.task import Finetuning
from toll_model.pretraining.task import Pretraining
from toll_model.training.device import to_device
from toll_model.training.optimizer import Optimizer

META = torch.device("meta")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


class OneDevice(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        strays = [tensor for tensor in tensors if tensor.is_cpu and tensor.ndim and tensor.numel()]
        assert not strays, f"{operation} was given a tensor on the CPU"
        return operation(*args, **(kwargs or {}))


def step_on_meta(task):
    model, rng = task.model.to(META), np.random.default_rng(0)
    batch = to_device(task.batch(task.store.take(task.rows[:4], rng), rng), META)
    with OneDevice():
        terms, outputs = model(batch)
        sum(terms.values()).backward()
    assert all(parameter.grad.is_meta for parameter in model.parameters() if parameter.requires_grad)
    return outputs


@pytest.mark.parametrize(
    "settings",
    [
        {"geometry.weight": 1, "class_weight": 1},
        {"layout.mode": "coupled", "anchors": "all", "encoder.embed_masked_patches": True},
        {"layout.decoder": "autoencoder"},
    ],
)
def test_a_pretraining_step_stays_on_its_device_and_reads_no_value(shards, settings):
    task = Pretraining(tiny(settings), find_shards([shards]))
    queues = step_on_meta(task)
    with OneDevice():
        task.after_update(queues, 0.5)


def test_muon_stays_on_its_device_and_reads_no_value():
    weight = torch.nn.Parameter(torch.empty(16, 32, device=META))
    weight.grad = torch.empty_like(weight)
    optimizer = Optimizer([{"params": [weight], "muon": True}])
    with OneDevice():
        optimizer.step()
    assert optimizer.state[weight]["momentum"].is_meta


def test_a_finetuning_step_stays_on_its_device_and_reads_no_value(labelled):
    assert step_on_meta(Finetuning(tiny(kind=FinetuneConfig), find_shards([labelled])))[
        "object_logits"
    ].is_meta


def test_the_check_catches_a_stray_tensor():
    with OneDevice(), pytest.raises(AssertionError, match="on the CPU"):
        torch.ones(3, device=META).index_select(0, torch.arange(2))


@needs_gpu
def test_a_gpu_trains_in_mixed_precision_and_its_runs_open_on_a_cpu(toll, shards, labelled, tmp_path):
    pre, fine = tmp_path / "pre", tmp_path / "fine"
    assert "device cuda" in toll("pretrain", "--preset", "tiny", "--shards", shards, "--out", pre).stderr
    held_out = log_of(pre, "validation.jsonl")
    assert held_out[-1]["loss"] < held_out[0]["loss"]
    toll("finetune", "--pretrained", pre, "--shards", labelled, "--out", fine)
    for words, name in [
        (["recover", pre, "--shards", shards], "centroid_error_m"),
        (["evaluate", fine, "--shards", labelled], "object/A@5"),
    ]:
        on_gpu, on_cpu = (
            json_of(toll(*words, "--json", "--device", device))[name] for device in ("cuda", "cpu")
        )
        assert on_gpu == pytest.approx(on_cpu, rel=0.05)

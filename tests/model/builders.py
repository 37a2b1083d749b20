"""Small inputs and models for the tests."""

import json

import numpy as np
import torch

from toll_data.descriptor import describe
from toll_model.config.layers import PRESETS, resolve, shipped_layer
from toll_model.config.settings import PretrainConfig
from toll_model.graphs.store import Scenes
from toll_model.graphs.topology import batched_graph
from toll_model.nn.backbone import Backbone
from toll_model.pretraining.model import Pretrainer


def tiny(settings=(), kind=PretrainConfig):
    return resolve(kind, shipped_layer(PRESETS, "tiny", kind), dict(settings))


def clouds(count, points=32, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(count, points, 3)) * rng.uniform(0.1, 0.6, (count, 1, 3)) + rng.uniform(
        -3, 3, (count, 1, 3)
    )


def chain(nodes):
    return [(i, i + 1) for i in range(nodes - 1)]


def complete(nodes):
    return [(i, j) for i in range(nodes) for j in range(nodes) if i != j]


def scenes_of(*graphs, points=None):
    """A float64 batch with one graph for each list of edges."""
    sizes = np.array([np.max(edges) + 1 for edges in graphs])
    graph = batched_graph(np.concatenate(graphs), sizes, np.array([len(edges) for edges in graphs]))
    points = clouds(sizes.sum()) if points is None else points
    return Scenes(graph, points, describe(points), np.arange(len(points)), np.arange(graph.num_edges()))


def backbone_of(config):
    torch.manual_seed(0)
    return Backbone(config).double().eval()


def pretrainer_of(config):
    return Pretrainer(config, backbone_of(config), classes=3).double().train()


def log_of(run, name="metrics.jsonl"):
    return [json.loads(line) for line in (run / name).read_text().splitlines()]


def losses_of(run):
    return [(line["step"], line["loss"]) for line in log_of(run)]


def weights_of(run):
    return torch.load(run / "checkpoint.pt", weights_only=True)["model"]


def assert_same_run(first, second):
    assert losses_of(first) == losses_of(second)
    assert log_of(first, "validation.jsonl") == log_of(second, "validation.jsonl")
    torch.testing.assert_close(weights_of(first), weights_of(second), rtol=0, atol=0)


def refusal(result):
    """The one line that a user's mistake gets."""
    assert result.exit_code == 1, result.output
    assert result.stderr.count("Error: ") == 1
    last = result.stderr.splitlines()[-1]
    assert last.startswith("Error: ")
    return last


def json_of(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)

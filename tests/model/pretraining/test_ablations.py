from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.model.builders import chain, clouds, complete, pretrainer_of, scenes_of, tiny
from toll_model.graphs.view import open_view
from toll_model.pretraining.groups import Groups
from toll_model.pretraining.views import draw_batch

NO_SMA = {"distillation.weight": 0}
SETTINGS = {
    "ToLL++": {},
    "ToLL": {"layout.mode": "coupled"},
    "half anchors": {"anchors": 0.5},
    "half anchors, no SMA": {"anchors": 0.5} | NO_SMA,
    "global layout": {"anchors": "all"},
    "global layout, no SMA": {"anchors": "all"} | NO_SMA,
    "no ACTGR": {"layout.mode": "off"},
    "no SMA": NO_SMA,
    "autoencoder": {"layout.decoder": "autoencoder"},
    "coupled autoencoder": {"layout.decoder": "autoencoder", "layout.mode": "coupled"},
    "PointDif": {"layout.mode": "pointdif"},
    "one pass": {"rounds": 0},
    "three layers, no SMA": {"graph.layers": 3} | NO_SMA,
    "no masks": {"views.student_patch_mask": 0, "views.anchor_edge_mask": 0, "views.node_edge_mask": 0},
    "geometry": {"geometry.weight": 1},
    "geometry, no SMA": {"geometry.weight": 1} | NO_SMA,
    "class names": {"class_weight": 1},
    "class names, no SMA": {"class_weight": 1} | NO_SMA,
    "exact": {"encoder.embed_masked_patches": True, "layout.points": 32},
}


def gradients(model, config, points=None):
    batch = draw_batch(
        scenes_of(complete(9), chain(3), chain(2), points=points), config, np.random.default_rng(0)
    )
    group = scenes_of(complete(14), points=points)
    surface = torch.from_numpy(group.points)
    view = open_view(group.graph, group.descriptor)
    batch = replace(batch, groups=Groups(surface, surface, view, torch.arange(14) % 3))
    sum(model(batch)[0].values()).backward()
    return {name: parameter.grad for name, parameter in model.named_parameters() if parameter.requires_grad}


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_exactly_the_parameters_that_get_a_gradient_are_trainable(settings):
    config = tiny(settings)
    model = pretrainer_of(config)
    trainable = {name for name, parameter in model.named_parameters() if parameter.requires_grad}
    model.backbone.requires_grad_(True)
    found = gradients(model, config)
    assert trainable == {
        name for name, grad in found.items() if grad is not None and grad.abs().max() > 1e-12
    }
    assert model.backbone.state_dict().keys() >= {"network.gru.weight_ih", "relations.mask_token"}


@pytest.mark.parametrize("name", ["geometry", "ToLL", "autoencoder", "PointDif"])
@pytest.mark.parametrize("kept", [[1, 1, 0], [1, 0, 0], [0, 0, 0]], ids=["flat", "collinear", "one point"])
def test_degenerate_objects_give_finite_gradients_in_float32(name, kept):
    config = tiny(SETTINGS[name])
    points = (clouds(14) * kept + 3).astype(np.float32)
    assert all(
        grad.isfinite().all() for grad in gradients(pretrainer_of(config).float(), config, points).values()
    )


def test_the_decoupled_terms_are_the_papers():
    layout = pretrainer_of(tiny()).layout
    points = torch.tensor([[[0.0, 0, 0], [4, 2, 2]]]).double()
    descriptor = torch.tensor([[2.0, 1, 1, 0, 0, 0, 4, 2, 2, 16, 4]]).double()
    centre, size = torch.tensor([[[2.5, 1, 1]]]).double(), torch.tensor([[[4.0, 2, 5]]]).double()
    layout.boxes = lambda nodes: (nodes, centre, size)
    layout.decoder.forward = lambda condition, shape: shape.abs().mean()
    terms = {name: term.item() for name, term in layout(torch.zeros(1, 32), points, descriptor).items()}
    # Smooth L1 is x² / 2 below 1 and x - 1/2 above. Each point is off by (0.5, 0, 1.5).
    assert terms == pytest.approx(
        {"shape": 0.5, "centre": 0.125 / 6, "size": 2.5 / 6, "placement": 1.125 / 6}
    )


def test_mixed_precision_keeps_geometry_in_float32_and_stays_close():
    config = tiny()
    scenes = scenes_of(complete(5), chain(3), points=clouds(8).astype(np.float32))
    batch = draw_batch(scenes, config, np.random.default_rng(0))
    results = []
    for mixed in (False, True):
        model = pretrainer_of(config).float()
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
            terms, queues = model(batch)
        sum(terms.values()).backward()
        assert {tensor.dtype for tensor in [*terms.values(), *queues.values()]} == {torch.float32}
        results.append(terms)
    exact, mixed = results
    assert exact["centre"] != mixed["centre"]
    torch.testing.assert_close(mixed, exact, rtol=0.02, atol=0)


def test_the_encoders_gradients_in_bfloat16_point_the_same_way():
    points, directions = torch.from_numpy(clouds(32)).float(), []
    for mixed in (False, True):
        encoder = pretrainer_of(tiny()).backbone.objects.float()
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
            features = encoder(points)
        directions.append(torch.autograd.grad(features.square().sum(), [*encoder.embedding.parameters()]))
    assert all(
        torch.cosine_similarity(a.flatten(), b.flatten(), 0) > 0.97 for a, b in zip(*directions, strict=True)
    )

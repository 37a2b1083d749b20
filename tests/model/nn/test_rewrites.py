"""Every rewrite for speed gives the plain formulation's values and gradients in float64."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from tests.model.builders import backbone_of, clouds, scenes_of, tiny
from tests.model.plain import PlainEmbedding, plain_denoiser, plain_network, plain_pooling
from toll_model.graphs.topology import symmetric
from toll_model.graphs.view import View
from toll_model.nn import blocks
from toll_model.nn.dropout import QuickDropout
from toll_model.nn.graph_network import Features
from toll_model.nn.patch_embedding import PatchEmbedding
from toll_model.nn.patches import group
from toll_model.nn.pointdif import their_name
from toll_model.pretraining.denoiser import Denoiser

EXACT = {"rtol": 1e-9, "atol": 1e-11}


@pytest.fixture(autouse=True)
def several_uneven_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_ELEMENTS", 400)
    torch.manual_seed(0)


def random(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


def assert_same_function(ours, plain, our_inputs, plain_inputs=None):
    assert_close(ours, plain, **EXACT)
    direction = torch.randn_like(ours)
    found = torch.autograd.grad(ours, our_inputs, direction, materialize_grads=True)
    wanted = torch.autograd.grad(plain, plain_inputs or our_inputs, direction, materialize_grads=True)
    assert_close([g.flatten() for g in found], [g.flatten() for g in wanted], **EXACT)


def test_patch_embedding_in_training():
    ours, plain = PatchEmbedding((8, 12, 16), 10).double(), PlainEmbedding((8, 12, 16), 10).double()
    twins = [
        plain.get_parameter(their_name(f"embedding.{name}").removeprefix("encoder."))
        for name, _ in ours.named_parameters()
    ]
    for parameter, twin in zip(ours.parameters(), twins, strict=True):
        parameter.data.normal_()
        twin.data.copy_(parameter.view_as(twin))
    patches = random(11, 6, 3)
    assert_same_function(ours(patches), plain(patches), [patches, *ours.parameters()], [patches, *twins])
    assert_close(ours.mix_norm.running_var, plain.second_conv[1].running_var, **EXACT)
    assert_close(
        ours.first_norm.running_mean + 0.1 * plain.first_conv[0].bias,
        plain.first_conv[1].running_mean,
        **EXACT,
    )


@pytest.mark.parametrize("masked", [0, 1, 7])
def test_pooling_with_one_stand_in_for_all_masked_slots(masked):
    pooling, tokens = backbone_of(tiny()).objects.pooling, random(3, 4, 16)
    assert_same_function(
        pooling(tokens, masked), plain_pooling(pooling, tokens, masked), [tokens, *pooling.parameters()]
    )


def test_denoiser():
    denoiser, inputs = Denoiser((8, 16, 8), 5).double(), (random(7, 12, 3), random(7, 3), random(7, 5))
    assert_same_function(
        denoiser(*inputs), plain_denoiser(denoiser, *inputs), [*inputs, *denoiser.parameters()]
    )


def test_denoiser_loss_differentiated_block_by_block():
    denoiser, inputs = Denoiser((8, 16, 8), 5).double(), (random(7, 12, 3), random(7, 3), random(7, 5))
    noise = random(7, 12, 3).detach()
    plain = (plain_denoiser(denoiser, *inputs) - noise).square().mean()
    assert_same_function(denoiser.loss(*inputs, noise), plain, [*inputs, *denoiser.parameters()])
    with torch.no_grad():
        assert_close(denoiser.loss(*inputs, noise), plain, **EXACT)


@pytest.mark.parametrize(("rounds", "known"), [(0, [1, 1, 1, 1]), (3, [1, 1, 1, 1]), (3, [0, 1, 0, 0])])
def test_graph_network(rounds, known):
    scenes = scenes_of([(0, 1), (1, 2), (2, 0), (3, 2)])
    view = View.of(symmetric(scenes.graph), scenes.descriptor, np.array(known, bool), np.zeros(8, bool))
    network, start = backbone_of(tiny()).network, Features(random(4, 32), random(8, 32))
    ours, plain = network(start, view, rounds), plain_network(network, *start, view, rounds)
    assert_same_function(torch.cat(ours), torch.cat(plain), [*start, *network.parameters()])


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    dropout, ones = QuickDropout(0.2), torch.ones(100_000)
    dropped = dropout(ones)
    assert dropped.unique().tolist() == [0, 1.25]
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert dropout.eval()(ones).equal(ones)


def test_grouping_takes_the_farthest_points_and_their_nearest():
    points = torch.from_numpy(clouds(3, 50))
    for cloud, centres, members in zip(points, *group(points, 6, 5), strict=True):
        distances, chosen = torch.cdist(cloud, cloud), [0]
        while len(chosen) < 6:
            chosen.append(int(distances[chosen].amin(0).argmax()))
        assert centres.tolist() == chosen
        assert torch.equal(members.sort().values, distances[chosen].argsort()[:, :5].sort().values)


def test_skipping_masked_patches_changes_only_the_batch_statistics():
    def features(embed_masked, frozen_statistics):
        encoder = backbone_of(tiny({"encoder.embed_masked_patches": embed_masked})).objects.train()
        encoder.embedding.train(not frozen_statistics)
        return encoder(torch.from_numpy(clouds(4)), mask=0.6)

    assert_close(features(True, True), features(False, True), **EXACT)
    assert not torch.allclose(features(True, False), features(False, False))

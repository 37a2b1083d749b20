"""Closed forms come from Gaussian data, for which the best noise prediction is known."""

import math
from itertools import pairwise

import pytest
import torch
from torch.testing import assert_close

from toll_model.config.settings import Layout
from toll_model.pretraining.decoders import Autoencoder, Diffusion
from toll_model.pretraining.schedule import Schedule

MEAN, SPREAD = 1.5, 0.4
BETA = [0.0] + [1e-4 + (0.02 - 1e-4) * i / 1999 for i in range(2000)]
ALPHA_BAR = [math.prod(1 - beta for beta in BETA[: t + 1]) for t in range(2001)]


@pytest.fixture
def schedule():
    torch.manual_seed(0)
    return Schedule(2000)


def best_prediction(cloud, time):
    a = ALPHA_BAR[time]
    return (1 - a) ** 0.5 * (cloud - a**0.5 * MEAN) / (a * SPREAD**2 + 1 - a)


def noise(count):
    return torch.randn(1, count, 3, dtype=torch.float64)


def test_the_forward_process_is_the_chain_of_small_steps(schedule):
    assert schedule.alpha_bar[[500, 1000, 1500]] == pytest.approx([0.274, 6.2e-3, 1.1e-5], rel=0.05)
    signal, variance = 1.0, 0.0
    for beta in BETA[1:301]:
        signal, variance = signal * (1 - beta) ** 0.5, variance * (1 - beta) + beta
    clean, added = torch.randn(2, 4, 3), torch.randn(2, 4, 3)
    noisy = schedule.add_noise(clean, added, torch.tensor([300, 0]))
    assert_close(noisy, torch.stack([signal * clean[0] + variance**0.5 * added[0], clean[1]]))


def test_each_object_gets_one_time_from_each_quarter(schedule):
    times = schedule.draw_times(20_000, 4)
    assert times.amin(0).tolist() == [1, 501, 1001, 1501]
    assert times.amax(0).tolist() == [500, 1000, 1500, 2000]


@pytest.mark.parametrize("time", [2, 700, 2000])
def test_an_ancestral_step_is_the_posterior_of_ddpm(schedule, time):
    cloud, beta = noise(5), BETA[time]
    torch.manual_seed(1)
    found = next(schedule.reverse(best_prediction, cloud, [time, time - 1], ancestral=True))
    torch.manual_seed(1)
    mean = (cloud - beta / (1 - ALPHA_BAR[time]) ** 0.5 * best_prediction(cloud, time)) / (1 - beta) ** 0.5
    variance = beta * (1 - ALPHA_BAR[time - 1]) / (1 - ALPHA_BAR[time])
    assert_close(found, mean + variance**0.5 * noise(5))


def test_ancestral_sampling_draws_from_the_data(schedule):
    *_, cloud = schedule.reverse(best_prediction, noise(2000), range(2000, 0, -1), ancestral=True)
    assert (cloud.mean().item(), cloud.std().item()) == pytest.approx((MEAN, SPREAD), abs=0.015)


def test_ddim_follows_its_closed_form_to_the_datas_quantiles(schedule):
    start, times = noise(100), schedule.spaced_times(50)
    assert (len(times), times[0], times[-1]) == (50, 2000, 1)
    *_, cloud = schedule.reverse(best_prediction, start, times, ancestral=False)
    # Each step scales the distance from the mean by a known factor.
    factor = math.prod(
        ((a * b) ** 0.5 * SPREAD**2 + ((1 - a) * (1 - b)) ** 0.5) / (a * SPREAD**2 + 1 - a)
        for a, b in pairwise(ALPHA_BAR[time] for time in [*times, 0])
    )
    assert_close(cloud, MEAN + factor * (start - ALPHA_BAR[2000] ** 0.5 * MEAN))
    assert factor == pytest.approx(SPREAD, rel=0.06)


def test_the_bound_keeps_a_biased_prediction_from_running_away(schedule):
    def farthest(bound):
        *_, cloud = schedule.reverse(lambda x, t: x * 0.9, noise(50), schedule.spaced_times(50), False, bound)
        return cloud.abs().max()

    assert farthest(1.0) <= 1 < 3 < farthest(math.inf)


def test_the_loss_is_zero_for_a_denoiser_that_knows_each_objects_cloud():
    decoder = Diffusion(Layout(points=4), width=3)
    places = torch.randn(6, 3)  # each object is one point, and its condition says which

    def all_knowing(noisy, levels, condition):
        return (noisy - levels[:, :1, None] * condition[:, None]) / levels[:, 1:2, None]

    decoder.denoiser.modulation = lambda levels, condition: (levels, condition)
    decoder.denoiser.predict = all_knowing
    assert decoder(places, places[:, None].repeat(1, 10, 1)) < 1e-8
    assert decoder(places.flip(0), places[:, None].repeat(1, 10, 1)) > 0.01


def test_the_autoencoders_loss_is_the_chamfer_distance():
    decoder = Autoencoder(Layout(points=2), width=4)
    decoder.mlp = torch.nn.Identity()
    decoded, target = torch.tensor([[[0.0, 0, 0], [4, 0, 0]]]), torch.tensor([[[1.0, 0, 0]]])
    assert decoder(decoded, target) == (1 + 9) / 2 + 1

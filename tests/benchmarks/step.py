"""The pretraining step at the paper's size, on the GPU if there is one."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch.utils.flop_counter import FlopCounterMode

from tests.benchmarks.measure import GIB, Row, fastest
from tests.model import plain
from toll_data.shards import find_shards
from toll_model.config.layers import resolve
from toll_model.config.settings import PretrainConfig
from toll_model.nn import object_encoder
from toll_model.pretraining import denoiser, distillation
from toll_model.pretraining.task import Pretraining
from toll_model.training.batches import batches, load
from toll_model.training.device import choose_device, choose_precision
from toll_model.training.loop import MAX_LOADERS
from toll_model.training.plan import Plan
from toll_model.training.stepper import Stepper

CPU = torch.device("cpu")
RELEASE_GFLOP = 75  # the authors' step takes an object the time of this much float32 matrix product
EXACT = {"encoder.embed_masked_patches": True, "layout.points": 1024, "precision": "float32"}
# The paper's layers, patches and rounds, with next to no arithmetic in them.
HOLLOW = {
    "batch_size": 1,
    "encoder.points": 64,
    "encoder.patch_points": 2,
    "encoder.embedding_widths": [4, 4, 4],
    "encoder.width": 4,
    "encoder.heads": 1,
    "graph.width": 16,
    "graph.heads": 1,
    "layout.widths": [4] * 5,
    "layout.points": 2,
    "distillation.queue": 8,
    **{f"distillation.{level}_prototypes": 4 for level in ("object", "edge", "triplet")},
}
PAPER_STEPS = 69_300


class Speed(NamedTuple):
    objects_a_second: float
    matrix_rate: float  # G, in GFLOP/s
    share: float  # of the matrix rate in the step's own precision
    peak_gib: float
    largest_batch: int


def matrix_rate(device, dtype):
    scale = 1 if device.type == "cpu" else 8
    a, b = (torch.randn(rows * scale, 1024 * scale, device=device, dtype=dtype) for rows in (4096, 1024))
    return 2 * 4096 * 1024**2 * scale**3 / fastest(lambda: (a @ b)[0, 0].item(), 8) / 1e9


def use_plain_formulation():
    object_encoder.PatchEmbedding = plain.PlainEmbedding
    object_encoder.Pooling.forward = plain.plain_pooling
    denoiser.Denoiser.loss = lambda self, *inputs: F.mse_loss(
        plain.plain_denoiser(self, *inputs[:3]), inputs[3]
    )
    distillation.sinkhorn = plain.plain_sinkhorn


def measure(shards, settings, plainly=False):
    if plainly:
        use_plain_formulation()
    device = choose_device("auto")
    gpu = device.type == "cuda"
    task = Pretraining(resolve(PretrainConfig, settings), find_shards([shards]))
    plan = Plan(task.config, task.rows)
    stepper, feed = Stepper(task, plan, device), enumerate(batches(task, plan, 0, MAX_LOADERS * gpu))
    step, first = next(feed)
    with FlopCounterMode(display=False) as counter:
        stepper(step, first)
    for step, loaded in islice(feed, 10 if gpu else 2):  # the first steps fault their memory in
        stepper(step, loaded)

    began, objects = time.perf_counter(), []
    for step, loaded in islice(feed, 100 if gpu else 4):
        stepper(step, loaded)
        objects.append(loaded.objects)
    speed = sum(objects) / (time.perf_counter() - began)
    peak = (
        torch.cuda.max_memory_allocated()
        if gpu
        else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    )
    share = (
        speed
        * counter.get_total_flops()
        / first.objects
        / 1e9
        / matrix_rate(device, getattr(torch, stepper.precision))
    )
    return Speed(speed, matrix_rate(device, torch.float32), share, peak / GIB, max(first.objects, *objects))


def host_seconds(shards):
    """What a GPU cannot shorten: one thread's time to load a batch, and to issue a step's operations."""
    torch.set_num_threads(1)
    paper, hollow = (
        Pretraining(resolve(PretrainConfig, each), find_shards([shards])) for each in ({}, HOLLOW)
    )
    plan, stepper = Plan(paper.config, paper.rows), Stepper(hollow, Plan(hollow.config, hollow.rows), CPU)
    loading = fastest(lambda: [load(paper, plan, step) for step in range(10)], 3) / 10
    loaded = load(hollow, stepper.plan, 0)
    return loading, fastest(lambda: stepper(0, loaded), 20)


def alone(work, *arguments):
    """In a process of its own, so that the peak memory and the threads are this work's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def rows(inputs):
    shards, device = inputs.shards("scannet"), choose_device("auto")
    fewer = {"batch_size": 8} if device.type == "cpu" else {}  # the plain step needs several times the memory
    plainly, exactly = (alone(measure, shards, EXACT | fewer, plain_way) for plain_way in (True, False))
    baseline = f"{plainly.objects_a_second:.1f} objects/s, plain"
    yield Row(
        "Exact rewrites alone",
        f"{exactly.objects_a_second:.1f} objects/s",
        baseline,
        f"{exactly[0] / plainly[0]:.1f}×",
    )
    for precision, target in (("float32", 5), ("bfloat16", 10)):
        name = f"Step, {precision}, {device.type}"
        if precision not in ("float32", choose_precision("auto", device)):
            yield Row(name, "not run: this hardware lacks it", target=f"{target}×")
            continue
        speed = alone(measure, shards, {"precision": precision})
        cost = speed.matrix_rate / speed.objects_a_second
        yield Row(name, f"{speed.objects_a_second:.1f} objects/s", baseline, f"{speed[0] / plainly[0]:.1f}×")
        measured = f"{cost:.1f} GFLOP / G an object, G = {speed.matrix_rate:.0f}"
        yield Row(
            "  against the authors' release",
            measured,
            f"{RELEASE_GFLOP} GFLOP / G",
            f"{RELEASE_GFLOP / cost:.1f}×",
            f"{target}×",
        )
        yield Row("  share of the matrix rate", f"{speed.share:.0%}")
        yield Row(
            "  peak memory",
            f"{speed.peak_gib:.2f} GiB for {speed.largest_batch} objects",
            "4 GiB for 18",
            target="under 4 GiB",
        )
        yield Row(
            "  the paper's 300 epochs",
            f"{300 * 33_949 / speed.objects_a_second / 3600:.1f} h",
            target="1 h on an H100",
        )
    loading, issuing = alone(host_seconds, shards)
    allowed = 3600 / PAPER_STEPS * 1e3
    yield Row(
        "Loading a batch, one thread", f"{loading * 1e3:.0f} ms", target=f"{MAX_LOADERS * allowed:.0f} ms"
    )
    yield Row("A step without its arithmetic", f"{issuing * 1e3:.0f} ms", target=f"{allowed:.0f} ms")

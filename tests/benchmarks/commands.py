"""Each command as a whole process, on a small and a large input, with `small` runs trained briefly."""

import json
import statistics

import numpy as np
import torch

from tests.benchmarks.measure import Row, fastest, timed
from tests.model.builders import log_of
from toll_data.shards import find_shards
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.task import Finetuning
from toll_model.metrics import Predictions, score
from toll_model.pretraining.decoders import Sampler
from toll_model.pretraining.recovery import Recoverer
from toll_model.pretraining.recovery_errors import summarise
from toll_model.training.stored import StoredRun

RECOVERED = 8


def samplers(run, shards):
    """Seconds a subgraph and Chamfer distance, for the ancestral sampler and for DDIM."""
    for sampler in (Sampler(ancestral=True), Sampler()):
        recoverer, figures = Recoverer(StoredRun(run), torch.device("cpu"), sampler, False), []
        store, rows = recoverer.choose(find_shards([shards]), False, RECOVERED, 0)

        def one_by_one(recoverer=recoverer, store=store, rows=rows, figures=figures):
            figures.append(
                summarise(one for row in rows[:, None] for one in recoverer.recover_all(store, row, 0))
            )

        yield fastest(one_by_one, 1) / len(rows), figures[0]["chamfer_m"]


def rows(inputs):
    for program in ("toll-data", "toll-model"):
        yield Row(
            f"{program} --help",
            f"{min(timed(program, '--help').seconds for _ in range(5)):.2f} s",
            target="0.3 s",
        )

    shards, labelled, rooms = inputs.shards("scannet"), inputs.shards("3rscan"), inputs.fresh("rooms")
    pre, fine, few, few_labelled = map(inputs.fresh, ("pre", "fine", "few", "few-labelled"))
    timed("toll-data", "synth", rooms, "--rooms", 4, "--seed", 7)
    timed("toll-data", "build", rooms / "scannet", "--out", few)
    timed("toll-data", "build-3dssg", rooms / "3rscan", "--out", few_labelled)
    small = ("--preset", "small", "--device", "cpu", "--set", "validations=1")
    timed("toll-model", "pretrain", "--shards", shards, *small, "--steps", 500, "--out", pre)

    (slow, slow_error), (quick, quick_error) = samplers(pre, shards)
    yield Row(
        "recover, one subgraph",
        f"{quick * 1e3:.0f} ms",
        f"{slow * 1e3:.0f} ms, ancestral",
        f"{slow / quick:.0f}×",
        "30×",
    )
    yield Row(
        "  Chamfer distance",
        f"{quick_error:.3f} m",
        f"{slow_error:.3f} m",
        f"{quick_error / slow_error:.2f}",
        "within 10%",
    )

    scannetpp = min((inputs.scans("scannetpp") / "data").iterdir())
    for size, unlabelled, data, scan in (
        ("small", few, few_labelled, min(rooms.glob("scannet/scans/*"))),
        ("large", shards, labelled, scannetpp),
    ):
        fine = inputs.fresh("fine")
        usage = timed(
            "toll-model",
            "finetune",
            "--shards",
            data,
            "--pretrained",
            pre,
            *small,
            "--steps",
            50,
            "--out",
            fine,
        )
        step = statistics.median(line["seconds"] for line in log_of(fine))
        yield Row(f"finetune, 50 steps, {size}", f"{usage.seconds:.1f} s; {step * 1e3:.0f} ms a step")
        usage = timed(
            "toll-model", "evaluate", fine, "--shards", data, "--json", "--save-scores", fine / "scores.npz"
        )
        yield Row(f"evaluate, {size}", f"{usage.seconds:.1f} s")
        assert json.loads(usage.output)["step"] == 50
        yield Row(
            f"cluster, {size}", f"{timed('toll-model', 'cluster', fine, '--shards', data).seconds:.1f} s"
        )
        yield Row(f"inspect, {size}", f"{timed('toll-data', 'inspect', unlabelled).seconds:.1f} s")
        yield Row(
            f"predict, {size}",
            f"{timed('toll-model', 'predict', fine, scan, '--out', fine / 'graph.json').seconds:.1f} s",
        )

    predictions = Predictions.load(fine / "scores.npz")
    each = fastest(lambda: score(predictions), 3) / (len(predictions.node_offsets) - 1) * 1e3
    yield Row(
        "All metrics of a sample",
        f"{each:.1f} ms",
        "4,200 ms, VL-SAT elsewhere",
        f"{4200 / each:,.0f}×",
        "4 ms",
    )
    task, rng = Finetuning(FinetuneConfig(), find_shards([labelled])), np.random.default_rng(0)
    each = (
        fastest(lambda: [task.batch(task.store.take(row, rng), rng) for row in task.rows[:, None]], 3)
        / len(task.rows)
        * 1e3
    )
    yield Row(
        "Loading a training sample",
        f"{each:.1f} ms",
        "560 ms, VL-SAT elsewhere",
        f"{560 / each:,.0f}×",
        "3 ms",
    )

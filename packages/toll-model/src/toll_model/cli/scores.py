"""`evaluate`, `score` and `cluster`."""

from contextlib import suppress
from pathlib import Path

import click

from toll_data.cli.options import OutputFile, html_option
from toll_model.cli.options import (
    PATH,
    TakesShards,
    device_option,
    json_option,
    run_argument,
    shards_option,
    show,
)


@click.command(cls=TakesShards)
@run_argument
@shards_option
@click.option(
    "--best", is_flag=True, help="Score the epoch that did best on the validation set, not the last."
)
@click.option(
    "--save-scores",
    type=OutputFile(".npz"),
    metavar="FILE.npz",
    help="Also write the raw outputs, for `score`.",
)
@device_option
@json_option
def evaluate(
    run: Path, shards: tuple[str, ...], best: bool, save_scores: Path | None, device: str, as_json: bool
) -> None:
    """Score a fine-tuned run on the validation shards."""
    import numpy as np

    from toll_data.files import atomic_write
    from toll_data.shards import find_shards
    from toll_model import metrics
    from toll_model.finetuning.evaluation import load_classifier, predictions_of, validation_store
    from toll_model.finetuning.kept_scores import KeptScores
    from toll_model.reports.scores import run_score_tables
    from toll_model.training.device import choose_device
    from toll_model.training.stored import StoredRun

    stored, where = StoredRun(run, best), choose_device(device)
    model = load_classifier(stored).to(where)
    store = validation_store(stored, find_shards(shards))
    predictions = predictions_of(model, store, np.arange(len(store)), stored.facts, where)
    if save_scores:
        with atomic_write(save_scores) as file:
            predictions.save(file)
    scores = metrics.score(predictions)
    step = stored.checkpoint["step"]
    if not best:
        with suppress(OSError):  # someone else's run may be read-only
            KeptScores(step, store.synthetic, scores).write(run)
    epoch = round(step / stored.manifest.steps_an_epoch, 2)
    about = {
        "checkpoint": "best" if best else "last",
        "step": step,
        "epoch": epoch,
        "synthetic": store.synthetic,
    }
    show(as_json, scores.as_dict() | about, run_score_tables(scores, best, epoch, store.synthetic))


@click.command()
@click.argument("file", type=PATH, metavar="SCORES.npz")
@json_option
def score(file: Path, as_json: bool) -> None:
    """Score any model's outputs by the 3DSSG benchmark's metrics."""
    from toll_model import metrics
    from toll_model.reports.scores import score_tables

    scores = metrics.score(metrics.Predictions.load(file))
    show(as_json, scores.as_dict(), score_tables(scores))


@click.command(cls=TakesShards)
@run_argument
@shards_option
@device_option
@json_option
@html_option("the confusion matrices and maps of the features")
def cluster(run: Path, shards: tuple[str, ...], device: str, as_json: bool, html: Path | None) -> None:
    """Cluster any run's object and edge features, and compare with the validation shards' labels."""
    from toll_data.shards import find_shards
    from toll_model.finetuning.clusters import cluster_run
    from toll_model.reports.clusters import cluster_table, write_cluster_page
    from toll_model.training.device import choose_device
    from toll_model.training.stored import StoredRun

    levels, synthetic = cluster_run(StoredRun(run), find_shards(shards), choose_device(device))
    figures = {name: clusters.as_dict() for name, clusters in levels.items()}
    show(as_json, figures | {"synthetic": synthetic}, cluster_table(levels, synthetic))
    if html:
        write_cluster_page(html, run, levels, synthetic)

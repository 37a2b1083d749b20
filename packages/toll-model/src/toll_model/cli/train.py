"""`pretrain` and `finetune`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from toll_model.cli.options import PATH, TakesShards, shards_option

if TYPE_CHECKING:
    from toll_model.config.layers import C, Layer
    from toll_model.training.task import Task

F = TypeVar("F", bound=Callable[..., None])

TRAINING_OPTIONS = [
    shards_option,
    click.option(
        "--preset", help="Size and budget: tiny, small or paper.  [default: paper on a GPU, else small]"
    ),
    click.option("--recipe", default="default", show_default=True, help="The method: default or paper."),
    click.option("--config", "file", type=PATH, help="A TOML file of settings."),
    click.option(
        "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="One setting; may be repeated."
    ),
    click.option(
        "--steps", type=click.IntRange(1), help="Train for this many steps instead of whole epochs."
    ),
    click.option("--seed", type=click.IntRange(0)),
    click.option("--device", help="auto, cpu, cuda or cuda:N."),
    click.option(
        "--out", type=PATH, help="The run's folder.  [default: under runs/, named after its settings]"
    ),
]


def training_options(command: F) -> F:
    for option in reversed(TRAINING_OPTIONS):
        command = option(command)
    return command


def chosen_settings(
    kind: "type[C]", file: Path | None, assignments: tuple[str, ...], **named: Any
) -> "Layer":
    from toll_model.config.layers import assignment_layer, file_layer

    from_options = {name: value for name, value in named.items() if value is not None}
    return (file_layer(file, kind) if file else {}) | assignment_layer(assignments, kind) | from_options


def run_task(
    make: "Callable[[C, list[Path]], Task]",
    kind: "type[C]",
    chosen: "Layer",
    shards: tuple[str, ...],
    preset: str | None,
    recipe: str,
    out: Path | None,
) -> None:
    from toll_data.shards import find_shards
    from toll_data.terminal import console
    from toll_model.config.layers import PRESETS, RECIPES, resolve, shipped_layer
    from toll_model.training import ranks
    from toll_model.training.device import choose_device
    from toll_model.training.loop import train

    console.quiet = ranks.rank() > 0
    device = choose_device(chosen.get("device", "auto"))
    preset = preset or ("small" if device.type == "cpu" else "paper")
    config = resolve(kind, shipped_layer(PRESETS, preset, kind), shipped_layer(RECIPES, recipe, kind), chosen)
    train(make(config, find_shards(shards)), device, out, preset, recipe)


@click.command(cls=TakesShards)
@training_options
def pretrain(
    shards: tuple[str, ...], preset: str | None, recipe: str, out: Path | None, **options: Any
) -> None:
    """Pretrain the backbone without labels. The same command resumes a stopped run."""
    from toll_model.config.settings import PretrainConfig
    from toll_model.pretraining.task import Pretraining

    chosen = chosen_settings(PretrainConfig, **options)
    run_task(Pretraining, PretrainConfig, chosen, shards, preset, recipe, out)


@click.command(cls=TakesShards)
@training_options
@click.option("--pretrained", metavar="RUN", help="Start from this run's backbone, in its size.")
@click.option("--model", type=click.Choice(["sgfn", "vlsat"]), help="[default: sgfn]")
@click.option("--protocol", type=click.Choice(["full", "mlp-only"]), help="[default: full]")
@click.option("--features", metavar="FOLDER", help="VL-SAT: where <scan>/multi_view/ are.")
@click.option("--clip", metavar="NAME", help="VL-SAT: CLIP as a hub model or a folder.")
def finetune(
    shards: tuple[str, ...], preset: str | None, recipe: str, out: Path | None, **options: Any
) -> None:
    """Train a scene graph model on labelled shards. The same command resumes a stopped run."""
    from toll_model.config.layers import architecture_of
    from toll_model.config.settings import FinetuneConfig
    from toll_model.finetuning.task import Finetuning
    from toll_model.training.manifest import read_manifest

    chosen = chosen_settings(FinetuneConfig, **options)
    if chosen.get("pretrained"):
        manifest = read_manifest(Path(str(chosen["pretrained"])))
        chosen, preset = architecture_of(manifest.config) | chosen, preset or manifest.preset
    run_task(Finetuning, FinetuneConfig, chosen, shards, preset, recipe, out)

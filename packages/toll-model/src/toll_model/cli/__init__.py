"""The `toll-model` command. Torch is imported inside the commands, so that `--help` is quick."""

import click

from toll_data.terminal import Commands
from toll_model.cli.clip_features import clip_features
from toll_model.cli.predict import export, predict
from toll_model.cli.recover import recover
from toll_model.cli.report import report
from toll_model.cli.run import run
from toll_model.cli.scores import cluster, evaluate, score
from toll_model.cli.startup import start_quickly
from toll_model.cli.train import finetune, pretrain


@click.group(
    cls=Commands,
    commands=[
        pretrain,
        recover,
        finetune,
        evaluate,
        score,
        cluster,
        predict,
        report,
        export,
        clip_features,
        run,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="toll-model")
def main() -> None:
    """Pretrain, fine-tune and score 3D scene graph models, and use them on your own scans."""
    start_quickly()

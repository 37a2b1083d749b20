"""The `toll-model` command. Torch is imported inside the commands, so that `--help` is quick."""

import click

from toll_data.terminal import Commands
from toll_model.cli.recover import recover
from toll_model.cli.train import pretrain


@click.group(cls=Commands, commands=[pretrain, recover])
@click.version_option(package_name="toll-model")
def main() -> None:
    """Pretrain, fine-tune and score 3D scene graph models."""

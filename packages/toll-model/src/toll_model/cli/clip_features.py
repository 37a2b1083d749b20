from pathlib import Path

import click

from toll_model.cli.options import PATH, TakesShards, device_option, shards_option


@click.command("clip-features", cls=TakesShards)
@click.argument("root", type=click.Path(exists=True, file_okay=False, path_type=Path))
@shards_option
@click.option("--clip", metavar="NAME", help="A hub model or a folder.  [default: that of `finetune`]")
@click.option("--out", type=PATH, help="Where <scan>/multi_view/ go.  [default: ROOT, as VL-SAT has them]")
@device_option
def clip_features(
    root: Path, shards: tuple[str, ...], clip: str | None, out: Path | None, device: str
) -> None:
    """Make VL-SAT's multi-view features for the training shards, from the frames of 3RScan in ROOT."""
    from toll_data.errors import TollError
    from toll_data.files import lock_folder
    from toll_data.shards import find_shards
    from toll_data.terminal import console, printable
    from toll_model.config.settings import FinetuneConfig
    from toll_model.finetuning.labels import labelled_shards
    from toll_model.finetuning.oracle.clip import Clip
    from toll_model.finetuning.oracle.multi_view import make_features
    from toll_model.training.device import choose_device

    training, where, out = labelled_shards(find_shards(shards), "train"), choose_device(device), out or root
    embedder = Clip(clip or FinetuneConfig().clip)
    embedder.model.to(where)
    with lock_folder(out):
        outcome = make_features(root, training, embedder, out)
    console.print(f"Wrote {outcome.written:,} features into {out}; {outcome.kept:,} were already there")
    for scene, reason in outcome.skipped.items():
        console.print(printable(f"Skipped {scene}: {reason}"))
    if outcome.skipped:
        raise TollError(
            f"{len(outcome.skipped):,} scans have no features. The same command tries those again"
        )

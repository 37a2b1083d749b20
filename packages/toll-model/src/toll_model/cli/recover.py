from itertools import chain
from pathlib import Path

import click

from toll_data.cli.options import html_option
from toll_model.cli.options import TakesShards, device_option, json_option, run_argument, shards_option, show


@click.command(cls=TakesShards)
@run_argument
@shards_option
@click.option("--hide-edges", is_flag=True, help="Mask every edge: nothing then tells where the objects are.")
@click.option(
    "--all-rooms", is_flag=True, help="Use every room in the shards, not only the run's held-out ones."
)
@click.option("--subgraphs", type=click.IntRange(1), help="Recover only this many, drawn at random.")
@click.option("--sampler", type=click.Choice(["ddim", "ancestral"]), default="ddim", show_default=True)
@click.option(
    "--steps", type=click.IntRange(1), default=32, show_default=True, help="DDIM's denoising steps."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Draws anchors and noise.")
@device_option
@json_option
@html_option("true and recovered layouts")
def recover(
    run: Path,
    shards: tuple[str, ...],
    hide_edges: bool,
    all_rooms: bool,
    subgraphs: int | None,
    sampler: str,
    steps: int,
    seed: int,
    device: str,
    as_json: bool,
    html: Path | None,
) -> None:
    """Rebuild held-out subgraphs from one anchor each, and measure the errors."""
    from toll_data.shards import find_shards
    from toll_model.pretraining.decoders import Sampler
    from toll_model.pretraining.recovery import Recoverer
    from toll_model.pretraining.recovery_errors import summarise
    from toll_model.reports.recovery import recovery_table, write_recovery_page
    from toll_model.training.device import choose_device
    from toll_model.training.stored import StoredRun

    recoverer = Recoverer(
        StoredRun(run), choose_device(device), Sampler(sampler == "ancestral", steps), hide_edges
    )
    store, rows = recoverer.choose(find_shards(shards), all_rooms, subgraphs, seed)
    recoveries = recoverer.recover_all(store, rows, seed)
    first = next(recoveries)
    figures = summarise(chain([first], recoveries))
    figures |= {"hide_edges": hide_edges, "held_out": not all_rooms, "synthetic": store.synthetic}
    show(as_json, figures, recovery_table(figures))
    if html:
        write_recovery_page(html, figures, first, store)

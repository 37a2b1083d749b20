from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from toll_data.errors import TollError
from toll_model.cli.options import PATH, show

TRAINING = ("pretrain", "finetune")


@click.command()
@click.argument("file", type=PATH, metavar="PIPELINE.toml")
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Change one of its values.")
@click.option("--list", "listing", is_flag=True, help="Number its trials, one for each variant and seed.")
@click.option("--only", type=click.IntRange(0), metavar="INDEX", help="Run this trial alone.")
@click.option("--gpus", type=click.IntRange(1), default=1, help="Train in this many processes.")
@click.option("--fresh", is_flag=True, help="Delete the trials' runs and results, and start again.")
@click.option(
    "--out", type=PATH, default="runs/pipelines", show_default=True, help="Where runs and tables go."
)
def run(
    file: Path,
    assignments: tuple[str, ...],
    listing: bool,
    only: int | None,
    gpus: int,
    fresh: bool,
    out: Path,
) -> None:
    """Run a pipeline over its variants and seeds, and print one table. The same command carries on."""
    from toll_data.files import atomic_write, lock_folder
    from toll_data.terminal import console, printable
    from toll_model.pipelines import tables
    from toll_model.pipelines.definition import read_pipeline
    from toll_model.pipelines.jobs import trials_of
    from toll_model.pipelines.results import results_of
    from toll_model.pipelines.runner import run_trials

    pipeline = read_pipeline(file, assignments)
    trials = trials_of(pipeline, out.resolve() / "jobs")
    if listing:
        for index, trial in enumerate(trials):
            state = "finished" if trial.job.result.exists() else "to do"
            click.echo(f"{index}\t{printable(trial.variant)}\tseed {trial.seed}\t{state}")
        return
    if only is not None and only >= len(trials):
        raise TollError(f"{file} has trials 0 to {len(trials) - 1}, not {only}")

    written = {out / f"{file.stem}.md": tables.markdown, out / f"{file.stem}.csv": tables.comma_separated}
    if fresh or not all(trial.job.result.exists() for trial in trials):
        for path in written:  # they are of other code or settings
            path.unlink(missing_ok=True)
    run_trials(trials if only is None else [trials[only]], partial(execute, processes=gpus), fresh)
    if left := sum(not trial.job.result.exists() for trial in trials):
        console.print(f"{left} of {len(trials)} trials remain; the table comes with the last")
        return
    results = results_of(trials, pipeline.columns)
    with lock_folder(out, wait=True):
        for path, render in written.items():
            with atomic_write(path) as table:
                table.write(render(results).encode())
    show(False, {}, tables.terminal_table(results))
    console.print(f"Also in {' and '.join(map(str, written))}")


def execute(words: Sequence[str], processes: int) -> None:
    """In this process, so that a step gets the signals and nothing outlives a kill."""
    import toll_data.cli
    import toll_model.cli

    program, *arguments = words
    if processes > 1 and arguments[0] in TRAINING:
        from toll_model.training.launch import launch

        launch(arguments, processes)
    else:
        main = toll_data.cli.main if program == "toll-data" else toll_model.cli.main
        main(arguments, program, standalone_mode=False)

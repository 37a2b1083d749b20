"""The one training loop."""

import time
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path

import torch

from toll_data.cores import available_cores
from toll_data.terminal import console, progress_bar
from toll_model.training import fingerprints, folder, ranks
from toll_model.training.batches import batches
from toll_model.training.interrupts import deferred_signals
from toll_model.training.manifest import FORMAT_VERSION, Manifest
from toll_model.training.plan import Plan
from toll_model.training.records import Records
from toll_model.training.stepper import Stepper
from toll_model.training.task import Task

MAX_LOADERS = 3


def train(task: Task, device: torch.device, out: Path | None, preset: str, recipe: str) -> Path:
    """Trains, or resumes, the run in `out`. A signal ends it with a checkpoint and SystemExit."""
    plan, code, leads = Plan(task.config, task.rows), fingerprints.of_code(), ranks.rank() == 0
    manifest = Manifest(
        FORMAT_VERSION, preset, recipe, plan.steps, plan.steps_an_epoch, [code], task.config, task.facts
    )
    out = out or folder.default_folder(manifest)
    with ranks.joined(device), folder.claim(out, manifest) if leads else nullcontext():
        stepper = Stepper(task, plan, device)  # other ranks wait here until the folder is claimed
        records = Records(out, stepper)
        done = records.restore()
        announce(manifest, stepper, out)
        if done == plan.steps:
            console.print("This run is already finished")
            return out
        if done:
            console.print(f"Resuming after step {done}")
        task.prepare(out, device)
        with records.writing(done, code) if leads else nullcontext():
            take_steps(stepper, records, done)
    console.print(f"Finished: {out}")
    return out


def take_steps(stepper: Stepper, records: Records, first: int) -> None:
    plan = stepper.plan
    # On a CPU, loading ahead would only take cores from the step.
    ahead = 0 if stepper.device.type == "cpu" else min(MAX_LOADERS, available_cores())
    seconds: list[float] = []
    with deferred_signals() as signals, progress_bar() as progress:
        bar = progress.add_task("Training", total=plan.steps, completed=first)
        began = time.perf_counter()
        for step, loaded in enumerate(batches(stepper.task, plan, first, ahead), first):
            figures = stepper(step, loaded) | {
                "objects": loaded.objects,
                "seconds": time.perf_counter() - began,
            }
            stopping = bool(ranks.total(torch.tensor(len(signals))))
            if ranks.rank() == 0:
                records.after_step(step + 1, figures, stopping)
            if stopping and step + 1 < plan.steps:
                console.print(f"Stopped with a checkpoint after step {step + 1}. The same command resumes")
                raise SystemExit(128 + ranks.from_first(signals[0] if signals else 15))
            if not settled(seconds):
                seconds.append(time.perf_counter() - began)
                if settled(seconds):
                    left = sorted(seconds)[(len(seconds) - 1) // 2] * (plan.steps - step - 1)
                    console.print(f"Expected time: {timedelta(seconds=round(left))}")
            progress.update(bar, advance=1, description=f"Training, loss {figures['loss']:.3f}")
            began = time.perf_counter()


def settled(seconds: list[float]) -> bool:
    """Whether these first steps say enough about the speed of the rest."""
    return len(seconds) >= 9 or (len(seconds) >= 2 and sum(seconds) > 10)


def announce(manifest: Manifest, stepper: Stepper, out: Path) -> None:
    task, facts = stepper.task, manifest.facts
    processes = f" in {ranks.size()} processes" if ranks.size() > 1 else ""
    parameters = sum(parameter.numel() for parameter in stepper.parameters)
    rooms = "synthetic rooms" if facts.synthetic else "rooms"
    console.print(
        f"Preset {manifest.preset}, recipe {manifest.recipe}, device {stepper.device}{processes}, "
        f"precision {stepper.precision}, {parameters:,} trainable parameters\n"
        f"{len(task.rows):,} subgraphs of {len(facts.training_rooms):,} {rooms}; "
        f"{len(task.validation_rows):,} more of {len(facts.held_out_rooms):,} are held out\n"
        f"{manifest.steps:,} steps of {stepper.plan.batch_size} subgraphs, into {out}"
    )

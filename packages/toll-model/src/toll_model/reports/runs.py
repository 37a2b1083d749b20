"""The page of `report`: runs side by side."""

import os
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

from toll_data.pages.page import write_page
from toll_model.config.layers import settings_of
from toll_model.config.settings import FinetuneConfig, PretrainConfig
from toll_model.reports import TEMPLATES
from toll_model.reports.curves import curves_of, predicate_chart
from toll_model.reports.history import History
from toll_model.reports.tables import figure_text

STAGES = {"Fine-tuning": FinetuneConfig, "Pretraining": PretrainConfig}
HEADLINES = {
    "object/A@1": "Objects, top-1 accuracy",
    "predicate/A@1": "Predicates, top-1 accuracy",
    "predicate/mA@1": "Predicates, mean over classes",
    "triplet/mA@50": "Triplets, top-50 mean over classes",
}

Column = dict[str, str]  # one run's cells, by row


def write_report(path: Path, runs: Sequence[History], links: Sequence[Path]) -> None:
    stages = {
        name: [run for run in runs if isinstance(run.manifest.config, kind)] for name, kind in STAGES.items()
    }
    write_page(
        path,
        TEMPLATES / "runs.html",
        synthetic=any(run.synthetic for run in runs),
        links=[(link.stem.replace("-", " ").capitalize(), _address(link, path)) for link in links],
        stages={name: _stage(own) for name, own in stages.items() if own},
    )


def _address(link: Path, page: Path) -> str:
    return quote(os.fsencode(os.path.relpath(link, page.parent)))


def _stage(runs: list[History]) -> dict[str, object]:
    evaluated = [run for run in runs if run.kept]
    return {
        "facts": {run.name: _facts(run) for run in runs},
        "differences": {run.name: _differences(run, runs) for run in runs},
        "scores": {run.name: _headlines(run) for run in runs},
        "curves": curves_of(runs),
        "predicates": predicate_chart(runs) if evaluated else None,
        "all_scores": {run.name: _all_scores(run) for run in evaluated},
        "unevaluated": [run.name for run in runs if run.manifest.facts.classes and not run.kept],
    }


def _facts(run: History) -> Column:
    manifest, seconds = run.manifest, sum(line.get("seconds") or 0 for line in run.steps)
    return {
        "Preset, recipe": f"{manifest.preset}, {manifest.recipe}",
        "Training rooms": f"{len(manifest.facts.training_rooms):,}" + " synthetic" * manifest.facts.synthetic,
        "Steps": f"{len(run.steps):,} of {manifest.steps:,}",
        "Training time": str(timedelta(seconds=round(seconds))),
    }


def _differences(run: History, runs: list[History]) -> Column:
    """The settings in which the runs differ."""
    everyones = [settings_of(other.manifest.config) for other in runs]
    own = settings_of(run.manifest.config)
    return {name: str(value) for name, value in own.items() if any(s[name] != value for s in everyones)}


def _headlines(run: History) -> Column:
    """Those of the last validation, unless `evaluate` has scored that step or a later one."""
    last = run.validations[-1] if run.validations else {}
    if not run.manifest.facts.classes:
        return {name: figure_text(value, 4) for name, value in last.items() if name not in ("step", "epoch")}
    scores = run.kept.scores.metrics if run.kept and run.kept.step >= (last.get("step") or 0) else last
    return {
        f"{title} ({name.partition('/')[2]})": figure_text(scores.get(name))
        for name, title in HEADLINES.items()
    }


def _all_scores(run: History) -> Column:
    assert run.kept
    scores = run.kept.scores
    counts = {"step": run.kept.step} | scores.counts
    return {name: f"{n:,}" for name, n in counts.items()} | {
        name: figure_text(x) for name, x in scores.metrics.items()
    }

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.model.builders import log_of
from tests.model.processes import finish, start

ROOT = Path(__file__).parents[3]


def test_the_manuals_new_loss_is_trained_and_compared_over_three_seeds(sized, tmp_path):
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S))
    for folder in ("packages/toll-model/src", "pipelines"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    subprocess.run(
        ["git", "apply", "--unidiff-zero"], input=examples["diff"], text=True, cwd=tmp_path, check=True
    )
    (tmp_path / "pipelines/variance.toml").write_text(examples["toml"])

    environment = os.environ | {"PYTHONPATH": str(tmp_path / "packages/toll-model/src")}
    code, errors = finish(start(*examples["sh"].split()[1:], *sized, cwd=tmp_path, env=environment))
    assert code == 0, errors
    rows = csv.DictReader((tmp_path / "runs/pipelines/variance.csv").read_text().splitlines())
    assert [(row["variant"], row["runs"]) for row in rows] == [("baseline", "3"), ("with variance", "3")]
    runs = tmp_path.glob("runs/pipelines/jobs/pretrain-*/out")
    assert sorted("variance" in log_of(run)[0] for run in runs) == [False, True]

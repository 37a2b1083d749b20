"""`check.py wheels|git`: install both packages into a clean environment, and use them there."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("toll-data", "toll-model")

COMMANDS = """
toll-data synth rooms --rooms 5
toll-data build rooms/scannet
toll-data build-3dssg rooms/3rscan
toll-data inspect data --html data.html
toll-model pretrain --shards data --preset tiny --steps 5 --out pretrained
toll-model finetune --shards data/3dssg --pretrained pretrained --steps 5 --out finetuned
toll-model export finetuned model.safetensors
toll-model predict model.safetensors rooms/scannet/scans/scene0000_00 --html graph.html
"""


def check(source: str, folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(program: str, *words: object) -> None:
        print("+", program, *words, flush=True)
        subprocess.run(
            [folder / "venv/bin" / program, *map(str, words)], cwd=folder, env=environment, check=True
        )

    if source == "wheels":
        run("pip", "wheel", "--quiet", "--no-deps", *(ROOT / "packages" / name for name in PACKAGES))
        requirements = list(folder.glob("*.whl"))
    else:  # what is committed, not what is in the working tree
        requirements = [f"git+{ROOT.as_uri()}#subdirectory=packages/{name}" for name in PACKAGES]
    run("pip", "install", "--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt", *requirements)
    for command in COMMANDS.strip().splitlines():
        run(*shlex.split(command))
    assert json.loads((folder / "graph.json").read_text())["nodes"]


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheels"], ["git"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        check(sys.argv[1], Path(scratch))
    print(f"Installed from {sys.argv[1]}, and every command ran")

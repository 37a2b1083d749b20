"""The scores that `evaluate` last gave a run, kept in its folder for `report`."""

from pathlib import Path

import msgspec

from toll_data.files import atomic_write, read_json
from toll_model.metrics import Scores

FILE = "scores.json"


class KeptScores(msgspec.Struct, frozen=True):
    step: int
    synthetic: bool
    scores: Scores

    def write(self, run: Path) -> None:
        with atomic_write(run / FILE) as file:
            file.write(msgspec.json.encode(self))


def read_kept_scores(run: Path) -> KeptScores | None:
    return read_json(run / FILE, KeptScores) if (run / FILE).exists() else None

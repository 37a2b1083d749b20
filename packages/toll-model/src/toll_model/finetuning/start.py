"""The weights that fine-tuning starts from."""

from pathlib import Path

from toll_data.errors import TollError
from toll_data.terminal import console
from toll_model.config.settings import FinetuneConfig
from toll_model.finetuning.model import frozen_parts
from toll_model.nn.backbone import lies_in
from toll_model.nn.weights import load_strictly, under
from toll_model.training.fingerprints import of_tensors
from toll_model.training.start import Start, new_backbone
from toll_model.training.stored import StoredRun


def starting_point(config: FinetuneConfig) -> Start:
    start = new_backbone(config)
    if not config.pretrained:
        return start

    backbone, run = start.backbone, StoredRun(Path(config.pretrained))
    tensors = under("teacher." if config.pretrained_weights == "teacher" else "backbone.", run.tensors)
    if not tensors:
        raise TollError(f"{run.folder} was trained without distillation, so it has no teacher")
    console.print(f"Loaded {load_strictly(backbone, tensors, run.folder)} tensors from {run.folder}")
    if untrained := [part for part in run.facts.untrained if not part.endswith("mask_token")]:
        trained = [part for part in untrained if not lies_in(part, frozen_parts(config))]
        console.print(
            f"That run did not train: {', '.join(untrained)}. Trained now: {', '.join(trained) or 'none'}"
        )
    return Start(
        backbone,
        {"starting weights": of_tensors(tensors.values())},
        run.facts.untrained,
        run.facts.seen_rooms,
    )


def still_untrained(before: list[str], config: FinetuneConfig) -> list[str]:
    frozen = frozen_parts(config)
    return sorted({p for p in before if lies_in(p, frozen)} | {p for p in frozen if lies_in(p, before)})

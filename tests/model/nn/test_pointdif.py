import os

import numpy as np
import pytest
import torch

from tests.model.builders import backbone_of, refusal, tiny, weights_of
from tests.model.plain import PlainEncoder
from toll_data.errors import TollError
from toll_model.config.settings import Encoder
from toll_model.nn.object_encoder import ObjectEncoder
from toll_model.nn.pointdif import import_encoder


def write_checkpoint(path, settings, entry="pointdif", prefix="mask_encoder.", change=lambda tensors: None):
    """Random weights under the published names, beside a decoder that is not ours to load."""
    torch.manual_seed(1)
    plain = PlainEncoder(settings).double().eval()
    for name, tensor in plain.state_dict().items():
        if "running" in name or "norm" in name:
            tensor.uniform_(0.5, 1.5)
    tensors = dict(plain.state_dict())
    change(tensors)
    torch.save(
        {
            entry: {prefix + k: v for k, v in tensors.items()} | {"decoder.w": torch.ones(1)},
            "accuracy": np.float64(0.9),
        },
        path,
    )
    return plain


@pytest.mark.parametrize(
    ("entry", "prefix"),
    [
        ("pointdif", "mask_encoder."),
        ("base_model", "module.MAE_encoder."),
        ("model_state_dict", "mask_encoder."),
    ],
)
def test_an_imported_encoder_computes_what_the_original_did(tmp_path, entry, prefix):
    config = tiny({"encoder.depth": 2})
    plain = write_checkpoint(tmp_path / "c.pth", config.encoder, entry, prefix)
    ours = backbone_of(config).objects
    import_encoder(ours, tmp_path / "c.pth")
    patches, centres = torch.randn(2, 5, 8, 3).double(), torch.randn(2, 5, 3).double()
    tokens = ours.transformer(ours.embedding(patches.flatten(0, 1)).view(2, 5, -1), centres)
    torch.testing.assert_close(tokens, plain(patches, centres), rtol=1e-9, atol=1e-11)


def test_the_papers_encoder_takes_156_tensors(tmp_path):
    write_checkpoint(tmp_path / "c.pth", Encoder())
    assert import_encoder(ObjectEncoder(Encoder(), 16, 0), tmp_path / "c.pth") == 156


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors: tensors.pop("norm.bias"), "norm.bias is missing"),
        (lambda tensors: tensors.update(cls_token=torch.ones(1)), "cls_token is unknown"),
        (
            lambda tensors: tensors.update({"norm.bias": torch.ones(3)}),
            r"norm.bias has shape \(3,\), not \(16,\)",
        ),
        (lambda tensors: tensors["norm.bias"].fill_(torch.nan), "norm.bias is not a finite tensor"),
    ],
)
def test_a_key_that_does_not_fit_is_an_error(tmp_path, change, message):
    write_checkpoint(tmp_path / "c.pth", tiny().encoder, change=change)
    with pytest.raises(TollError, match=message):
        import_encoder(backbone_of(tiny()).objects, tmp_path / "c.pth")


def test_a_checkpoint_never_runs_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"pointdif": MakesAFolder()}, tmp_path / "c.pth")
    with pytest.raises(TollError, match=r"would run .*mkdir"):
        import_encoder(backbone_of(tiny()).objects, tmp_path / "c.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", ["pretrain", "finetune"])
def test_both_commands_start_from_it(toll, shards, labelled, tmp_path, command):
    plain = write_checkpoint(tmp_path / "c.pth", tiny().encoder)
    words = [
        command,
        "--shards",
        shards if command == "pretrain" else labelled,
        "--preset",
        "tiny",
        "--steps",
        1,
    ]
    words += ["--set", "learning_rate=1e-9", "--out", tmp_path / "run", "--set"]
    assert "No such file" in refusal(toll(*words, f"encoder_checkpoint={tmp_path / 'absent.pth'}"))
    assert "Loaded 35 tensors" in toll(*words, f"encoder_checkpoint={tmp_path / 'c.pth'}").stderr
    for network in ["backbone", "teacher"] if command == "pretrain" else ["backbone"]:
        found = weights_of(tmp_path / "run")[f"{network}.objects.transformer.norm.weight"]
        torch.testing.assert_close(found, plain.norm.weight.float())

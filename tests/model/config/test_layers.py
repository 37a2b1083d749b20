import re
from pathlib import Path

import pytest

from tests.model.builders import tiny
from toll_data.errors import TollError
from toll_model.config.layers import (
    KINDS,
    PRESETS,
    RECIPES,
    assignment_layer,
    file_layer,
    resolve,
    settings_of,
    shipped_layer,
)
from toll_model.config.settings import FinetuneConfig, PretrainConfig


def paper(kind):
    return resolve(kind, shipped_layer(PRESETS, "paper", kind), shipped_layer(RECIPES, "paper", kind))


def test_the_paper_preset_has_the_papers_budgets_and_rates():
    pre, fine = paper(PretrainConfig), paper(FinetuneConfig)
    assert (pre.epochs, pre.batch_size, pre.learning_rate, pre.weight_decay) == (300, 32, 1e-3, 1e-4)
    assert (pre.warmup * pre.epochs, pre.rounds, pre.distillation.weight) == (5, 5, 0.1)
    assert (fine.batch_size, fine.warmup, fine.learning_rate) == (8, 0, 1e-4)
    assert fine.learning_rate * fine.pretrained_rate_scale == 5e-5


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("learning_rat", "learning_rate"),
        ("train.batch_size", "batch_size"),
        ("distilation.weight", "distillation.weight"),
        ("patch_points", "encoder.patch_points"),
    ],
)
def test_a_misspelt_setting_is_refused_with_the_nearest_name(typed, meant):
    with pytest.raises(TollError, match=f"'{typed}'. Did you mean '{meant}'"):
        resolve(PretrainConfig, {typed: 1})


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"batch_size": 0}, "batch_size"),
        ({"learning_rate": float("nan")}, "learning_rate"),
        ({"anchors": 1}, "anchors"),
        ({"layout.mode": "fancy"}, "layout.mode"),
        ({"encoder.heads": 5}, "multiple of heads"),
        ({"layout.mode": "off", "distillation.weight": 0}, "nothing to learn"),
    ],
)
def test_a_bad_value_is_refused_by_name(settings, named):
    with pytest.raises(TollError, match=named):
        resolve(PretrainConfig, settings)


def test_assignments_need_no_quotes():
    words = [
        "layout.mode=off",
        "anchors = 0.5",
        "layout.widths=[4, 5]",
        "encoder_checkpoint=2026",
        "sources=scannet",
    ]
    config = resolve(PretrainConfig, assignment_layer(words, PretrainConfig))
    assert (config.layout.mode, config.anchors, config.layout.widths) == ("off", 0.5, (4, 5))
    assert (config.encoder_checkpoint, config.sources) == ("2026", ("scannet",))


def test_one_file_serves_both_commands_however_it_was_saved(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_bytes(
        b"\xef\xbb\xbfseed = 3\r\n\r\n[pretrain.layout]\r\n  points = 7 \r\n[finetune]\r\nseed = 4\r\n"
    )
    assert file_layer(path, PretrainConfig) == {"seed": 3, "layout.points": 7}
    assert file_layer(path, FinetuneConfig) == {"seed": 4}


def test_epochs_replace_a_presets_step_count():
    assert tiny().steps > 0
    assert (tiny({"epochs": 2}).steps, tiny({"epochs": 2, "steps": 5}).steps) == (0, 5)


def test_the_manual_lists_exactly_the_settings_there_are():
    page = (Path(__file__).parents[3] / "docs/settings.md").read_text().partition("## Both commands")[2]
    listed = {
        name for cell in re.findall(r"^\| (`.*?) \|", page, re.M) for name in re.findall("`(.*?)`", cell)
    }
    assert listed == {name for kind in KINDS.values() for name in settings_of(kind())}

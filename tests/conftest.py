import os

# The models here are tiny: a second thread gains nothing, and stalls badly on a busy machine.
os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from click.testing import CliRunner

import toll_data.cli
import toll_model.cli
from toll_data.synth import write_rooms


def invoke(program, *words):
    return CliRunner().invoke(program, [str(word) for word in words], catch_exceptions=False)


def made(out, program, *words):
    result = invoke(program, *words, "--out", out)
    assert result.exit_code == 0, result.output
    return out


@pytest.fixture(scope="session")
def toll():
    return lambda *words: invoke(toll_model.cli.main, *words)


@pytest.fixture(scope="session")
def rooms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    write_rooms(folder, rooms=8)
    return folder


@pytest.fixture(scope="session")
def shards(rooms, tmp_path_factory):
    roots = (rooms / "scannet", rooms / "scannetpp")
    return made(tmp_path_factory.mktemp("shards"), toll_data.cli.main, "build", *roots, "--workers", 1)


@pytest.fixture(scope="session")
def labelled(rooms, tmp_path_factory):
    out = tmp_path_factory.mktemp("labelled")
    return made(out, toll_data.cli.main, "build-3dssg", rooms / "3rscan", "--workers", 1)


@pytest.fixture(scope="session")
def pretrained(shards, tmp_path_factory):
    out = tmp_path_factory.mktemp("pretrained")
    return made(out, toll_model.cli.main, "pretrain", "--preset", "tiny", "--shards", shards)


@pytest.fixture(scope="session")
def finetuned(labelled, pretrained, tmp_path_factory):
    words = ("finetune", "--pretrained", pretrained, "--shards", labelled, "--steps", 100)
    return made(tmp_path_factory.mktemp("finetuned"), toll_model.cli.main, *words)

from dataclasses import replace

import numpy as np
import pytest

from tests.model.builders import log_of, losses_of, tiny
from toll_data.shards import find_shards, read_shard, write_shard
from toll_data.shards.header import ShardHeader
from toll_model.pretraining.task import Pretraining


def test_each_object_of_a_group_has_its_own_name(shards):
    task = Pretraining(tiny({"class_weight": 1}), find_shards([shards]))
    store = task.store
    groups = task.batch(store.take(task.rows[:8]), np.random.default_rng(0)).groups
    heights = np.sort(store.points[..., 2])  # a turn about z leaves them as they are
    for surface, number in zip(groups.surface.numpy(), groups.classes, strict=True):
        (name,) = set(store.label[(heights == np.sort(surface[:, 2])).all(1)])
        assert task.draw_groups.names[number] == name


@pytest.mark.parametrize("weight", [0, 1])
def test_names_are_learned_only_when_asked_for(toll, shards, tmp_path, weight):
    rows = [row for path in find_shards([shards]) for row in read_shard(path)]
    header = ShardHeader(points=1024, seed=0, min_points=1)
    for name, written in {
        "true": rows,
        "false": [replace(row, label=row.label[::-1]) for row in rows],
    }.items():
        write_shard(tmp_path / f"{name}.parquet", written, header)
        words = (
            "--preset",
            "tiny",
            "--steps",
            3,
            "--set",
            f"class_weight={weight}",
            "--out",
            tmp_path / name,
        )
        assert toll("pretrain", "--shards", tmp_path / f"{name}.parquet", *words).exit_code == 0
    assert ("class" in log_of(tmp_path / "true")[0]) == bool(weight)
    assert (losses_of(tmp_path / "true") != losses_of(tmp_path / "false")) == bool(weight)

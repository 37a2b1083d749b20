import subprocess
import sys

import dgl
import numpy as np
import pytest

from toll_data.errors import TollError
from toll_data.shards import find_shards, read_shard
from toll_model.graphs.store import SubgraphStore
from toll_model.graphs.topology import ends_of


def test_a_batch_holds_the_rows_that_were_asked_for(shards):
    paths = find_shards([shards])
    rows = [row for path in paths for row in read_shard(path)]
    chosen = [len(rows) - 1, 0, 7]
    scenes = SubgraphStore(paths, 32).take(np.array(chosen))
    assert np.array_equal(scenes.points, np.concatenate([rows[i].points[:, :32] for i in chosen]))
    assert np.array_equal(scenes.descriptor, np.concatenate([rows[i].descriptor for i in chosen]))
    for graph, i in zip(dgl.unbatch(scenes.graph), chosen, strict=True):
        assert np.array_equal(ends_of(graph).T, [rows[i].edge_src, rows[i].edge_dst])


def test_training_draws_fresh_points_of_the_same_object(shards):
    store = SubgraphStore(find_shards([shards]), 32)
    first, second = (store.take(np.array([0]), np.random.default_rng(seed)).points[0] for seed in (0, 1))
    assert not np.array_equal(first, second)
    assert {*map(tuple, first), *map(tuple, second)} <= set(map(tuple, store.points[0]))


def test_too_few_stored_points_name_both_remedies(shards):
    with pytest.raises(TollError, match=r"--points 2048.*encoder.points=1024"):
        SubgraphStore(find_shards([shards]), 2048)


def test_an_unusable_temporary_folder_is_named(shards, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    with pytest.raises(TollError, match=r"absent: No such file.*TMPDIR"):
        SubgraphStore(find_shards([shards]), 32)


def test_dgl_imports_quietly_after_toll_model(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", "import toll_model, dgl"], env={"HOME": tmp_path}, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not (tmp_path / ".dgl").exists()

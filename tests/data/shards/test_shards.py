import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data.commands import run, seeded
from tests.data.scans import write
from toll_data.descriptor import describe
from toll_data.errors import TollError
from toll_data.shards import ShardHeader, Subgraph, find_shards, read_shard, shard_info, write_shard
from toll_data.subgraphs import ordered_pairs

HEADER = ShardHeader(points=4)
LABELLED = ShardHeader(points=4, split="train", classes=["a"], predicates=["on", "by", "in"])


def subgraph(nodes=3, name="a", labelled=False):
    rng = np.random.default_rng(nodes)
    points = rng.normal(size=(nodes, 4, 3)).astype("f4")
    src, dst = ordered_pairs(nodes).astype("i4").T
    predicates = rng.random((len(src), 3)) < 0.3 if labelled else None
    ids = np.arange(nodes, dtype="i4")
    return Subgraph("test", name, name, ids, [name] * nodes, points, describe(points), src, dst, predicates)


@pytest.fixture
def shard(tmp_path):
    write_shard(tmp_path / "a.parquet", [subgraph(2), subgraph(3)], HEADER)
    return tmp_path / "a.parquet"


@seeded
@given(st.lists(st.integers(2, 6), max_size=70), st.text(max_size=5), st.booleans())
def test_rows_come_back_as_they_were_written(tmp_path_factory, sizes, name, labelled):
    path = tmp_path_factory.getbasetemp() / "round-trip.parquet"
    written = [subgraph(nodes, name, labelled) for nodes in sizes]
    write_shard(path, written, LABELLED if labelled else HEADER)
    assert shard_info(path).subgraphs == len(written)
    for found, expected in zip(read_shard(path), written, strict=True):
        for column, value in vars(expected).items():
            np.testing.assert_array_equal(getattr(found, column), value, strict=True)


def test_plain_pyarrow_reads_the_documented_layout(tmp_path):
    row = replace(subgraph(2), predicates=np.array([[True, False, True], [False] * 3]))
    write_shard(tmp_path / "a.parquet", [row], LABELLED)
    table = pq.read_table(tmp_path / "a.parquet")
    assert table["predicates"].to_pylist() == [[[0, 2], []]]
    assert table["points"].to_pylist()[0][1][:3] == row.points[1, 0].tolist()
    assert json.loads(table.schema.metadata[b"toll"])["format_version"] == 1


def test_the_fingerprint_follows_the_rows_alone(shard, tmp_path):
    pq.write_table(pq.read_table(shard), tmp_path / "rewritten.parquet", compression="zstd")
    pq.write_table(pq.read_table(shard).slice(1), tmp_path / "filtered.parquet")
    ours, rewritten, filtered = (
        shard_info(tmp_path / f"{name}.parquet").fingerprint for name in ("a", "rewritten", "filtered")
    )
    assert ours == rewritten != filtered


def test_the_stored_version_1_shard_still_opens():
    path = Path(__file__).with_name("version-1.parquet")
    info, (row,) = shard_info(path), read_shard(path)
    assert (info.format_version, info.split, info.synthetic) == (1, "train", True)
    assert (info.classes, info.predicates, info.seen_triplets) == (
        ["cup", "table"],
        ["left", "on"],
        [(0, 1, 1)],
    )
    assert (row.instance.tolist(), row.label) == ([7, 2], ["cup", "table"])
    assert row.points.tolist() == [[[0, 0, 1], [0.5, 0.5, 1.5]], [[-1, -1, 0], [1, 1, 1]]]
    assert (row.edge_src.tolist(), row.predicates.tolist()) == ([0, 1], [[False, True], [False, False]])
    np.testing.assert_allclose(row.descriptor, describe(row.points))


def flip_a_coordinate(path):
    content = bytearray(path.read_bytes())
    content[content.index(subgraph(3).points.tobytes())] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (flip_a_coordinate, "corrupt"),
        (lambda path: write(path, path.read_bytes()[:-20]), "corrupt"),
        (lambda path: write(path, ""), "corrupt"),
        (lambda path: pq.write_table(pa.table({"a": [1]}), path), "not a shard"),
        (lambda path: pq.write_table(pq.read_table(path).drop_columns("room"), path), "columns"),
        (lambda path: write_shard(path, [], ShardHeader(points=4, format_version=2)), "newer"),
        (lambda path: write_shard(path, [replace(subgraph(2), edge_dst=np.array([1, 2]))], HEADER), "edges"),
    ],
)
def test_an_unsound_shard_gets_one_line(shard, damage, message):
    damage(shard)
    (line,) = run("inspect", shard, fails=True).splitlines()
    assert line.startswith(f"Error: {shard}: ") and message in line


def test_shards_are_found_as_files_patterns_and_folders(tmp_path):
    folder = tmp_path / "data [1]"
    a, b, *_ = (write(folder / f"{name}.parquet", "") for name in ("a", "b", "._a", "3dssg/train"))
    (tmp_path / "link").symlink_to(folder)
    assert find_shards([b, a, folder, tmp_path / "link"]) == [a, b]
    assert find_shards([f"{tmp_path}/data*/*.parquet"]) == [a, b]
    with pytest.raises(TollError, match=r"no shards match .*none"):
        find_shards([a, tmp_path / "none*.parquet"])

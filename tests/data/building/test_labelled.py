import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.data.commands import build, build_3dssg, contents, rows, scenes, shared
from tests.data.scans import (
    CLASSES,
    PREDICATES,
    REFERENCE,
    RESCAN,
    VALIDATION,
    edit_json,
    room,
    sample,
    uuid,
    write,
    write_3rscan,
    write_3rscan_scan,
    write_samples,
)
from toll_data.shards import shard_info
from toll_data.sources.rscan import ALIGNED_MESH, MESH
from toll_data.sources.ssg import read_annotations

OUT = Path("data/3dssg")
TRAIN = OUT / "train-00000.parquet"


@pytest.fixture(autouse=True)
def download(root):
    write_3rscan(root)


def labels_of(row):
    edges, columns = row.predicates.nonzero()
    ids = row.instance.tolist()
    return {(ids[row.edge_src[e]], ids[row.edge_dst[e]], c) for e, c in zip(edges, columns, strict=True)}


def test_a_sample_keeps_its_order_and_has_every_ordered_pair(root):
    build_3dssg(root)
    assert sorted(contents(OUT)) == ["train-00000.parquet", "validation-00000.parquet"]
    row = rows(TRAIN)[1]
    assert (row.source, row.scene, row.room) == ("3rscan", RESCAN, REFERENCE)
    assert (row.instance.tolist(), row.label) == ([3, 1, 2], ["chair", "floor", "table"])
    assert (row.edge_src.tolist(), row.edge_dst.tolist()) == ([0, 0, 1, 1, 2, 2], [1, 2, 0, 2, 0, 1])
    assert labels_of(row) == {(1, 2, 1), (2, 1, 2)}
    info = shard_info(TRAIN)
    assert (info.split, info.classes, info.predicates) == ("train", CLASSES, PREDICATES[1:])


@pytest.mark.parametrize("meshes", [[MESH], [ALIGNED_MESH], [MESH, ALIGNED_MESH]])
def test_a_rescan_is_aligned_exactly_once(root, meshes):
    write_3rscan_scan(root / RESCAN, room(), ALIGNED_MESH)
    for name in {MESH, ALIGNED_MESH}.difference(meshes):
        (root / RESCAN / name).unlink()
    build_3dssg(root)
    corners = np.floor(rows(TRAIN)[1].points).tolist()
    assert corners == [[[2 * number, 0, 0]] * 16 for number in (3, 1, 2)]


@pytest.mark.parametrize("forget", [lambda scans: scans[0].pop("transform"), lambda scans: scans.clear()])
def test_an_unknown_transform_stops_the_build(root, forget):
    edit_json(root / "3RScan.json", lambda rooms: forget(rooms[0]["scans"]))
    output = build_3dssg(root, fails=True)
    assert RESCAN in output and "left and right" in output


def test_what_is_dropped_is_counted(root):
    relationships = [(1, 2, 2, "left"), (1, 2, 1, "supported by"), (1, 1, 1, "supported by")]
    relationships += [(1, 99, 2, "left"), (5, 1, 2, "left")]
    write_samples(root, "train", sample(REFERENCE, (1, 99, 2), relationships), sample(REFERENCE, (1, 98), []))
    output = build_3dssg(root)
    (row,) = rows(TRAIN)
    assert (row.instance.tolist(), labels_of(row)) == ([1, 2], {(1, 2, 0), (1, 2, 1)})
    for words in (
        "sample lacks: 1",
        "no vertex: 1",
        "itself dropped: 1",
        "two objects: 1",
        "kept, 2 dropped",
    ):
        assert words in output


def test_triplets_of_absent_scans_count_as_seen_and_ids_choose_no_path(root):
    escape = f"../download/{RESCAN}"
    write_samples(root, "train", sample(REFERENCE), sample(escape, relationships=[(3, 1, 1, "supported by")]))
    assert f"{escape}: listed, but not on disk" in build_3dssg(root)
    assert shard_info(TRAIN).seen_triplets == [(0, 0, 1), (1, 1, 2), (2, 2, 1)]
    assert scenes(TRAIN) == {REFERENCE}


def test_a_name_that_the_list_misspells_is_kept_and_reported(root):
    write(root / "3DSSG_subset/classes.txt", "chair\nflor\ntable")
    assert "'floor', which classes.txt lacks" in build_3dssg(root)
    assert shard_info(TRAIN).classes == ["chair", "flor", "table", "floor"]


def test_untidy_vocabularies_in_another_folder_give_the_same_shards(root):
    build_3dssg(root, "--out", "plain")
    subset = Path(shutil.move(root / "3DSSG_subset", "elsewhere"))
    assert "--subset" in build_3dssg(root, fails=True)
    write(subset / "classes.txt", "\ufeffChair \r\n\r\nfloor\r\n \uff54able\r\n\r\n")
    build_3dssg(root, "--subset", subset)
    assert contents(OUT) == contents("plain")


def test_a_name_listed_twice_is_ambiguous(root):
    write(root / "3DSSG_subset/classes.txt", "chair\nfloor\nChair")
    assert "'chair' is listed twice" in build_3dssg(root, fails=True)


def test_the_scan_lists_are_followed(root):
    write(root / "3DSSG_subset/train_scans.txt", f"{RESCAN}\n{uuid(9)}")
    build_3dssg(root)
    assert scenes(OUT) == {RESCAN, VALIDATION}


def test_a_room_in_both_splits_is_refused(root):
    write_samples(root, "train", sample(REFERENCE))
    write_samples(root, "validation", sample(RESCAN))
    assert f"room {REFERENCE} has scans in both" in build_3dssg(root, fails=True)


def test_labelled_shards_do_not_give_way_to_unlabelled_ones(root):
    build_3dssg(root)
    assert "holds labelled shards" in build(root, "--out", OUT, fails=True)


def test_the_real_annotations():
    found = read_annotations(shared("layouts/3dssg"))
    assert (len(found.classes), len(found.predicates)) == (160, 26)
    assert [len(samples) for samples in found.samples.values()] == [3852, 548]
    assert +found.notes["train"] == {"relationships dropped for naming an object that their sample lacks": 16}
    assert not +found.notes["validation"]

import json
import shutil
from pathlib import Path

import pytest

from tests.data.commands import build, contents, rows, run, scenes
from tests.data.scans import room, write, write_scannet, write_scannetpp
from toll_data.building.job import Job
from toll_data.files import lock_folder
from toll_data.sources import ScanNet


def as_bytes(where="data"):
    return [row.to_bytes() for row in rows(where)]


def test_the_summary_and_inspect_count_what_was_written(root):
    write_scannet(root / "a", scan=room(12))
    write_scannetpp(root / "b", scan=room(9))
    output = build(root / "a", root / "b")
    nodes, edges = (sum(len(getattr(row, name)) for row in rows()) for name in ("instance", "edge_src"))
    assert f"{len(rows())}, with {nodes} nodes and {edges} edges" in output
    assert "21 kept, 0 dropped" in output
    assert sorted(contents()) == ["scannet-00000.parquet", "scannetpp-00000.parquet"]
    found = json.loads(run("inspect", "data/*.parquet", "--json"))
    assert [found[key] for key in ("scans", "subgraphs", "nodes", "edges")] == [2, len(rows()), nodes, edges]
    assert f"chair ({found['labels']['chair']})" in run("inspect", "data")


def test_a_scans_rows_depend_on_the_seed_and_not_on_other_scans(root):
    write_scannet(root)
    second = write_scannet(root, "scene0001_00")
    build(root)
    build(second, "--out", "alone")
    build(second, "--out", "reseeded", "--seed", 1)
    alone = as_bytes("alone")
    assert as_bytes()[-len(alone) :] == alone != as_bytes("reseeded")


def test_a_scan_gives_the_same_shard_however_it_was_saved(root):
    write_scannet(root / "plain")
    build(root / "plain")

    scan = room()
    scan.faces, scan.groups = None, scan.groups[::-1]
    folder = write_scannet(root / "elsewhere", scan=scan, encoding="ascii", number="f8")
    for path in list(folder.iterdir()):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        write(folder / f"._{path.name}", b"\0\5\26\7")
    odd = root / "my [scans] *é\udcff"
    for litter in (".DS_Store", "Thumbs.db", "@eaDir/x", "__MACOSX/scene0000_00/._x"):
        write(odd / "scans" / litter, "")
    (odd / "scans/a link").symlink_to(folder)
    assert "0 skipped" in build(odd, "--out", odd / "out")
    assert contents(odd / "out") == contents()
    assert "up to date" in build(odd, "--out", odd / "out")


@pytest.mark.parametrize("writer", [write_scannet, write_scannetpp])
def test_a_scan_given_twice_is_built_once(root, writer):
    folder = writer(root)
    build(root, "--out", "once")
    shutil.copytree(folder, f"{folder} (1)")
    next(folder.rglob("*.json")).unlink()  # the complete copy is the one to use
    assert "more than once" in build(root, folder)
    assert contents() == contents("once")


@pytest.mark.parametrize(
    ("suffix", "content", "reason"),
    [
        ("_vh_clean_2.ply", "", "empty"),
        ("_vh_clean_2.ply", None, "no mesh"),
        (".aggregation.json", None, "unannotated"),
        (".aggregation.json", '{"segGroups": [', "truncated"),
        ("_vh_clean_2.0.010000.segs.json", '{"segIndices": [1]}', "lists 1 vertices; the mesh has 144"),
    ],
)
def test_a_bad_scan_is_named_and_the_rest_is_built(root, suffix, content, reason):
    write_scannet(root)
    path = write_scannet(root, "scene0001_00") / f"scene0001_00{suffix}"
    path.unlink() if content is None else write(path, content)
    assert "--strict" in build(root, "--strict", fails=True)
    assert not contents()
    skipped = build(root).splitlines()[0]
    assert skipped.startswith("Skipped    scene0001_00: ") and reason in skipped
    assert scenes() == {"scene0000_00"}
    assert reason in build(root, "--strict", fails=True)


def test_a_build_that_yields_nothing_fails_and_keeps_the_previous_shards(root):
    write_scannet(root)
    build(root)
    before = contents()
    assert "scene0000_00: fewer than two objects" in build(root, "--min-points", 25, fails=True)
    assert contents() == before


def test_a_split_list_chooses_the_scans(root):
    for number in range(3):
        write_scannet(root, f"scene000{number}_00")
    split = write(Path("split.txt"), "\ufeffscene0002_00 \r\n\r\n scene0000_00\r\nscene0009_00")
    assert "scene0009_00: listed, but not on disk" in build(root, "--scenes", split)
    assert scenes() == {"scene0000_00", "scene0002_00"}
    build(root, "--scenes", split, "--strict", fails=True)


def test_a_cap_keeps_a_seeded_choice_from_all_shards(root):
    for number in range(9):
        write_scannetpp(root, f"{number:010}", room(12))
    build(root, "--out", "all")
    for out in ("data", "again"):
        assert "Subgraphs  15," in build(root, "--max-subgraphs", 15, "--out", out)
    assert len(rows()) == 15 and len(contents()) == 3
    assert set(as_bytes()) < set(as_bytes("all"))
    assert contents() == contents("again")


def test_a_rerun_works_only_if_something_changed(root, monkeypatch):
    write_scannet(root)
    build(root)
    with monkeypatch.context() as patch:
        patch.delattr(Job, "run")
        assert "up to date" in build(root)
    first = contents()
    write(Path("data/scannet-00000.parquet"), "damaged")
    build(root)
    assert contents() == first
    write_scannet(root, scan=room(7))
    assert "7 kept" in build(root)
    build(root, "--points", 5)
    assert rows()[0].points.shape[1] == 5


def test_a_scan_that_the_system_failed_to_read_is_tried_again(root, monkeypatch):
    write_scannet(root / "a")
    write_scannetpp(root / "b")

    def fail(_):
        raise OSError(5, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(ScanNet, "read", fail)
        assert "Input/output error" in build(root)
    assert "2 used" in build(root)


def test_checksums_tell_annotation_releases_apart(root):
    checksums = []
    for label in ("couch", "sofa"):
        scan = room()
        scan.groups[0]["label"] = label
        write_scannet(root, scan=scan)
        build(root)
        checksums += json.loads(Path("data/.build/manifest.json").read_text())["report"]["checksums"].values()
    assert len(set(checksums)) == 2


def test_shards_of_other_real_scans_are_replaced_only_on_request(root):
    write_scannet(root / "a")
    write_scannetpp(root / "b")
    notes = write(Path("data/notes.txt"), "mine")
    build(root / "a")
    build(root / "a", root / "b")  # adding a source loses nothing
    before = contents()
    assert "--replace" in build(root / "b", fails=True)
    assert contents() == before
    build(root / "b", "--replace")
    assert (list(contents()), notes.read_text()) == (["scannetpp-00000.parquet"], "mine")


def test_a_parquet_file_that_the_build_did_not_write_is_never_touched(root):
    write_scannet(root)
    build(root)
    shutil.copy("data/scannet-00000.parquet", "data/backup.parquet")
    before = contents()
    assert "backup.parquet was not written" in build(root, "--seed", 1, "--replace", fails=True)
    assert contents() == before


def test_two_builds_cannot_share_a_folder(root):
    write_scannet(root)
    with lock_folder(Path("data")):
        assert "another process" in build(root, fails=True)


def test_wrong_paths_get_one_line(root):
    assert build(root, fails=True) == f"Error: {root}: no such folder\n"
    root.mkdir()
    assert "no ScanNet, ScanNet++ or 3RScan scans" in build(root, fails=True)
    write_scannet(root)
    assert build(root, "--out", write(Path("file"), ""), fails=True) == "Error: file: File exists\n"

import json

import numpy as np
import pytest
from trimesh.exchange.ply import load_ply

from toll_data.errors import TollError
from toll_data.synth import write_rooms


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    write_rooms(folder, 2)
    return folder


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def read_json(path):
    return json.loads(path.read_text())


def test_each_root_is_marked(out):
    assert {path.parent.name for path in out.glob("*/SYNTHETIC")} == {"scannet", "scannetpp", "3rscan"}


def test_the_axis_alignment_squares_the_walls(out):
    stem = out / "scannet/scans/scene0001_00/scene0001_00"
    with stem.with_name(f"{stem.name}_vh_clean_2.ply").open("rb") as file:
        vertices = load_ply(file)["vertices"]
    segments = read_json(stem.with_name(f"{stem.name}_vh_clean_2.0.010000.segs.json"))["segIndices"]
    groups = read_json(stem.with_suffix(".aggregation.json"))["segGroups"]
    matrix = np.array(stem.with_suffix(".txt").read_text().split()[2:18], dtype=float).reshape(4, 4)
    walls = [vertices[np.isin(segments, group["segments"])] for group in groups if group["label"] == "wall"]
    assert len(walls) == 4
    assert not np.allclose(matrix, np.eye(4), atol=0.1)
    assert all(np.ptp(wall @ matrix[:3, :3].T, axis=0).min() < 0.05 for wall in walls)


def test_a_rescans_directions_hold_in_the_reference_frame(out):
    (rescan,) = read_json(out / "3rscan/3RScan.json")[1]["scans"]
    lines = (
        (out / "3rscan" / rescan["reference"] / "labels.instances.annotated.v2.ply").read_text().splitlines()
    )
    start = lines.index("end_header") + 1
    table = np.loadtxt(lines[start : start + int(lines[2].split()[-1])])
    aligned = np.column_stack([table[:, :3], np.ones(len(table))]) @ np.reshape(rescan["transform"], (4, 4))
    samples = read_json(out / "3rscan/3DSSG_subset/relationships_validation.json")["scans"]
    rows = [
        row for sample in samples if sample["scan"] == rescan["reference"] for row in sample["relationships"]
    ]
    for name, axis in [("left", 0), ("front", 1)]:
        pairs = [[aligned[table[:, 6] == id_, axis].mean() for id_ in row[:2]] for row in rows if name in row]
        assert pairs
        assert all(subject < other for subject, other in pairs)


@pytest.mark.parametrize("split", ["train", "validation"])
def test_samples_follow_the_benchmarks_format(out, split):
    subset = out / "3rscan/3DSSG_subset"
    (room,) = [room for room in read_json(out / "3rscan/3RScan.json") if room["type"] == split]
    samples = read_json(subset / f"relationships_{split}.json")["scans"]
    scans = {scan["reference"] for scan in [room, *room["scans"]]}
    assert {sample["scan"] for sample in samples} == scans
    assert set((subset / f"{split}_scans.txt").read_text().split()) == scans
    names = (subset / "relationships.txt").read_text().splitlines()
    for sample in samples:
        assert len(sample["objects"]) <= 9
        assert (
            {"floor"}
            < set(sample["objects"].values())
            < set((subset / "classes.txt").read_text().split("\n"))
        )
        for subject, other, number, name in sample["relationships"]:
            assert {str(subject), str(other)} <= set(sample["objects"])
            assert names[number] == name


def test_a_rerun_leaves_no_stale_rooms_and_spares_other_files(out, tmp_path):
    write_rooms(tmp_path, 3, seed=1)
    mesh = "scannet/scans/scene0000_00/scene0000_00_vh_clean_2.ply"
    assert (tmp_path / mesh).read_bytes() != (out / mesh).read_bytes()
    notes = tmp_path / "scannet/scans/notes.txt"
    notes.write_text("mine")
    write_rooms(tmp_path, 2)
    assert contents(tmp_path) == contents(out) | {notes.relative_to(tmp_path): b"mine"}


def test_an_unmarked_root_is_refused_before_anything_is_written(tmp_path):
    (tmp_path / "3rscan").mkdir()
    (tmp_path / "3rscan/3RScan.json").write_text("[]")
    before = contents(tmp_path)
    with pytest.raises(TollError, match="3rscan holds something other"):
        write_rooms(tmp_path, 1)
    assert contents(tmp_path) == before


def test_a_foreign_file_in_a_marked_root_is_not_overwritten(tmp_path):
    write_rooms(tmp_path, 1)
    foreign = tmp_path / "scannet/scans/scene0001_00/scene0001_00.txt"
    foreign.parent.mkdir()
    foreign.write_text("mine")
    for _ in range(2):
        with pytest.raises(TollError, match="in the way"):
            write_rooms(tmp_path, 2)
    assert foreign.read_text() == "mine"


@pytest.mark.parametrize(("rooms", "seed"), [(0, 0), (1, -1)])
def test_bad_arguments_are_refused(tmp_path, rooms, seed):
    with pytest.raises(TollError, match="at least 1 room"):
        write_rooms(tmp_path, rooms, seed)

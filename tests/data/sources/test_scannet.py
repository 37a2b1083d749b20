"""ScanNet and ScanNet++, which annotate alike."""

import numpy as np
import pytest

from tests.data.commands import build, rows, run, scenes, shared
from tests.data.scans import TURN, Room, group, ply, room, write, write_scannet, write_scannetpp
from toll_data.errors import TollError
from toll_data.sources import NO_INSTANCE, find_scans


@pytest.fixture(params=[write_scannet, write_scannetpp])
def read(request, root):
    def read(segment, *groups):
        request.param(root, scan=Room(np.zeros((len(segment), 3)), np.array(segment), list(groups)))
        return find_scans(root)[0].read()

    return read


@pytest.mark.parametrize("large", [900, 2**40])
def test_segment_ids_are_not_vertex_indices(read, large):
    assert read([large, large, 7, 7], group(1, [large]), group(2, [7])).instance.tolist() == [1, 1, 2, 2]


def test_the_data_sets_ids_are_kept_and_zero_is_an_object(read):
    scan = read([0, 1, 2, 3, 4], group(14, [0]), group(3, [1]), group(7, [2]), group(0, [3]))
    assert scan.instance.tolist() == [14, 3, 7, 0, NO_INSTANCE]


def test_repeated_groups_keep_their_first_ids(read):
    scan = read([5, 6, 7], group(0, [5, 7]), group(1, [6]), group(31, [7, 5]), group(32, [6]))
    assert (scan.instance.tolist(), list(scan.names)) == ([0, 1, 0], [0, 1])
    assert scan.notes["repeated objects dropped"] == 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_shared_vertex_goes_to_the_smallest_object(read, order):
    scan = read([0, 0, 0, 1, 1], *[group(1, [0, 1], "bed"), group(2, [1], "blanket")][::order])
    assert scan.instance.tolist() == [1, 1, 1, 2, 2]
    assert scan.notes["vertices in several objects, given to the smallest"] == 2


def test_debris_is_no_object_and_leaves_no_hole(read):
    debris = [group(1, [0], "SPLIT"), group(2, [1], "split"), group(3, [2], "Remove")]
    scan = read([0, 1, 2, 3], *debris, group(4, [2, 3]))
    assert (scan.instance.tolist(), scan.names) == ([NO_INSTANCE, NO_INSTANCE, 4, 4], {4: "chair"})


def test_names_need_no_class_list_and_missing_segments_are_counted(read):
    scan = read([0], group(1, [0, 9], "refridgerator"))
    assert (scan.names, scan.notes["annotated segments that no vertex has"]) == ({1: "refridgerator"}, 1)


def test_too_many_objects_are_refused(read):
    with pytest.raises(TollError, match="the limit is 10,000"):
        read([0], *(group(number, [number]) for number in range(10_001)))


def test_the_high_resolution_annotation_and_the_class_mesh_are_not_read(root):
    folder = write_scannet(root, scan=room(2))
    write(folder / "scene0000_00_vh_clean.aggregation.json", {"segGroups": [group(9, [1], "wrong")]})
    write(folder / "scene0000_00_vh_clean_2.labels.ply", ply([[0, 0, 0]], label=np.array([149], "u2")))
    (scan,) = find_scans(root)
    assert scan.read().names == {1: "floor", 2: "table"}


def test_the_axis_alignment_is_applied(root):
    write_scannet(root, "scene0007_02", scan := room(2, vertices=16))
    build(root)
    (row,) = rows()
    x, y, z = scan.vertices[:16].T
    assert sorted(row.points[0].tolist()) == sorted(np.column_stack([5 - y, 6 + x, 7 + z]).tolist())
    assert (row.source, row.scene, row.room) == ("scannet", "scene0007_02", "scene0007")


def test_a_missing_alignment_is_the_identity_and_is_mentioned(root):
    write_scannet(root, scan=room(2), alignment=None)
    assert "no axisAlignment" in build(root)
    assert np.floor(rows()[0].points[0]).tolist() == [[2, 0, 0]] * 16


@pytest.mark.parametrize("alignment", [TURN.T, TURN * np.nan, TURN[:3], np.zeros((4, 4))])
def test_an_alignment_that_would_distort_the_scan_is_refused(root, alignment):
    write_scannet(root, alignment=alignment)
    with pytest.raises(TollError, match="axisAlignment is not"):
        find_scans(root)[0].read()


def test_test_scans_are_skipped_even_under_strict(root):
    write_scannet(root / "a")
    write(root / "a/scans_test/scene0707_00/scene0707_00_vh_clean_2.ply", ply([[0, 0, 0]]))
    write_scannetpp(root / "b", "0000000012")
    write(root / "b/data/00000000ff/dslr/image.jpg", "")
    write(root / "b/splits/nvs_test.txt", "00000000ff\n")
    assert "scene0707_00, 00000000ff: test scan, unannotated" in build(root / "a", root / "b", "--strict")
    assert scenes() == {"scene0000_00", "0000000012"}


def test_scannetpp_is_sampled_on_its_faces(root):
    write_scannetpp(root, scan=(scan := room(2)))
    build(root)
    points = rows()[0].points[0]
    assert np.floor(points).tolist() == [[2, 0, 0]] * 16
    assert not set(map(tuple, points.tolist())) & set(map(tuple, scan.vertices.tolist()))


@pytest.mark.parametrize(
    ("writer", "place"),
    [(write_scannet, place) for place in ("..", ".", "scans", "scans/scene0000_00")]
    + [(write_scannetpp, place) for place in ("..", ".", "data", "data/0123456789", "data/0123456789/scans")],
)
def test_a_root_is_a_download_its_scans_folder_or_one_scan(root, writer, place):
    folder = writer(root)
    assert [(scan.folder, scan.scene) for scan in find_scans(root / place)] == [(folder, folder.name)]


def test_real_scans(root):
    download = shared("real/scannet")
    output = run("build", download, "--points", 16)
    assert "16 used, 1 skipped" in output
    assert "scene0470_00: unannotated" in output
    assert "34 kept, 33 dropped" in run("build", download / "scans/scene0000_00", "--out", "one")

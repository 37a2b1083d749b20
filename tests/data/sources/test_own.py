import numpy as np
import pytest

from tests.data.commands import build, contents, rows, scenes, shared
from tests.data.scans import (
    RESCAN,
    TURN,
    ply,
    room,
    write,
    write_3rscan,
    write_masks,
    write_pointcept,
    write_scannet,
)
from toll_data import TollError, read_scan
from toll_data.objects import sample_objects

ROOM = room()
IDS = ROOM.segment.astype("i4")


def own(root, name="room.ply", vertices=ROOM.vertices, **properties):
    return write(root / name, ply(vertices, **properties))


def aligned(scan):
    return scan.vertices @ scan.to_aligned[:3, :3].T + scan.to_aligned[:3, 3]


@pytest.mark.parametrize("encoding", ["ascii", "binary_big_endian"])
@pytest.mark.parametrize("name", ["objectId", "instance", "Instance_ID", "scalar_instance"])
def test_the_usual_properties_hold_the_ids(root, name, encoding):
    assert read_scan(own(root, encoding=encoding, **{name: IDS})).instance.tolist() == IDS.tolist()


def test_another_property_must_be_named(root):
    path = own(root, label=IDS)
    with pytest.raises(
        TollError, match=r"no instance ids.*--instance-property \(it has label\).*--instances"
    ):
        read_scan(path)
    assert len(read_scan(path, instance_property="label").names) == 6
    with pytest.raises(TollError, match="both instance and objectId"):
        read_scan(own(root, instance=IDS, objectId=IDS))


@pytest.mark.parametrize(
    ("shift", "unannotated", "objects"),
    [
        (-1, None, [1, 2, 3, 4, 5]),
        (-2, None, [0, 1, 2, 3, 4]),
        (-1, -1, [0, 1, 2, 3, 4, 5]),
        (-1, 5, [0, 1, 2, 3, 4]),
    ],
)
def test_which_id_is_unannotated(root, shift, unannotated, objects):
    scan = read_scan(own(root, instance=IDS + shift), unannotated=unannotated)
    assert list(scan.names) == objects == np.unique(scan.instance[scan.instance >= 0]).tolist()


@pytest.mark.parametrize("bad", [0.5, np.nan, np.inf, 2.0**40])
def test_ids_are_whole_and_bounded(root, bad):
    with pytest.raises(TollError, match="not a whole number"):
        read_scan(own(root, instance=np.append(IDS[1:], bad)))


def test_pointcept_folders_keep_object_0_and_the_first_column(root):
    folder = write_pointcept(root / "train/scene0001_02", ROOM)
    np.save(folder / "instance.npy", np.stack([IDS - 1, IDS + 50, IDS + 90], 1))
    assert list(read_scan(folder).names) == [0, 1, 2, 3, 4, 5]
    build(root)
    assert {(row.source, row.scene, row.room) for row in rows()} == {("own", "scene0001_02", "scene0001")}


def test_an_array_never_runs_code(root):
    class Trap:
        def __reduce__(self):
            return (root / "ran").touch, ()

    folder = write_pointcept(root, ROOM)
    np.save(folder / "instance.npy", np.array([Trap()]))
    with pytest.raises(TollError, match=r"instance\.npy: truncated, or not a \.npy file of plain numbers"):
        read_scan(folder)
    assert not (root / "ran").exists()


def test_ids_from_a_text_file(root):
    ids = write(root / "ids.txt", "\ufeff" + "".join(f" {n * 1000} \r\n\r\n" for n in IDS))
    assert read_scan(own(root), instances=ids).instance.tolist() == (1000 * IDS).tolist()
    with pytest.raises(TollError, match="lists 2 points; the scan has 144"):
        read_scan(own(root), instances=write(ids, "1\n2\n"))


def test_the_most_confident_mask_wins_and_repeats_are_dropped(root):
    one, two, three = (number == IDS for number in (1, 2, 3))
    spills = two | (np.arange(len(IDS)) == 0)
    masks = write_masks(root / "masks.txt", (one, 0.6), (spills, 0.7), (one, 0.9), (three, 0.1))
    scan = read_scan(own(root), instances=masks, min_confidence=0.5)
    assert scan.instance.tolist() == np.select([one, two], [2, 1], -1).tolist()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("../ids.txt 1 1", "outside"),
        ("gone.txt 1 1", "No such file"),
        ("ids.txt 1 1", "only 0 and 1"),
        ("a b", "neither"),
    ],
)
def test_bad_mask_lists(root, line, cause):
    write(root / "ids.txt", "\n".join(map(str, IDS)))
    with pytest.raises(TollError, match=cause):
        read_scan(own(root), instances=write(root / "masks.txt", line))


def test_masks_serve_an_unannotated_scannet_scan_which_stays_aligned(root):
    folder = write_scannet(root)
    (folder / "scene0000_00.aggregation.json").unlink()
    scan = read_scan(folder, instances=write_masks(root / "masks.txt", (IDS == 1, 1), (IDS == 2, 1)))
    assert list(scan.names) == [0, 1]
    assert scan.to_aligned.tolist() == TURN.tolist()


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_the_up_axis_becomes_z_without_mirroring(root, up):
    turn = read_scan(own(root, instance=IDS), up=up).to_aligned[:3, :3]
    assert (turn @ np.eye(3)["xyz".index(up[-1])]).tolist() == [0, 0, -1 if "-" in up else 1]
    assert np.linalg.det(turn) == pytest.approx(1)


def test_the_heading_becomes_y(root):
    turn = read_scan(own(root, instance=IDS), heading=90).to_aligned[:3, :3]
    assert (turn @ [-1, 0, 0]).tolist() == [0, 1, 0]


@pytest.mark.parametrize("scale", [1000, 100, 0.001])
def test_a_scan_that_is_not_in_metres_is_refused(root, scale):
    with pytest.raises(TollError, match=r"not in metres.*--unit"):
        read_scan(own(root, vertices=ROOM.vertices * scale, instance=IDS))


def test_a_stated_unit_is_converted(root):
    scan = read_scan(own(root, vertices=ROOM.vertices * 1000, instance=IDS), unit="mm")
    np.testing.assert_allclose(aligned(scan), ROOM.vertices, atol=1e-6)
    with pytest.raises(TollError, match=r"Bad scan option.*unit"):
        read_scan(root / "room.ply", unit="yards")


def test_map_coordinates_keep_their_precision(root):
    scan = read_scan(own(root, vertices=ROOM.vertices + 900_000, number="f8", instance=IDS))
    assert aligned(scan).tolist() == ROOM.vertices.tolist()


def test_only_coarse_meshes_are_sampled_by_area(root):
    assert read_scan(own(root, vertices=ROOM.vertices / 10, faces=ROOM.faces, instance=IDS)).faces is None
    coarse = read_scan(own(root, faces=ROOM.faces, instance=IDS))
    assert len(np.unique(sample_objects(coarse, np.random.default_rng(0), points=99).points[0], axis=0)) == 99


def test_a_3rscan_folder_is_aligned_if_its_table_is_at_hand(root):
    np.testing.assert_allclose(aligned(read_scan(write_3rscan(root) / RESCAN)), ROOM.vertices)
    with pytest.raises(TollError, match="holds 3 scans; name one"):
        read_scan(root)
    (root / "3RScan.json").unlink()
    assert read_scan(root / RESCAN).notes["no transform in a 3RScan.json, so left unaligned"]


def test_build_tells_copies_from_namesakes_and_skips_a_scan_without_ids(root):
    for name, seed in [("a/mesh.ply", 0), ("b/mesh.ply", 1), ("c/mesh.ply", 0)]:
        own(root, name, room(seed=seed).vertices, instance=IDS)
    own(root, "bare.ply")
    write(root / "._bare.ply", "litter")
    assert "no instance ids" in build(root)
    assert scenes() == {"a/mesh", "b/mesh"}


def test_build_notices_changed_options_and_masks(root):
    path, masks = own(root), write_masks(root / "masks/room.txt", *((n == IDS, 1) for n in (1, 2, 3)))
    words = (path, "--instances", masks.parent)
    build(*words)
    before = contents()
    assert "already up to date" in build(*words)
    write(masks.parent / "pred mask/room_0.txt", "\r\n".join(map(str, (IDS == 4).astype(int))))
    build(*words)
    changed = contents()
    build(*words, "--up", "y")
    assert before != changed != contents()
    assert "cannot serve 2 scans" in build(path, own(root, "other.ply"), "--instances", masks, fails=True)


def test_a_workspace_source_takes_the_options(root):
    own(root, vertices=ROOM.vertices * 100, part=IDS)
    write(
        root.parent / "workspace.toml",
        '[sources.a]\npath = "download"\nunit = "cm"\ninstance_property = "part"',
    )
    build()
    assert max(row.points.max() for row in rows()) < 13


def test_a_real_scan():
    assert len(read_scan(shared("real/own-scan/room.ply")).names) == 22

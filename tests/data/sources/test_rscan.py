import json

import numpy as np
import pytest

from tests.data.commands import build, scenes, shared
from tests.data.scans import (
    REFERENCE,
    RESCAN,
    VALIDATION,
    Room,
    edit_json,
    group,
    room,
    uuid,
    write,
    write_3rscan,
    write_3rscan_scan,
)
from toll_data.sources import NO_INSTANCE, RScan
from toll_data.sources.rscan import read_raw, scan_folders


def test_pretraining_leaves_out_validation_test_and_unknown_rooms(root):
    write_3rscan(root)
    for scene in (uuid(5), uuid(6)):
        write_3rscan_scan(root / scene, room())
    write(root / uuid(4) / "mesh.refined.v2.obj", "")
    test_room = {"reference": uuid(4), "type": "test", "scans": [{"reference": uuid(5)}]}
    edit_json(root / "3RScan.json", lambda rooms: rooms.append(test_room))
    output = build(root)
    assert scenes() == {REFERENCE, RESCAN}
    assert f"{VALIDATION}: validation room" in output
    assert f"{uuid(4)}, {uuid(5)}: test scan" in output
    assert f"{uuid(6)} is not in 3RScan.json" in output


def test_without_the_table_validation_rooms_cannot_be_told(root):
    (write_3rscan(root) / "3RScan.json").unlink()
    assert "lacks 3RScan.json" in build(root, fails=True)


def test_a_single_scan_knows_its_room(root):
    (scan,) = RScan.find(write_3rscan(root) / RESCAN)
    assert (scan.scene, scan.room) == (RESCAN, REFERENCE)


def test_the_mesh_gives_the_objects_and_disagreements_are_counted(root):
    groups = [group(500, [], "sofa"), group(8, [], "ghost"), group(9, [], "ghost")]
    write_3rscan_scan(root, Room(np.zeros((3, 3)), np.array([0, 500, 7]), groups))
    scan = read_raw(root)
    assert (scan.instance.tolist(), scan.names) == ([NO_INSTANCE, 500, 7], {7: "unknown", 500: "sofa"})
    assert list(scan.notes.values()) == [1, 2]


def test_raw_scans_are_not_aligned(root):
    assert [folder.name for folder in scan_folders(write_3rscan(root))] == [REFERENCE, RESCAN, VALIDATION]
    x, y, z = room().vertices.T
    np.testing.assert_array_equal(read_raw(root / RESCAN).vertices, np.column_stack([y - 6, 5 - x, z - 7]))


def test_the_real_table(root):
    text = shared("real/3RScan.json").read_text()
    write(root / "3RScan.json", text)
    for entry in json.loads(text):
        for scan in (entry, *entry["scans"]):
            (root / scan["reference"]).mkdir()
    scans = RScan.find(root)
    assert sum(scan.excluded is None for scan in scans) == 1178
    shifts = [np.linalg.norm(s.alignment()[:3, 3]) for s in scans if s.transform and s.scene != s.room]
    assert (len(shifts), np.median(shifts)) == (903, pytest.approx(1.02, abs=0.01))

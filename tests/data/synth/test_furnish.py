from itertools import combinations

import numpy as np
import pytest

from toll_data.synth.catalogue import CATALOGUE
from toll_data.synth.furnish import furnish
from toll_data.synth.item import separation
from toll_data.synth.plans import PLANS
from toll_data.synth.scanner import UNANNOTATED, scan_room


@pytest.fixture(scope="module")
def rooms():
    return [furnish(plan, np.random.default_rng(seed)) for plan in PLANS for seed in range(12)]


@pytest.fixture(scope="module")
def furniture(rooms):
    return [item for room in rooms for item in room if not item.is_structure]


def test_every_class_finds_a_place(rooms):
    assert {item.label for room in rooms for item in room} == set(CATALOGUE)


def test_items_are_indoors_and_apart(rooms):
    for room in rooms:
        limits = np.array([room[0].bounds[0], room[1].bounds[1] * (0, 0, 1) + room[0].bounds[1]])
        items = [item for item in room if not item.is_structure]
        for item in items:
            np.testing.assert_allclose(item.bounds.clip(*limits), item.bounds, atol=1e-6)
        for first, second in combinations(items, 2):
            assert second.support is first or separation(first.bounds, second.bounds).max() > -1e-5


def test_nothing_floats(furniture):
    for item in furniture:
        support = item.support
        if support.label == "wall":
            assert item.kind.predicate in ("hanging on", "attached to")
            assert separation(item.bounds, support.bounds).max() < 0.03
        else:
            assert item.base[2] == pytest.approx(
                support.base[2] + support.kind.surface.z[1] * support.size[2]
            )
            assert (item.bounds[0, :2] >= support.bounds[0, :2] - 1e-6).all()
            assert (item.bounds[1, :2] <= support.bounds[1, :2] + 1e-6).all()


def test_chairs_face_a_table(rooms):
    for room in rooms:
        tables = [item.bounds for item in room if item.label in ("desk", "table", "dining table")]
        for chair in (item for item in room if item.label == "chair"):
            ahead = np.array([chair.offset((0, 0.8, 0.5))] * 2)
            assert separation(ahead, np.array(tables)).max(axis=1).min() < 0.05


def test_a_scan_covers_each_item_and_a_few_are_small(rooms):
    counts = []
    for room in rooms[::3]:
        scan = scan_room(room, np.random.default_rng(0))
        assert (scan.owners == UNANNOTATED).any()
        for index, item in enumerate(room):
            points = scan.vertices[scan.owners == index]
            np.testing.assert_allclose(points.clip(*item.bounds), points, atol=0.03)
            assert np.ptp(points, axis=0).max() > 0.7 * item.size.max()
            counts.append(len(points))
    assert 0.02 < np.mean(np.array(counts) < 512) < 0.25

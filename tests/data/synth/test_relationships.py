import numpy as np
import pytest

from toll_data.synth.item import Item
from toll_data.synth.relationships import predicates

FLOOR = Item("floor", [], np.array([6.0, 6, 0]))
WALL = Item("wall", [], np.array([6.0, 0, 2.5]), np.array([0, -3.0, 0]), support=FLOOR)


def cube(label, base, side=0.4, support=FLOOR):
    return Item(label, [], np.full(3, side), np.array(base, dtype=float), support=support)


@pytest.mark.parametrize(
    ("subject", "forwards", "backwards"),
    [
        (cube("chair", (-0.6, 0, 0)), {"left", "close by"}, {"right", "close by"}),
        (cube("chair", (0, -1.2, 0)), {"front"}, {"behind"}),
        (cube("chair", (1, 1, 0)), {"right", "behind"}, {"left", "front"}),
        (cube("chair", (2, 0, 0)), set(), set()),
        (cube("box", (2, 0, 0)), {"same as"}, {"same as"}),
        (cube("box", (2, 0, 0), side=0.6), {"bigger than"}, {"smaller than"}),
    ],
)
def test_neighbours_on_the_floor(subject, forwards, backwards):
    box = cube("box", (0, 0, 0))
    assert set(predicates(subject, box)) == forwards
    assert set(predicates(box, subject)) == backwards


def test_support_runs_one_way():
    bed = cube("bed", (0, 0, 0))
    pillow = cube("pillow", (0, 0, 0.4), support=bed)
    assert list(predicates(bed, FLOOR)) == ["standing on"]
    assert list(predicates(pillow, bed)) == ["lying on"]
    assert list(predicates(WALL, FLOOR)) == ["attached to"]
    assert list(predicates(bed, pillow)) == list(predicates(pillow, FLOOR)) == []


def test_heights_on_a_wall():
    picture = cube("picture", (2, -2.8, 1.5), support=WALL)
    radiator = cube("radiator", (0, -2.8, 0.2), support=WALL)
    assert list(predicates(picture, WALL)) == ["hanging on"]
    assert list(predicates(picture, radiator)) == ["higher than"]
    assert list(predicates(radiator, picture)) == ["lower than"]


def test_a_thing_is_not_compared_with_what_it_carries():
    lower = cube("box", (0, 0, 0), side=0.6)
    assert list(predicates(lower, cube("box", (0, 0, 0.6), support=lower))) == []

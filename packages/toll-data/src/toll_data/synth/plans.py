"""What each type of room holds, in the order in which it is placed."""

from typing import NamedTuple

from toll_data.synth.placements import (
    Placement,
    above,
    against,
    around,
    beside,
    central,
    facing,
    hung,
    on,
    on_back,
)


class Step(NamedTuple):
    label: str
    placement: Placement = against
    host: str = "wall"
    amount: tuple[int, int] = (1, 1)  # fewest and most


class Plan(NamedTuple):
    name: str
    sides: tuple[float, float]  # shortest and longest wall, in metres
    steps: list[Step]


MAYBE, FEW, PAIR = (0, 1), (1, 3), (2, 2)

DOOR = Step("door", hung)
WINDOWS = [Step("window", hung, amount=(1, 2)), Step("curtain", beside, "window", (0, 2))]
FINISH = [
    Step("radiator", hung, amount=MAYBE),
    Step("picture", hung, amount=FEW),
    Step("plant", amount=(0, 2)),
    Step("trash can", amount=MAYBE),
]

BEDROOM = [
    DOOR,
    Step("bed"),
    Step("nightstand", beside, "bed", PAIR),
    Step("wardrobe"),
    *WINDOWS,
    Step("commode"),
    Step("desk", amount=MAYBE),
    Step("chair", facing, "desk"),
    Step("laptop", on, "desk"),
    Step("pillow", on_back, "bed", PAIR),
    Step("blanket", on, "bed"),
    Step("table lamp", on, "nightstand", (1, 2)),
    Step("book", on, "nightstand", MAYBE),
    Step("vase", on, "commode", MAYBE),
    Step("books", on, "commode", MAYBE),
    Step("backpack", amount=MAYBE),
    *FINISH,
]
LIVING_ROOM = [
    DOOR,
    Step("sofa"),
    Step("coffee table", facing, "sofa"),
    Step("side table", beside, "sofa"),
    Step("tv stand"),
    Step("tv", on, "tv stand"),
    *WINDOWS,
    Step("armchair", amount=(1, 2)),
    Step("bookshelf", amount=(1, 2)),
    Step("lamp"),
    Step("cushion", on_back, "sofa", FEW),
    Step("cushion", on, "armchair", MAYBE),
    Step("table lamp", on, "side table", MAYBE),
    Step("vase", on, "coffee table", MAYBE),
    Step("book", on, "coffee table", (0, 2)),
    *FINISH,
]
KITCHEN = [
    DOOR,
    Step("kitchen counter", amount=(1, 2)),
    Step("refrigerator", beside, "kitchen counter"),
    Step("dining table", central, "floor"),
    Step("chair", around, "dining table", (3, 6)),
    Step("kitchen cabinet", above, "kitchen counter", (2, 3)),
    *WINDOWS,
    Step("microwave", on_back, "kitchen counter"),
    Step("bottle", on, "kitchen counter", (0, 2)),
    Step("vase", on, "dining table", MAYBE),
    Step("cup", on, "dining table", (0, 2)),
    Step("stool", amount=(0, 2)),
    *FINISH,
]
OFFICE = [
    DOOR,
    Step("desk", amount=(1, 3)),
    Step("chair", facing, "desk", (3, 3)),
    Step("table", central, "floor"),
    Step("chair", around, "table", (2, 4)),
    *WINDOWS,
    Step("bookshelf", amount=(1, 2)),
    Step("monitor", on_back, "desk", FEW),
    Step("books", on, "desk", (0, 2)),
    Step("cup", on, "desk", MAYBE),
    Step("laptop", on, "table", MAYBE),
    Step("box", amount=(0, 3)),
    *FINISH,
]
BATHROOM = [
    DOOR,
    Step("bathtub"),
    Step("toilet"),
    Step("sink", hung),
    Step("mirror", above, "sink"),
    Step("bath cabinet"),
    Step("washing machine", amount=MAYBE),
    Step("window", hung, amount=MAYBE),
    Step("towel", hung, amount=FEW),
    Step("bottle", on, "bath cabinet", (1, 2)),
    Step("box", on, "washing machine", MAYBE),
    Step("trash can"),
    Step("stool", amount=MAYBE),
]

PLANS = [
    Plan("Bedroom / Hotel", (3.8, 5.2), BEDROOM),
    Plan("Living room / Lounge", (4.0, 6.0), LIVING_ROOM),
    Plan("Kitchen", (4.0, 5.4), KITCHEN),
    Plan("Office", (4.2, 6.2), OFFICE),
    Plan("Bathroom", (2.5, 3.4), BATHROOM),
]

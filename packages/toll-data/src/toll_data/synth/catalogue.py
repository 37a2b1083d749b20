"""The classes of object, under 3DSSG's names."""

from dataclasses import dataclass

from toll_data.synth import shapes
from toll_data.synth.shapes import Part, Shape

TOP = Part()
SEAT = Part((0.13, 0.87), (0.26, 0.95), (0, 0.5))
MATTRESS = Part((0.05, 0.95), (0.05, 0.95), (0, 0.55))
DISC = Part((0.15, 0.85), (0.15, 0.85))


@dataclass(frozen=True)
class Kind:
    shape: Shape
    size: tuple[float, float, float]  # typical width, depth and height in metres
    predicate: str = "standing on"  # how it relates to what carries it
    clearance: float = 0  # metres kept free in front
    elevation: float = 0  # of its underside, when it is on a wall
    surface: Part = TOP  # other things rest on top of this
    matching: bool = False  # several in a room are copies of one


CATALOGUE = {
    "armchair": Kind(shapes.sofa, (0.85, 0.8, 0.85), clearance=0.4, surface=SEAT, matching=True),
    "backpack": Kind(shapes.soft, (0.34, 0.24, 0.45)),
    "bath cabinet": Kind(shapes.cupboard, (0.6, 0.38, 0.85), clearance=0.4),
    "bathtub": Kind(shapes.basin, (1.6, 0.72, 0.7), clearance=0.4),
    "bed": Kind(shapes.bed, (1.5, 2.05, 0.95), clearance=0.4, surface=MATTRESS),
    "blanket": Kind(shapes.soft, (1.0, 0.8, 0.07), "lying on"),
    "book": Kind(shapes.block, (0.16, 0.22, 0.035), "lying on"),
    "books": Kind(shapes.stack, (0.22, 0.28, 0.16), "lying on"),
    "bookshelf": Kind(shapes.shelves, (0.9, 0.32, 1.8), clearance=0.5, matching=True),
    "bottle": Kind(shapes.flask, (0.08, 0.08, 0.26), matching=True),
    "box": Kind(shapes.block, (0.45, 0.35, 0.32)),
    "chair": Kind(shapes.chair, (0.45, 0.47, 0.88), matching=True),
    "coffee table": Kind(shapes.table, (1.0, 0.55, 0.43)),
    "commode": Kind(shapes.drawers, (1.0, 0.45, 0.85), clearance=0.5),
    "cup": Kind(shapes.vessel, (0.09, 0.09, 0.1), matching=True),
    "curtain": Kind(shapes.ribbed, (0.7, 0.1, 1.9), "hanging on", elevation=0.25, matching=True),
    "cushion": Kind(shapes.soft, (0.4, 0.38, 0.15), "lying on", matching=True),
    "desk": Kind(shapes.desk, (1.4, 0.7, 0.75), clearance=0.7),
    "dining table": Kind(shapes.table, (1.5, 0.9, 0.75)),
    "door": Kind(shapes.door, (0.88, 0.1, 1.95), "attached to", clearance=0.8),
    "kitchen cabinet": Kind(shapes.cupboard, (0.9, 0.34, 0.62), "hanging on", elevation=1.5, matching=True),
    "kitchen counter": Kind(shapes.cupboard, (1.9, 0.6, 0.9), clearance=0.6),
    "lamp": Kind(shapes.lamp, (0.4, 0.4, 1.55)),
    "laptop": Kind(shapes.laptop, (0.34, 0.25, 0.23)),
    "microwave": Kind(shapes.block, (0.48, 0.35, 0.28), "supported by"),
    "mirror": Kind(shapes.framed, (0.55, 0.03, 0.8), "hanging on", clearance=0.4, elevation=1.15),
    "monitor": Kind(shapes.screen, (0.55, 0.2, 0.45), matching=True),
    "nightstand": Kind(shapes.drawers, (0.45, 0.4, 0.52), matching=True),
    "picture": Kind(shapes.framed, (0.65, 0.04, 0.5), "hanging on", clearance=0.4, elevation=1.4),
    "pillow": Kind(shapes.soft, (0.5, 0.36, 0.14), "lying on", matching=True),
    "plant": Kind(shapes.plant, (0.55, 0.55, 1.1)),
    "radiator": Kind(shapes.ribbed, (0.9, 0.1, 0.55), "attached to", clearance=0.2, elevation=0.15),
    "refrigerator": Kind(shapes.drawers, (0.62, 0.65, 1.75), clearance=0.6),
    "side table": Kind(shapes.round_table, (0.55, 0.55, 0.55), surface=DISC),
    "sink": Kind(shapes.basin, (0.58, 0.45, 0.28), "attached to", clearance=0.5, elevation=0.68),
    "sofa": Kind(shapes.sofa, (2.0, 0.9, 0.85), clearance=0.9, surface=SEAT),
    "stool": Kind(shapes.round_table, (0.36, 0.36, 0.5), matching=True),
    "table": Kind(shapes.round_table, (1.05, 1.05, 0.74), surface=DISC),
    "table lamp": Kind(shapes.lamp, (0.25, 0.25, 0.45)),
    "toilet": Kind(shapes.toilet, (0.4, 0.68, 0.78), clearance=0.5),
    "towel": Kind(shapes.ribbed, (0.42, 0.05, 0.7), "hanging on", clearance=0.2, elevation=0.95),
    "trash can": Kind(shapes.vessel, (0.3, 0.3, 0.42)),
    "tv": Kind(shapes.screen, (1.0, 0.22, 0.68), "supported by"),
    "tv stand": Kind(shapes.drawers, (1.5, 0.42, 0.48), clearance=0.8),
    "vase": Kind(shapes.flask, (0.18, 0.18, 0.34)),
    "wardrobe": Kind(shapes.cupboard, (1.3, 0.58, 2.0), clearance=0.6),
    "washing machine": Kind(shapes.block, (0.6, 0.58, 0.85), clearance=0.5),
    "window": Kind(shapes.window, (1.2, 0.07, 1.1), "attached to", clearance=0.6, elevation=0.98),
    "floor": Kind(lambda rng: [Part(z=(0, 0))], (0, 0, 0)),  # the room sets the size of these two
    "wall": Kind(lambda rng: [Part(y=(0, 0))], (0, 0, 0), "attached to"),
}

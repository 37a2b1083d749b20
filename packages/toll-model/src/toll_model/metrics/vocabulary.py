"""The 3DSSG benchmark's predicates, in column order, each with its frequency group."""

GROUPS = ("head", "body", "tail")

DIRECTIONS = ("left", "right", "front", "behind")  # they follow from coordinates alone

GROUP_OF = {
    "supported by": "tail",
    "left": "head",
    "right": "head",
    "front": "head",
    "behind": "head",
    "close by": "head",
    "inside": "tail",
    "bigger than": "body",
    "smaller than": "body",
    "higher than": "body",
    "lower than": "body",
    "same symmetry as": "tail",
    "same as": "head",
    "attached to": "head",
    "standing on": "head",
    "lying on": "body",
    "hanging on": "body",
    "connected to": "tail",
    "leaning against": "tail",
    "part of": "tail",
    "belonging to": "tail",
    "build in": "tail",
    "standing in": "tail",
    "cover": "tail",
    "lying in": "tail",
    "hanging in": "tail",
}

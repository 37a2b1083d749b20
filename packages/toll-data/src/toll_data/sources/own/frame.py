"""Into the frame that the models know: metres, z up, and seen by someone who looks along +y."""

from pathlib import Path

import numpy as np

from toll_data.errors import TollError
from toll_data.scan_options import ScanOptions, Unit, Up
from toll_data.sources.scan import NO_INSTANCE, Scan

METRES: dict[Unit, float] = {"m": 1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
X, Y, Z = np.eye(3)
AXES: dict[Up, list[np.ndarray]] = {  # the file's directions that become x, y and z; none is a mirroring
    "z": [X, Y, Z],
    "y": [X, -Z, Y],
    "x": [Y, Z, X],
    "-z": [X, -Y, -Z],
    "-y": [X, Z, -Y],
    "-x": [Y, -Z, -X],
}

LONGEST_TYPICAL_OBJECT = 12.0  # metres; in real rooms it is about 1
SMALLEST_SCAN = 0.2
MEASURED_POINTS = 4096


def to_model_frame(options: ScanOptions) -> np.ndarray:
    """[4, 4], acting on column vectors."""
    cos, sin = np.cos(np.radians(options.heading)), np.sin(np.radians(options.heading))
    turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]).round(12)  # quarter turns stay exact
    matrix = np.eye(4)
    matrix[:3, :3] = METRES[options.unit] * turn @ np.array(AXES[options.up])
    return matrix


def check_unit(scan: Scan, unit: Unit, path: Path) -> None:
    """Judged by the objects, since a whole building is large in any unit."""
    step = 1 + len(scan.vertices) // MEASURED_POINTS
    points, instance = scan.vertices[::step] * METRES[unit], scan.instance[::step]
    order = instance.argsort()
    numbers, starts, counts = np.unique(instance[order], return_index=True, return_counts=True)
    low, high = (extreme.reduceat(points[order], starts) for extreme in (np.minimum, np.maximum))
    lengths = (high - low).max(1)[(numbers != NO_INSTANCE) & (counts > 1)]
    if len(lengths) and (typical := np.median(lengths)) > LONGEST_TYPICAL_OBJECT:
        finding = f"a typical object would be {typical:,.0f} m long"
    elif 0 < (span := (high.max(0) - low.min(0)).max()) < SMALLEST_SCAN:
        finding = f"the whole scan would be {span:.2g} m across"
    else:
        return
    name = "metres" if unit == "m" else unit
    raise TollError(
        f"{path}: not in {name}, since {finding}; state its unit with --unit ({', '.join(METRES)})"
    )

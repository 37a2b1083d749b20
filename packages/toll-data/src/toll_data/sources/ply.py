"""PLY files, with every vertex in the file's order and every count checked against the header."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from toll_data.errors import TollError
from toll_data.files import reading
from toll_data.limits import MAX_COORDINATE, MAX_MESH_BYTES, MAX_VERTICES

HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*ply\s+format\s.*?[\r\n][ \t]*end_header[ \t]*[\r\n]", re.DOTALL)
MAX_HEADER_BYTES = 1 << 16
MAX_PROPERTIES = 1000

Columns = dict[str, np.ndarray]  # each vertex property, [V]


class Mesh(NamedTuple):
    vertices: np.ndarray  # [V, 3] float32
    properties: Columns
    faces: np.ndarray | None  # [F, 3], if they were asked for and the file has any


@dataclass
class _Element:
    count: int
    properties: list[str] = field(default_factory=list)


def read_ply(path: Path, *, faces: bool = False) -> Mesh:
    with reading(path, MAX_MESH_BYTES), path.open("rb") as file:
        try:
            elements, is_text = _read_header(file)
            faces = faces and "face" in elements and elements["face"].count > 0
            columns, polygons = _read_text(file, elements, faces) if is_text else _read_binary(file, faces)
            vertices = coordinates(columns)
            triangles = None if polygons is None else _triangles(polygons, len(vertices))
        except ValueError as error:
            raise TollError(f"{path}: {error}") from error
    return Mesh(vertices, columns, triangles)


def _read_header(file: BinaryIO) -> tuple[dict[str, _Element], bool]:
    """The elements that the header promises, and whether they follow as text. Leaves `file` at them."""
    head = file.read(MAX_HEADER_BYTES)
    if not (header := HEADER.match(head)):
        raise ValueError("not a PLY file, or cut off in its header" if head else "the file is empty")
    file.seek(header.end())
    elements: dict[str, _Element] = {}
    is_text = False
    for line in header[0].decode(errors="replace").splitlines():
        match line.split():
            case ["format", encoding, *_]:
                is_text = encoding == "ascii"
            case ["element", name, count] if count.isdecimal():
                elements[name] = _Element(int(count))
            case ["property", *_, name] if elements:
                list(elements.values())[-1].properties.append(name)
    vertex = elements.get("vertex", _Element(0))
    if not 0 < vertex.count <= MAX_VERTICES:
        raise ValueError(f"its header claims {vertex.count:,} vertices; 1 to {MAX_VERTICES:,} can be read")
    return elements, is_text


def _read_binary(file: BinaryIO, faces: bool) -> tuple[Columns, np.ndarray | None]:
    from trimesh.exchange.ply import load_ply  # a slow import, which text files do without

    file.seek(0)
    try:
        mesh = load_ply(file, fix_texture=False, skip_materials=True)  # unlike `load`, merges no vertices
        table = mesh["metadata"]["_ply_raw"]["vertex"]["data"]
        return {name: table[name] for name in table.dtype.names}, mesh["faces"] if faces else None
    except (OSError, MemoryError):
        raise
    except Exception as error:  # trimesh fails in many ways
        raise ValueError(f"truncated, or its data do not match its header ({error})") from error


def _read_text(
    file: BinaryIO, elements: dict[str, _Element], faces: bool
) -> tuple[Columns, np.ndarray | None]:
    """trimesh is ten times slower on text, and accepts a truncated file."""
    lines = list(filter(None, map(bytes.strip, file.read().splitlines())))
    blocks, end = {}, 0
    for name, element in elements.items():
        blocks[name] = slice(end, end := end + element.count)
    if len(lines) != end:
        raise ValueError(f"truncated or miscounted: {len(lines):,} rows where its header claims {end:,}")
    table, names = _numbers(lines[blocks["vertex"]]), elements["vertex"].properties
    if len(table) != len(names):
        raise ValueError(f"vertices have {len(table)} numbers where its header claims {len(names)}")
    polygons = _text_polygons(lines[blocks["face"]], elements["face"].properties) if faces else None
    return dict(zip(names, table, strict=True)), polygons


def _text_polygons(lines: list[bytes], names: list[str]) -> np.ndarray:
    at = next((i for i, name in enumerate(names) if name.startswith("vertex_ind")), 0)
    table = _numbers(lines)[at:]  # the count of corners, the corners, and whatever else a face has
    if not table or np.unique(table[0]).tolist() not in ([3], [4]):
        raise ValueError("faces are neither all triangles nor all quadrilaterals")
    return np.column_stack(table[1 : 1 + int(table[0][0])])


def _numbers(lines: list[bytes]) -> list[np.ndarray]:
    """The columns of lines of numbers. Arrow is several times faster than numpy, given single spaces."""
    text = b"\n".join([*lines, b""]).replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    names = [str(column) for column in range(len(lines[0].split(maxsplit=MAX_PROPERTIES)))]
    try:
        table = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(column_names=names, use_threads=False),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float64()), null_values=[]),
        )
    except pa.ArrowInvalid as error:
        raise ValueError(f"rows are uneven or not all numbers ({str(error)[:120]})") from error
    return [column.to_numpy() for column in table.columns]


def coordinates(columns: Columns) -> np.ndarray:
    if not all(axis in columns and columns[axis].dtype.kind in "fiu" for axis in "xyz"):
        raise ValueError("vertices lack x, y or z")
    with np.errstate(all="ignore"):  # what overflows is refused below
        vertices = np.stack([columns[axis] for axis in "xyz"], axis=1, dtype=np.float32)
        reach = np.abs(vertices).max()
    if not np.isfinite(reach):
        raise ValueError("non-finite coordinates")
    if reach > MAX_COORDINATE:
        raise ValueError(f"a coordinate of {reach:.3g} m; the limit is {MAX_COORDINATE:,.0f} m")
    return vertices


def _triangles(polygons: np.ndarray, vertex_count: int) -> np.ndarray:
    """[F, corners] -> [F × (corners - 2), 3]."""
    if polygons.ndim != 2 or polygons.shape[1] < 3:
        raise ValueError("faces have fewer than three corners")
    fans = [polygons[:, [0, i, i + 1]] for i in range(2, polygons.shape[1] - 1)]
    triangles = np.concatenate([polygons[:, :3], *fans])
    if not 0 <= triangles.min() <= triangles.max() < vertex_count:
        raise ValueError("a face names a vertex that the file lacks")
    return triangles.astype(np.int32, copy=False)

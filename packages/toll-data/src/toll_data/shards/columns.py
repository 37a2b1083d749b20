"""Subgraphs to Arrow columns, and back."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from toll_data import descriptor
from toll_data.shards.header import ShardHeader
from toll_data.shards.subgraph import Subgraph


def schema_of(header: ShardHeader) -> pa.Schema:
    columns = {
        "source": pa.string(),
        "scene": pa.string(),
        "room": pa.string(),
        "instance": pa.list_(pa.int32()),
        "label": pa.list_(pa.string()),
        "points": pa.list_(pa.list_(pa.float32(), 3 * header.points)),
        "descriptor": pa.list_(pa.list_(pa.float32(), descriptor.WIDTH)),
        "edge_src": pa.list_(pa.int32()),
        "edge_dst": pa.list_(pa.int32()),
    }
    if header.split:
        columns["predicates"] = pa.list_(pa.list_(pa.int16()))
    return pa.schema(columns)


def to_batch(rows: Sequence[Subgraph], schema: pa.Schema) -> pa.RecordBatch:
    columns = [_to_column([getattr(row, field.name) for row in rows], field) for field in schema]
    return pa.record_batch(columns, schema=schema)


def from_batch(batch: pa.RecordBatch, header: ShardHeader) -> Iterator[Subgraph]:
    columns = {name: batch[name].to_pylist() for name in ("source", "scene", "room", "label")}
    columns |= {name: _split(batch[name]) for name in ("instance", "edge_src", "edge_dst")}
    columns["points"] = _split(batch["points"], header.points, 3)
    columns["descriptor"] = _split(batch["descriptor"], descriptor.WIDTH)
    if header.split:
        columns["predicates"] = [_to_mask(row.values, len(header.predicates)) for row in batch["predicates"]]
    for values in zip(*columns.values(), strict=True):
        yield Subgraph(**dict(zip(columns, values, strict=True)))


def _to_column(values: list, field: pa.Field) -> pa.Array:
    if field.name in ("points", "descriptor"):
        flat = np.concatenate(values, dtype=np.float32).ravel()
        objects = pa.FixedSizeListArray.from_arrays(flat, type=field.type.value_type)
        return pa.ListArray.from_arrays(_offsets([len(value) for value in values]), objects)
    if field.name == "predicates":
        mask = np.concatenate(values)  # [edges of all rows, R]
        edges = pa.ListArray.from_arrays(_offsets(mask.sum(1)), mask.nonzero()[1].astype(np.int16))
        return pa.ListArray.from_arrays(_offsets([len(value) for value in values]), edges)
    return pa.array([v.tolist() if isinstance(v, np.ndarray) else v for v in values], field.type)


def _offsets(lengths: Sequence[int]) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def _split(column: pa.ListArray, *shape: int) -> list[np.ndarray]:
    """Each row's list as a writable [length, *shape] array."""
    items = column.flatten().flatten() if shape else column.flatten()
    values = items.to_numpy().reshape(-1, *shape)
    offsets = column.offsets.to_numpy()
    return [values[start:end].copy() for start, end in pairwise(offsets - offsets[0])]


def _to_mask(edges: pa.ListArray, width: int) -> np.ndarray:
    """Each edge's list of true predicates -> [E, R] bool."""
    mask = np.zeros((len(edges), width), bool)
    edge = np.repeat(np.arange(len(edges)), np.diff(edges.offsets.to_numpy()))
    mask[edge, edges.flatten().to_numpy().astype(np.uint16)] = True  # unsigned: -1 is out of range too
    return mask

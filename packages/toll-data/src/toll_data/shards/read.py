import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from toll_data.errors import TollError
from toll_data.shards.columns import from_batch, schema_of
from toll_data.shards.header import FINGERPRINT_KEY, FORMAT_VERSION, HEADER_KEY, ShardHeader, ShardInfo
from toll_data.shards.subgraph import Subgraph
from toll_data.shards.write import ROWS_PER_GROUP


class _Versioned(msgspec.Struct):
    """The one field that every format version keeps."""

    format_version: int


def shard_info(path: Path) -> ShardInfo:
    """A shard's settings and size, from its footer."""
    with _open(path) as (parquet, header):
        stored = parquet.metadata.metadata.get(FINGERPRINT_KEY, b"").decode()
        return ShardInfo(
            **msgspec.structs.asdict(header),
            subgraphs=parquet.metadata.num_rows,
            fingerprint=stored or _fingerprint(path),  # another tool that rewrites the rows drops it
        )


def read_shard(path: Path) -> Iterator[Subgraph]:
    """A shard's rows in order, a few in memory at a time."""
    with _open(path) as (parquet, header):
        count = 0
        for batch in parquet.iter_batches(ROWS_PER_GROUP, use_threads=False):
            for row in from_batch(batch, header):
                _check(row)
                count += 1
                yield row
        if count != parquet.metadata.num_rows:
            raise ValueError("rows are missing")


@contextmanager
def _open(path: Path) -> Iterator[tuple[pq.ParquetFile, ShardHeader]]:
    try:
        with Path(path).open("rb") as file:
            parquet = pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)
            yield parquet, _header(path, parquet)
    except (pa.ArrowException, OSError, ValueError, IndexError, TypeError, msgspec.DecodeError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise TollError(f"{path}: {error.strerror}") from error
        cause = str(error).strip().partition("\n")[0]
        raise TollError(f"{path}: corrupt, or not a shard ({cause})") from error


def _header(path: Path, parquet: pq.ParquetFile) -> ShardHeader:
    text = (parquet.metadata.metadata or {}).get(HEADER_KEY)
    if text is None:
        raise TollError(f"{path}: a Parquet file, but not a shard made by toll-data")
    version = msgspec.json.decode(text, type=_Versioned).format_version
    if version > FORMAT_VERSION:
        raise TollError(f"{path}: format version {version} is newer than {FORMAT_VERSION}; upgrade toll-data")
    header = msgspec.json.decode(text, type=ShardHeader)
    if not parquet.schema_arrow.equals(schema_of(header)):
        raise ValueError("its columns are not those of the format")
    return header


def _check(row: Subgraph) -> None:
    nodes, edges = len(row.instance), len(row.edge_src)
    labelled = edges if row.predicates is None else len(row.predicates)
    if {len(row.label), len(row.points), len(row.descriptor)} != {nodes}:
        raise ValueError(f"the objects of a row of {row.scene} differ in number between columns")
    ends = np.concatenate([row.edge_src, row.edge_dst])
    if {len(row.edge_dst), labelled} != {edges} or ((ends < 0) | (ends >= nodes)).any():
        raise ValueError(f"the edges of a row of {row.scene} do not fit its objects")


def _fingerprint(path: Path) -> str:
    digest = hashlib.sha256()
    for row in read_shard(path):
        digest.update(row.to_bytes())
    return digest.hexdigest()

import hashlib
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import msgspec
import pyarrow.parquet as pq

from toll_data.files import atomic_write
from toll_data.shards.columns import schema_of, to_batch
from toll_data.shards.header import FINGERPRINT_KEY, HEADER_KEY, ShardHeader
from toll_data.shards.subgraph import Subgraph

ROWS_PER_GROUP = 32  # a few megabytes: all that a writer or reader holds at once

# Coordinates barely compress, and each of these would cost more time than reading the scan.
PLAIN = {"compression": "none", "use_dictionary": False, "write_statistics": False}


def write_shard(path: Path, subgraphs: Iterable[Subgraph], header: ShardHeader) -> None:
    """Stream `subgraphs` into a file that appears only once it is whole."""
    schema = schema_of(header).with_metadata({HEADER_KEY: msgspec.json.encode(header)})
    fingerprint = hashlib.sha256()
    remaining = iter(subgraphs)
    with atomic_write(path) as file, pq.ParquetWriter(file, schema, write_page_checksum=True, **PLAIN) as out:
        while rows := list(islice(remaining, ROWS_PER_GROUP)):
            out.write_batch(to_batch(rows, schema))
            for row in rows:
                fingerprint.update(row.to_bytes())
        out.add_key_value_metadata({FINGERPRINT_KEY: fingerprint.hexdigest()})

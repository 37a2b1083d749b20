"""Parquet files in which each row is a subgraph."""

from toll_data.shards.find import find_shards
from toll_data.shards.header import FORMAT_VERSION, ShardHeader, ShardInfo
from toll_data.shards.read import read_shard, shard_info
from toll_data.shards.subgraph import Subgraph
from toll_data.shards.write import write_shard

__all__ = [
    "FORMAT_VERSION",
    "ShardHeader",
    "ShardInfo",
    "Subgraph",
    "find_shards",
    "read_shard",
    "shard_info",
    "write_shard",
]

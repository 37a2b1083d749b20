"""What a shard's metadata says about its rows."""

from typing import Annotated, Literal

import msgspec

from toll_data.limits import MAX_POINTS

FORMAT_VERSION = 1
HEADER_KEY = b"toll"
FINGERPRINT_KEY = b"toll.fingerprint"

Split = Literal["train", "validation"]


class ShardHeader(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    points: Annotated[int, msgspec.Meta(ge=1, le=MAX_POINTS)]
    seed: int = 0
    min_points: int = 1
    max_subgraphs: int | None = None
    synthetic: bool = False

    # Labelled shards only.
    split: Split | None = None
    classes: list[str] = []
    predicates: list[str] = []  # without `none`
    seen_triplets: list[tuple[int, int, int]] = []  # (class, predicate, class) of all training labels


class ShardInfo(ShardHeader, frozen=True, kw_only=True):
    subgraphs: int
    fingerprint: str  # equal for equal rows, wherever the file lies

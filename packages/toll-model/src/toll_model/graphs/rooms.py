"""Chooses rooms by their names alone, so that every seed and every ablation gets the same ones."""

import hashlib
import math
from collections.abc import Iterable


def draw_of(room: str) -> float:
    return int.from_bytes(hashlib.sha256(room.encode()).digest()[:6]) / 2**48


def held_out_rooms(rooms: Iterable[str], share: float) -> list[str]:
    """About `share` of the rooms: at least one, but never all."""
    ordered = sorted(set(rooms), key=draw_of)
    count = max(sum(draw_of(room) < share for room in ordered), share > 0)
    return sorted(ordered[: min(count, len(ordered) - 1)])


def fraction_of(rooms: Iterable[str], fraction: float) -> list[str]:
    ordered = sorted(set(rooms), key=draw_of)
    return sorted(ordered[: math.ceil(fraction * len(ordered))])

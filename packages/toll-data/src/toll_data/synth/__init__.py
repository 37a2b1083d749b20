"""Furnished procedural rooms, written as the files of ScanNet, ScanNet++ and 3RScan."""

from pathlib import Path

import numpy as np

from toll_data.errors import TollError
from toll_data.synth.folder import check_replaceable, replace_files
from toll_data.synth.rscan import rscan_files
from toll_data.synth.scannet import scannet_files, scannetpp_files

__all__ = ["write_rooms"]

MAX_SCANNETPP_ROOMS = 3  # its meshes are several times as dense


def write_rooms(out: Path, rooms: int, seed: int = 0) -> None:
    """Write `out/scannet` and `out/3rscan`, of `rooms` rooms each, and a few more in `out/scannetpp`.

    No room is in two of them. What an earlier call wrote there is replaced; other files are left alone.
    """
    if rooms < 1 or seed < 0:
        raise TollError(f"Need at least 1 room and a seed of 0 or more, not {rooms} and {seed}.")
    scannet, scannetpp, rscan = np.random.default_rng(seed).spawn(3)
    roots = {
        out / "scannet": scannet_files(scannet.spawn(rooms)),
        out / "scannetpp": scannetpp_files(scannetpp.spawn(min(rooms, MAX_SCANNETPP_ROOMS))),
        out / "3rscan": rscan_files(rscan.spawn(rooms)),
    }
    for root in roots:
        check_replaceable(root)
    for root, files in roots.items():
        replace_files(root, files)

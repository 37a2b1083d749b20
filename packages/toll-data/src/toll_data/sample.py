"""Putting synthetic rooms on disk: whole or not at all, and never over real scans."""

import shutil
from pathlib import Path

from toll_data.errors import TollError
from toll_data.files import atomic_write, lock_folder
from toll_data.sources.scan import SYNTHETIC_MARKER
from toll_data.synth import write_rooms

DATA_SETS = ("scannet", "scannetpp", "3rscan")


def ensure_rooms(out: Path, rooms: int, seed: int = 0) -> bool:
    """Have these rooms in `out`, in each data set's layout. False if they were there already."""
    roots = [out / name for name in DATA_SETS]
    receipt, settings = out / ".rooms", f"rooms = {rooms}\nseed = {seed}\n".encode()
    scratch = out / ".rooms-in-progress"
    with lock_folder(out):
        if receipt.exists() and receipt.read_bytes() == settings and all(root.is_dir() for root in roots):
            return False
        for root in roots:
            if root.exists() and not (root / SYNTHETIC_MARKER).exists():
                raise TollError(f"{root} exists and does not hold synthetic rooms; choose another folder")
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            write_rooms(scratch, rooms, seed)
            receipt.unlink(missing_ok=True)
            for root in roots:
                if root.exists():
                    root.rename(scratch / f"old-{root.name}")
                (scratch / root.name).rename(root)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        with atomic_write(receipt) as file:
            file.write(settings)
    return True

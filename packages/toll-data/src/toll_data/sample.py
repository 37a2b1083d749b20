from pathlib import Path

from toll_data.files import atomic_write, lock_folder
from toll_data.sources.folders import subfolders
from toll_data.synth import write_rooms


def ensure_rooms(out: Path, rooms: int, seed: int = 0) -> bool:
    """Have these synthetic rooms in `out`, finishing what a kill cut short. False if they were there."""
    receipt = out / ".rooms"

    def state() -> bytes:
        return ascii((rooms, seed, [folder.name for folder in subfolders(out)])).encode()

    with lock_folder(out):
        if receipt.exists() and receipt.read_bytes() == state():
            return False
        receipt.unlink(missing_ok=True)
        write_rooms(out, rooms, seed)
        with atomic_write(receipt) as file:
            file.write(state())
    return True

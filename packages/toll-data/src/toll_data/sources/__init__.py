"""One reader for each data set, and one for people's own scans, behind `StoredScan`."""

from pathlib import Path

from toll_data.errors import TollError
from toll_data.sources.folders import subfolders
from toll_data.sources.own.stored import COORDINATES, OwnScan
from toll_data.sources.rscan import RScan, scan_folders
from toll_data.sources.scan import NO_INSTANCE, Scan, StoredScan
from toll_data.sources.scannet import ScanNet
from toll_data.sources.scannetpp import ScanNetPP

__all__ = ["NO_INSTANCE", "RScan", "Scan", "ScanNet", "ScanNetPP", "StoredScan", "find_scan", "find_scans"]

DATA_SETS: tuple[type[StoredScan], ...] = (ScanNet, ScanNetPP, RScan)


def find_scans(root: Path) -> list[StoredScan]:
    """The scans of a download, of its scans folder, of one scan's folder or file, or of a folder of those."""
    root = absolute(root)
    if root.is_file():
        return [*OwnScan.find(root)]
    existing_folder(root)
    for readers in (DATA_SETS, (OwnScan,)):  # the data sets' folders hold PLY files too
        for folders in ([root], subfolders(root)):
            found = (scan for folder in folders for reader in readers for scan in reader.find(folder))
            if scans := [scan for scan in found if not _is_converted(scan)]:
                return scans
    raise TollError(
        f"{root}: no ScanNet, ScanNet++ or 3RScan scans in this folder, and no PLY file or coord.npy"
    )


def find_scan(path: Path) -> StoredScan:
    if not path.exists():
        raise TollError(f"{path}: no such file or folder")
    if scan_folders(path := absolute(path)) == [path]:
        return RScan.alone(path)
    first, *others = find_scans(path)
    if others:
        example = first.files[0] if isinstance(first, OwnScan) else first.folder
        raise TollError(f"{path}: holds {1 + len(others):,} scans; name one, such as {example}")
    return first


def _is_converted(scan: StoredScan) -> bool:
    """Pointcept keeps the data sets' folder names, which would pass for scans whose mesh is missing."""
    return not scan.files[0].exists() and (scan.folder / COORDINATES).exists()


def absolute(root: Path) -> Path:
    """Without links, except that a linked file keeps its own name."""
    return root.parent.resolve() / root.name if root.is_file() else root.resolve()


def existing_folder(root: Path) -> Path:
    """`root` as an absolute path without links."""
    if not root.is_dir():
        raise TollError(f"{root}: {'not a folder' if root.exists() else 'no such folder'}")
    return root.resolve()

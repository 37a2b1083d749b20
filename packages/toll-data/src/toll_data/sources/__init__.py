"""One reader for each data set, behind `StoredScan`."""

from pathlib import Path

from toll_data.errors import TollError
from toll_data.sources.folders import subfolders
from toll_data.sources.rscan import RScan
from toll_data.sources.scan import NO_INSTANCE, Scan, StoredScan
from toll_data.sources.scannet import ScanNet
from toll_data.sources.scannetpp import ScanNetPP

__all__ = ["NO_INSTANCE", "RScan", "Scan", "ScanNet", "ScanNetPP", "StoredScan", "find_scans"]

READERS: tuple[type[StoredScan], ...] = (ScanNet, ScanNetPP, RScan)


def find_scans(root: Path) -> list[StoredScan]:
    """The scans of a download, of its scans folder, of one scan's folder, or of a folder of downloads."""
    root = existing_folder(root)
    for folders in ([root], subfolders(root)):
        if scans := [scan for folder in folders for reader in READERS for scan in reader.find(folder)]:
            return scans
    raise TollError(f"{root}: no ScanNet, ScanNet++ or 3RScan scans in this folder")


def existing_folder(root: Path) -> Path:
    """`root` as an absolute path without links."""
    if not root.is_dir():
        raise TollError(f"{root}: {'not a folder' if root.exists() else 'no such folder'}")
    return root.resolve()

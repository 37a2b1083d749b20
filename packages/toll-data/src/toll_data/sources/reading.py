"""Any stored scan, read as the user's options say."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from toll_data.errors import TollError
from toll_data.scan_options import ScanOptions
from toll_data.sources.own.assemble import assemble
from toll_data.sources.own.frame import check_unit, to_model_frame
from toll_data.sources.own.masks import listed_masks
from toll_data.sources.own.stored import OwnScan
from toll_data.sources.scan import Scan, StoredScan


def read_with(stored: StoredScan, options: ScanOptions) -> Scan:
    if isinstance(stored, OwnScan) or options.instances or options.instance_property:
        scan = assemble(stored, options, _instance_file(stored, options))
    else:
        scan = stored.read()
    check_unit(scan, options.unit, stored.files[0])
    to_aligned = to_model_frame(options) @ scan.to_aligned
    return replace(
        scan, to_aligned=to_aligned, scene=stored.scene, synthetic=stored.synthetic, options=options
    )


def files_read(stored: StoredScan, options: ScanOptions) -> list[Path]:
    """All that `read_with` may open, the mesh first."""
    if not (ids := _instance_file(stored, options)):
        return stored.files
    with suppress(TollError):  # reading the scan will say what is wrong
        return [*stored.files, ids, *(mask.file for mask in listed_masks(ids))]
    return [*stored.files, ids]


def _instance_file(stored: StoredScan, options: ScanOptions) -> Path | None:
    if options.instances is None or not options.instances.is_dir():
        return options.instances
    array = options.instances / f"{stored.scene}.npy"
    return array if array.exists() else array.with_suffix(".txt")

"""The output folder: which shards in it are ours, and swapping them for new ones."""

from collections.abc import Collection
from pathlib import Path

import msgspec

from toll_data.building.plan import Plan
from toll_data.building.records import load_record, save_record, stamp
from toll_data.building.report import Report
from toll_data.errors import TollError
from toll_data.shards.find import shards_in


class Manifest(msgspec.Struct):
    key: str = ""  # a digest of settings and inputs; empty while shards are being swapped
    shards: dict[str, str] = {}  # the stamp of each file that we wrote, by name
    labelled: bool = False
    real_meshes: list[str] = []
    report: Report = msgspec.field(default_factory=Report)


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.staging = folder / ".build" / "staging"
        self._manifest_path = folder / ".build" / "manifest.json"
        self.manifest = load_record(self._manifest_path, Manifest) or Manifest()

    def stamps(self) -> dict[str, str]:
        return {path.name: stamp(path) for path in shards_in(self.folder)}

    def holds(self, key: str) -> bool:
        """Whether the build with this key is here, finished and untouched."""
        manifest = self.manifest
        return manifest.key == key and manifest.shards == self.stamps() and not manifest.report.retry

    def refuse_foreign_files(self) -> None:
        if foreign := self.stamps().keys() - self.manifest.shards.keys():
            raise TollError(
                f"{self.folder / min(foreign)} was not written by a build into this folder, and would be "
                "taken for a shard; move it, or choose another --out"
            )

    def refuse_other_sources(self, plan: Plan) -> None:
        roots = set(plan.roots)
        for mesh in self.manifest.real_meshes if self.stamps() else []:
            if roots.isdisjoint([Path(mesh), *Path(mesh).parents]) or plan.labelled != self.manifest.labelled:
                raise TollError(
                    f"{self.folder} holds {'labelled ' * self.manifest.labelled}shards of "
                    f"{Path(mesh).parent}, which this build would lose; "
                    "pass --replace, or choose another --out"
                )

    def clear_staging(self, keep: Collection[Path] = ()) -> None:
        for path in set(self.staging.glob("*")).difference(keep):
            path.unlink()

    def publish(self, staged: dict[str, Path], manifest: Manifest) -> None:
        """Give the staged shards their names. Until then, the previous ones were untouched."""
        self.refuse_foreign_files()  # one may have arrived during the build
        old = self.stamps()
        # Claim both sets first: after a kill half way through, every file here is still known as ours.
        meshes = sorted({*manifest.real_meshes, *self.manifest.real_meshes})
        self._save(Manifest("", dict.fromkeys([*old, *staged], ""), manifest.labelled, meshes))
        for name, path in staged.items():
            path.replace(self.folder / name)
        for name in old.keys() - staged.keys():
            (self.folder / name).unlink()
        self._save(msgspec.structs.replace(manifest, shards=self.stamps()))

    def _save(self, manifest: Manifest) -> None:
        save_record(self._manifest_path, manifest)
        self.manifest = manifest
